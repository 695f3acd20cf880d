//! Any bytes after the SPHERE signature give an error, or finite samples that the bytes can hold.

#![no_main]

use std::io::Cursor;

use sonoid_audio::{Audio, Limits};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let audio = || Audio::from_reader(Cursor::new([b"NIST_1A\n", body].concat()), "fuzz");
    if let Ok((samples, sample_rate)) = audio().to_vec() {
        assert!((1..=Limits::default().max_sample_rate).contains(&sample_rate));
        assert!(samples.len() <= body.len());
        assert!(samples.iter().all(|sample| sample.is_finite()));
    }
    let _ = audio().channel(1).range(0.001..0.002).to_vec();
});
