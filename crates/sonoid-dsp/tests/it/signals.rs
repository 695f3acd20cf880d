//! Synthetic signals and measures that the tests share.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use realfft::RealFftPlanner;
use sonoid_dsp::augment::white_noise;

pub(crate) type Random = Xoshiro256PlusPlus;

pub(crate) const RATE: u32 = 16_000;
/// Three seconds.
pub(crate) const CLIP: usize = 48_000;

pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// What `tests/data/generate.py` stored.
pub(crate) fn outside<T: serde::de::DeserializeOwned>(key: &str) -> T {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../data/outside.json")).unwrap();
    T::deserialize(&all[key]).unwrap()
}

/// The signal of `tests/data/generate.py`.
pub(crate) fn stored_signal(length: usize) -> Vec<f32> {
    let at = |n: u64| {
        0.5 * (0.0011 * (n * n) as f64).sin() + (n * n * 7919 % 1009) as f64 / 5045.0 - 0.1
    };
    (0..length as u64).map(|n| at(n) as f32).collect()
}

pub(crate) fn tone(hz: f64, rate: u32, length: usize) -> Vec<f32> {
    (0..length)
        .map(|n| (TAU * hz * n as f64 / f64::from(rate)).sin() as f32)
        .collect()
}

/// A clip of Gaussian noise whose amplitude is a function of Hz.
pub(crate) fn shaped_noise(rng: &mut Random, gain: impl Fn(f32) -> f32) -> Vec<f32> {
    let inverse = RealFftPlanner::<f32>::new().plan_fft_inverse(CLIP);
    let (mut spectrum, mut noise) = (inverse.make_input_vec(), inverse.make_output_vec());
    let parts = white_noise(CLIP, rng).unwrap();
    for bin in 1..CLIP / 2 {
        let gain = gain(bin as f32 / 3.0) / 300.0;
        (spectrum[bin].re, spectrum[bin].im) = (gain * parts[2 * bin], gain * parts[2 * bin + 1]);
    }
    inverse.process(&mut spectrum, &mut noise).unwrap();
    noise
}

/// Synthetic speech: 0.2 s syllables of pulses and breath through five formants, every 0.3 s.
pub(crate) fn voice(pitch_hz: f64, rng: &mut Random) -> Vec<f32> {
    let mut out = Vec::new();
    while out.len() < CLIP {
        let glide = rng.random_range(-0.2..0.2);
        let formants = [
            300.0..800.0,
            900.0..2_200.0,
            2_400.0..3_200.0,
            3_600.0..4_800.0,
            5_500.0..7_200.0,
        ]
        .map(|range| TAU * rng.random_range(range) / f64::from(RATE));
        let (mut phase, mut states) = (0.0, [[0.0; 2]; 5]);
        let mut smooth = 0.0;
        for n in 0..4_800 {
            let progress = f64::from(n) / 3_200.0;
            phase += pitch_hz * (1.0 + glide * progress) / f64::from(RATE);
            let source = phase.floor() + rng.random_range(-0.02..0.02);
            phase = phase.fract();
            let source = source * (TAU / 2.0 * progress.min(1.0)).sin().sqrt();
            let mut sum = 0.0;
            for (state, angle) in states.iter_mut().zip(formants) {
                let next = source * angle.sin() + 1.94 * angle.cos() * state[0] - 0.9409 * state[1];
                *state = [next, state[0]];
                sum += next;
            }
            smooth = 0.9 * smooth + sum;
            out.push((0.02 * smooth) as f32 + rng.random_range(-1e-3..1e-3));
        }
    }
    out
}

/// Cuts `items` into pieces of random sizes, some of them empty.
pub(crate) fn pieces<'a, T>(mut items: &'a [T], largest: usize, rng: &mut Random) -> Vec<&'a [T]> {
    let mut out = Vec::new();
    while !items.is_empty() {
        let (piece, rest) = items.split_at(rng.random_range(0..=largest).min(items.len()));
        out.push(piece);
        items = rest;
    }
    out
}

pub(crate) fn power_db(samples: &[f32]) -> f32 {
    let energy: f64 = samples.iter().map(|&x| f64::from(x).powi(2)).sum();
    10.0 * (energy / samples.len() as f64).log10() as f32
}

pub(crate) fn difference(left: &[f32], right: &[f32]) -> Vec<f32> {
    assert_eq!(left.len(), right.len());
    left.iter().zip(right).map(|(x, y)| x - y).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}
