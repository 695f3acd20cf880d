//! Rooms, microphones and playback speed.

use rand::Rng;

use super::convolve::{convolve, design};
use super::noise::gaussian;
use super::{amplitude, random_curve, scale_to};
use crate::error::{Result, check, check_rate, check_samples};
use crate::resample;

/// The clip in a synthetic room: the direct sound, then Gaussian noise that decays by 60 dB in
/// `reverberation_seconds` and has `direct_to_reverberant_db` less energy. The length is kept.
///
/// # Errors
///
/// If the time is not from 0.01 to 10 s, the ratio is beyond ±100 dB, or the rate or a sample is out
/// of range.
pub fn room<R: Rng + ?Sized>(
    samples: &[f32],
    sample_rate: u32,
    reverberation_seconds: f32,
    direct_to_reverberant_db: f32,
    rng: &mut R,
) -> Result<Vec<f32>> {
    check_rate(sample_rate)?;
    check("reverberation_seconds", reverberation_seconds, 0.01..=10.0)?;
    check(
        "direct_to_reverberant_db",
        direct_to_reverberant_db,
        -100.0..=100.0,
    )?;
    check_samples(samples)?;
    let mut taps = gaussian((reverberation_seconds * sample_rate as f32) as usize, rng);
    let decay = 1e-3f64.powf(1.0 / taps.len() as f64);
    let mut envelope = 1.0;
    for tap in &mut taps {
        *tap *= envelope as f32;
        envelope *= decay;
    }
    scale_to(
        &mut taps[1..],
        amplitude(-direct_to_reverberant_db).powi(2).into(),
    );
    taps[0] = 1.0;
    taps.truncate(samples.len().max(1));
    Ok(convolve(samples, &taps, 0))
}

/// The clip through a random, smooth frequency response, without delay. The gain is drawn at twelve
/// points of the mel scale with the standard deviation `spread_db`; 3 dB is like a change of
/// microphone.
///
/// # Errors
///
/// If the spread is not from 0 to 20 dB, or the rate or a sample is out of range.
pub fn microphone<R: Rng + ?Sized>(
    samples: &[f32],
    sample_rate: u32,
    spread_db: f32,
    rng: &mut R,
) -> Result<Vec<f32>> {
    check_rate(sample_rate)?;
    check("spread_db", spread_db, 0.0..=20.0)?;
    check_samples(samples)?;
    let taps = design(sample_rate, random_curve(sample_rate, 12, spread_db, rng));
    Ok(convolve(samples, &taps, taps.len() / 2))
}

/// The clip played `factor` times as fast, to the nearest hundredth. Pitch and formants rise with
/// the speed, so the voice sounds like another's.
///
/// # Errors
///
/// If the factor is not from 0.25 to 4, or a sample is out of range.
pub fn change_speed(samples: &[f32], factor: f32) -> Result<Vec<f32>> {
    check("the speed factor", factor, 0.25..=4.0)?;
    resample(samples, (factor * 100.0).round() as u32 * 100, 10_000)
}
