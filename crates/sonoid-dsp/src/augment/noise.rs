//! Making noise and adding it.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::convolve::{convolve, design};
use super::{energy, gain_for, random_curve, scale_to};
use crate::error::{Result, check, check_count, check_rate, check_samples, check_size};

fn check_length(length: usize) -> Result<()> {
    check_count("the length of the noise", length, 0..=1 << 28)
}

pub(super) fn gaussian<R: Rng + ?Sized>(length: usize, rng: &mut R) -> Vec<f32> {
    (0..length).map(|_| rng.sample(StandardNormal)).collect()
}

/// Gaussian white noise of variance 1.
///
/// # Errors
///
/// If `length` is above 2²⁸.
pub fn white_noise<R: Rng + ?Sized>(length: usize, rng: &mut R) -> Result<Vec<f32>> {
    check_length(length)?;
    Ok(gaussian(length, rng))
}

/// Steady Gaussian noise of mean power 1 and a random colour.
///
/// Its spectrum falls by 0 to 7 dB an octave from 100 Hz, wanders about that line by 4 dB at eight
/// points of the mel scale, and is 20 dB lower below 80 Hz, where rumble would flatter an SNR.
///
/// # Errors
///
/// If `length` is above 2²⁸, or the rate is out of range.
pub fn colored_noise<R: Rng + ?Sized>(
    length: usize,
    sample_rate: u32,
    rng: &mut R,
) -> Result<Vec<f32>> {
    check_length(length)?;
    check_rate(sample_rate)?;
    let curve = random_curve(sample_rate, 8, 4.0, rng);
    let fall_db = rng.random_range(0.0..7.0f32);
    let taps = design(sample_rate, |hz| {
        let rumble_db = if hz < 80.0 { 20.0 } else { 0.0 };
        curve(hz) - fall_db * (hz / 100.0).max(1.0).log2() - rumble_db
    });
    // The filter fills before the first sample that is kept.
    let mut noise = convolve(&gaussian(length + taps.len(), rng), &taps, taps.len());
    noise.truncate(length);
    scale_to(&mut noise, length as f64);
    Ok(noise)
}

/// `length` samples from a random place in a recording, which is looped only if it is too short.
///
/// # Errors
///
/// If `length` is above 2²⁸, or the recording is empty.
pub fn excerpt<R: Rng + ?Sized>(recording: &[f32], length: usize, rng: &mut R) -> Result<Vec<f32>> {
    check_length(length)?;
    check_count(
        "the length of the recording",
        recording.len(),
        1..=usize::MAX,
    )?;
    let last_start = recording
        .len()
        .checked_sub(length)
        .unwrap_or(recording.len() - 1);
    // Drawn as a u64, so that a seed means the same on 32-bit machines.
    let mut source = &recording[rng.random_range(0..=last_start as u64) as usize..];
    let mut out = Vec::with_capacity(length);
    while out.len() < length {
        out.extend_from_slice(&source[..source.len().min(length - out.len())]);
        source = recording;
    }
    Ok(out)
}

/// Speech plus noise, scaled so that the ratio of their mean powers is `snr_db`. If either is
/// silent, the speech is returned as it is.
///
/// # Errors
///
/// If the lengths differ, `snr_db` is beyond ±200, or a sample is out of range.
pub fn mix(speech: &[f32], noise: &[f32], snr_db: f32) -> Result<Vec<f32>> {
    check_size("samples of noise", noise.len(), speech.len())?;
    check("snr_db", snr_db, -200.0..=200.0)?;
    check_samples(speech)?;
    check_samples(noise)?;
    let gain = gain_for(noise, energy(speech) / 10f64.powf(f64::from(snr_db) / 10.0));
    let add = |(&speech, &noise): (&f32, &f32)| speech + (gain * f64::from(noise)) as f32;
    Ok(speech.iter().zip(noise).map(add).collect())
}
