//! Any change to a file of any container gives an error or finite samples, and no panic.

#![no_main]

use std::io::Cursor;
use std::panic;

use sonoid_audio::{Audio, Limits};

libfuzzer_sys::fuzz_target!(init: allow_known_panic(), |bytes: &[u8]| {
    let limits = Limits {
        max_seconds: 3,
        max_sample_rate: 96_000,
        ..Limits::default()
    };
    let mut audio = Audio::from_reader(Cursor::new(with_ogg_checksums(bytes)), "fuzz").limits(limits);
    if bytes.len().is_multiple_of(4) {
        audio = audio.channel(1).range(1.5..2.0);
    }
    if let Ok((samples, sample_rate)) = audio.to_vec() {
        assert!(samples.len() <= 3 * sample_rate as usize);
        assert!(samples.iter().all(|sample| sample.is_finite()));
    }
});

/// Lets changes to Ogg pages reach the decoders. Damaged pages remain where a length has changed.
fn with_ogg_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut all = bytes.to_vec();
    let mut rest = &mut all[..];
    while rest.starts_with(b"OggS")
        && let Some(&count) = rest.get(26)
        && let Some(segments) = rest[27..].get(..count.into())
        && let length = 27 + segments.iter().map(|&n| 1 + usize::from(n)).sum::<usize>()
        && let Some((page, after)) = rest.split_at_mut_checked(length)
    {
        page[22..26].fill(0);
        let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7);
        let add = |crc: u32, &byte: &u8| (0..8).fold(crc ^ (u32::from(byte) << 24), shift);
        let checksum = page.iter().fold(0, add);
        page[22..26].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
    all
}

/// The fuzzer aborts at any panic, even one that would be caught. Symphonia's on a damaged Vorbis
/// setup header is known, and `docs/audio.md` tells of it.
fn allow_known_panic() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let file = info.location().map_or("", |location| location.file());
        let setup_readers = ["src/floor.rs", "src/codebook.rs", "src/mappings/vorbis.rs"];
        if !setup_readers.iter().any(|reader| file.ends_with(reader)) {
            abort(info);
        }
    }));
}
