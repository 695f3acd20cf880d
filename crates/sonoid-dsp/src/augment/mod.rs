//! Making clean speech sound as if it was recorded elsewhere: noise, rooms, microphones, a
//! telephone line and a change of speed. [`MelAugmenter`] does the first three to mel energies.
//!
//! All chance comes from the caller's generator, so one seed gives one result. Each function takes
//! a whole clip. It returns an error for a sample that is not a number within
//! [`MAX_SAMPLE`](crate::MAX_SAMPLE), and for a rate outside [`SAMPLE_RATES`](crate::SAMPLE_RATES).
//!
//! ```
//! use rand::SeedableRng;
//! use sonoid_dsp::augment;
//!
//! let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(7);
//! let speech: Vec<f32> = (0..16_000).map(|n| (n as f32 * 0.1).sin()).collect();
//! let distant = augment::room(&speech, 16_000, 0.4, 6.0, &mut rng)?;
//! let noise = augment::colored_noise(distant.len(), 16_000, &mut rng)?;
//! let noisy = augment::mix(&distant, &noise, 10.0)?;
//! assert_eq!(noisy.len(), speech.len());
//! # Ok::<(), sonoid_dsp::Error>(())
//! ```

mod channel;
mod convolve;
mod energies;
mod noise;
mod telephone;

pub use channel::{change_speed, channel, clip, microphone, reverberate, room};
pub use energies::{MelAugmenter, MelNoises};
pub use noise::{colored_noise, excerpt, mix, white_noise};
pub use telephone::telephone;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::mel::mel;

fn amplitude(db: f32) -> f32 {
    (db * (std::f32::consts::LN_10 / 20.0)).exp()
}

/// The sum of squares.
fn energy(samples: &[f32]) -> f64 {
    // Separate sums let the compiler use vectors.
    let mut sums = [0.0; 8];
    let (chunks, rest) = samples.as_chunks::<8>();
    let mut add = |chunk: &[f32]| {
        for (sum, &sample) in sums.iter_mut().zip(chunk) {
            *sum += f64::from(sample).powi(2);
        }
    };
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    sums.iter().sum()
}

/// The gain that gives `samples` the energy `wanted`, or 0 if they are silent.
fn gain_for(samples: &[f32], wanted: f64) -> f64 {
    let energy = energy(samples);
    if energy > 0.0 {
        (wanted / energy).sqrt()
    } else {
        0.0
    }
}

fn scale_to(samples: &mut [f32], energy: f64) {
    let gain = gain_for(samples, energy) as f32;
    samples.iter_mut().for_each(|sample| *sample *= gain);
}

/// Straight lines between `knots` normal values, which lie at the places 0, 1, 2 and so on.
fn random_knots<R: Rng + ?Sized>(
    knots: usize,
    spread_db: f32,
    rng: &mut R,
) -> impl Fn(f32) -> f32 + use<R> {
    let levels: Vec<f32> = (0..knots)
        .map(|_| spread_db * rng.sample::<f32, _>(StandardNormal))
        .collect();
    move |place| {
        let knot = (place as usize).min(knots - 2);
        levels[knot] + (levels[knot + 1] - levels[knot]) * (place - knot as f32)
    }
}

/// From Hz to dB, with the knots evenly spaced on the mel scale.
fn random_curve<R: Rng + ?Sized>(
    sample_rate: u32,
    knots: usize,
    spread_db: f32,
    rng: &mut R,
) -> impl Fn(f32) -> f32 + use<R> {
    let level_db = random_knots(knots, spread_db, rng);
    let step = mel(f64::from(sample_rate) / 2.0) / (knots - 1) as f64;
    move |hz| level_db((mel(hz.into()) / step) as f32)
}
