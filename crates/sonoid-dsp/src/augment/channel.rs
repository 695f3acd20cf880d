//! Rooms, microphones, clipping and playback speed.

use std::{f32::consts::LN_10, ops::Range};

use rand::Rng;

use super::convolve::{convolve, design};
use super::noise::gaussian;
use super::{amplitude, random_curve, scale_to};
use crate::error::{Result, check, check_count, check_rate, check_samples};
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

/// The clip in a measured room: convolved with its impulse `response`, at the same rate. The length
/// is kept, and the response's peak comes without delay.
///
/// # Errors
///
/// If the response is empty or longer than 2²² samples, or a sample is out of range.
pub fn reverberate(samples: &[f32], response: &[f32]) -> Result<Vec<f32>> {
    check_count("the length of the response", response.len(), 1..=1 << 22)?;
    check_samples(response)?;
    check_samples(samples)?;
    let louder = |&a: &usize, &b: &usize| response[a].abs().total_cmp(&response[b].abs());
    let peak = (0..response.len()).max_by(louder).unwrap_or(0);
    let mut taps = response.to_vec();
    scale_to(&mut taps, 1.0);
    Ok(convolve(samples, &taps, peak))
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

/// The clip through a random recording chain, without delay: a tilt of about 3 dB, broad and narrow
/// resonances of 2.5 and 1.5 dB, and edges at `passband_hz` that fall like those of a Butterworth
/// filter of this `order`.
///
/// # Errors
///
/// If the passband does not rise, the order is not from 1 to 32, or the rate or a sample is out of
/// range.
pub fn channel<R: Rng + ?Sized>(
    samples: &[f32],
    sample_rate: u32,
    passband_hz: Range<f32>,
    order: usize,
    rng: &mut R,
) -> Result<Vec<f32>> {
    check_rate(sample_rate)?;
    check("the passband's end", passband_hz.end, 1.0..=f32::MAX)?;
    let starts = 0.0..=passband_hz.end;
    check("the passband's start", passband_hz.start, starts)?;
    check_count("the filter's order", order, 1..=32)?;
    check_samples(samples)?;
    let curves = [(3, 3.0), (12, 2.5), (40, 1.5)];
    let curves = curves.map(|(knots, spread_db)| random_curve(sample_rate, knots, spread_db, rng));
    let loss_db = |ratio: f32| (10.0 * ratio.powi(2 * order as i32).ln_1p() / LN_10).min(100.0);
    let taps = design(sample_rate, |hz| {
        let edges_db = loss_db(passband_hz.start / hz.max(1.0)) + loss_db(hz / passband_hz.end);
        curves.iter().map(|curve| curve(hz)).sum::<f32>() - edges_db
    });
    Ok(convolve(samples, &taps, taps.len() / 2))
}

/// The clip with its loudest `share` of samples cut off, as by an overloaded input.
///
/// # Errors
///
/// If the share is not from 0 to 1, or a sample is out of range.
pub fn clip(samples: &[f32], share: f32) -> Result<Vec<f32>> {
    check("the clipped share", share, 0.0..=1.0)?;
    check_samples(samples)?;
    let mut sizes: Vec<_> = samples.iter().map(|sample| sample.abs()).collect();
    let Some(last) = sizes.len().checked_sub(1) else {
        return Ok(sizes);
    };
    let rank = last.min(((1.0 - share) * last as f32) as usize);
    let limit = *sizes.select_nth_unstable_by(rank, f32::total_cmp).1;
    Ok(samples.iter().map(|x| x.clamp(-limit, limit)).collect())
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
