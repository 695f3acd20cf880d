//! What the tests share.

use std::path::Path;

use ndarray::Array2;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_audio::Audio;
use sonoid_dsp::resample;

pub(crate) type Random = Xoshiro256PlusPlus;

pub(crate) const RATE: u32 = 16_000;
pub(crate) const SECOND: usize = RATE as usize;

pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub(crate) fn read(path: impl AsRef<Path>) -> Vec<f32> {
    let (samples, rate) = Audio::open(path).unwrap().to_vec().unwrap();
    resample(&samples, rate, RATE).unwrap()
}

/// A sentence of synthetic speech.
pub(crate) fn sentence(speaker: &str) -> Vec<f32> {
    let root = env!("CARGO_MANIFEST_DIR");
    read(format!("{root}/../../samples/test/{speaker}.flac"))
}

pub(crate) fn energies(samples: &[f32]) -> Array2<f32> {
    sonoid_vad::plan().energies(samples).unwrap()
}

pub(crate) fn probabilities(samples: &[f32]) -> Vec<f32> {
    sonoid_vad::probabilities(energies(samples).view()).unwrap()
}

pub(crate) fn seconds_of(probabilities: &[f32]) -> f32 {
    probabilities.iter().filter(|&&p| p > 0.5).count() as f32 / 100.0
}

pub(crate) fn speech_seconds(samples: &[f32]) -> f32 {
    seconds_of(&probabilities(samples))
}

pub(crate) fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|x| x * gain).collect()
}

/// Cuts off the largest fifth of the samples.
pub(crate) fn clipped(samples: &[f32]) -> Vec<f32> {
    let mut sizes: Vec<f32> = samples.iter().map(|x| x.abs()).collect();
    let limit = *sizes
        .select_nth_unstable_by(samples.len() * 4 / 5, f32::total_cmp)
        .1;
    samples.iter().map(|x| x.clamp(-limit, limit)).collect()
}
