//! Signals and files that the tests make.
#![cfg_attr(not(feature = "opus"), allow(dead_code))]

use std::f64::consts::TAU;

use sonoid_audio::{Audio, Cause, Error, Warning};

/// A tone that rises from 200 Hz, so that no stretch of it is like another.
pub(crate) fn sweep(frames: usize, sample_rate: u32) -> Vec<f32> {
    let at = |t: f64| 0.4 * (TAU * (200.0 * t + 100.0 * t * t)).sin();
    (0..frames)
        .map(|i| at(i as f64 / f64::from(sample_rate)) as f32)
        .collect()
}

/// The sweep at 16 kHz, on the grid of 16-bit samples.
pub(crate) fn sweep_16_bit(frames: usize) -> Vec<f32> {
    sweep(frames, 16_000)
        .iter()
        .map(|s| (s * 32_768.0).round() / 32_768.0)
        .collect()
}

pub(crate) fn pcm_16(samples: &[f32]) -> Vec<u8> {
    samples
        .iter()
        .flat_map(|s| ((s * 32_768.0) as i16).to_le_bytes())
        .collect()
}

/// How far the difference lies below `expected`, over the samples that both have.
pub(crate) fn snr_db(found: &[f32], expected: &[f32]) -> f64 {
    let pairs = || {
        found
            .iter()
            .zip(expected)
            .map(|(&f, &e)| (f64::from(f), f64::from(e)))
    };
    let signal: f64 = pairs().map(|(_, e)| e * e).sum();
    10.0 * (signal / pairs().map(|(f, e)| (f - e).powi(2)).sum::<f64>()).log10()
}

/// The samples of a recording that gives no warning.
#[track_caller]
pub(crate) fn samples(audio: &Audio) -> Vec<f32> {
    let (all, _) = audio.to_vec().unwrap();
    assert_eq!(audio.warnings(), []);
    all
}

/// The samples of a recording whose one warning is that it ended early, after them.
#[track_caller]
pub(crate) fn samples_before_early_end(audio: &Audio) -> Vec<f32> {
    let (all, rate) = audio.to_vec().unwrap();
    let length = all.len() as f64 / f64::from(rate);
    match &audio.warnings()[..] {
        [Warning::EndedEarly { seconds, .. }] if *seconds == length => all,
        other => panic!("{length} s with {other:?}"),
    }
}

#[track_caller]
pub(crate) fn refusal(audio: &Audio) -> Cause {
    match audio.to_vec() {
        Err(Error::Recording { name, cause }) if name == audio.name() => cause,
        other => panic!("{}: {:?}", audio.name(), other.map(|(all, _)| all.len())),
    }
}

pub(crate) fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    [&name[..], &length, body, &[0][..body.len() % 2]].concat()
}

pub(crate) fn format_chunk(tag: u16, channels: u16, sample_rate: u32, bits: u16) -> Vec<u8> {
    let block = channels.wrapping_mul(bits / 8);
    let fields = [
        &tag.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &sample_rate.to_le_bytes(),
        &sample_rate.wrapping_mul(block.into()).to_le_bytes(),
        &block.to_le_bytes(),
        &bits.to_le_bytes(),
    ];
    chunk(b"fmt ", &fields.concat())
}

pub(crate) fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// A 16-bit mono WAV at 16 kHz.
pub(crate) fn wav(samples: &[f32]) -> Vec<u8> {
    riff(&[
        format_chunk(1, 1, 16_000, 16),
        chunk(b"data", &pcm_16(samples)),
    ])
}

/// Overwrites the two lengths in a WAV's plain 44-byte header.
pub(crate) fn with_lengths(mut wav: Vec<u8>, riff: u32, data: u32) -> Vec<u8> {
    wav[4..8].copy_from_slice(&riff.to_le_bytes());
    wav[40..44].copy_from_slice(&data.to_le_bytes());
    wav
}

pub(crate) fn sphere(fields: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("NIST_1A\n   1024\n{fields}\nend_head\n");
    [format!("{header:1024}").as_bytes(), data].concat()
}

#[cfg(feature = "decode")]
pub(crate) fn piped(bytes: impl Into<Vec<u8>>) -> Audio {
    Audio::from_reader(std::io::Cursor::new(bytes.into()), "the pipe")
}

#[cfg(feature = "decode")]
pub(crate) fn data_path(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "data", name]
        .iter()
        .collect()
}

#[cfg(feature = "decode")]
pub(crate) fn data(name: &str) -> Vec<u8> {
    std::fs::read(data_path(name)).unwrap()
}
