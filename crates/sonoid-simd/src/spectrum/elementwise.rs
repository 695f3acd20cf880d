//! Kernels that treat every value alike.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use crate::dispatch;
use crate::math::{exp2, ln};

/// Whether every value lies between `min` and `max`. NaN does not.
pub fn all_within(values: &[f32], min: f32, max: f32) -> bool {
    dispatch!(_ => within(values, min, max))
}

#[inline(always)]
fn within(values: &[f32], min: f32, max: f32) -> bool {
    // With no early exit and no narrow type, the compiler vectorises this.
    let mut outside = 0;
    for &value in values {
        outside |= u32::from(!((value >= min) & (value <= max)));
    }
    outside == 0
}

/// Writes `samples[n] - coefficient · samples[n - 1]`, with `previous` before the first sample.
/// Returns whether all were within ±`limit`, which costs nothing while they come from memory.
#[must_use]
pub fn emphasize(
    previous: f32,
    samples: &[f32],
    coefficient: f32,
    limit: f32,
    out: &mut [f32],
) -> bool {
    let ([first, rest @ ..], [first_out, rest_out @ ..]) = (samples, out) else {
        return true;
    };
    *first_out = first - coefficient * previous;
    dispatch!(_ => {
        // Magnitudes are in the order of their bits, with NaN above all.
        let mut largest = first.abs().to_bits();
        for ((out, now), before) in rest_out.iter_mut().zip(rest).zip(samples) {
            *out = now - coefficient * before;
            largest = largest.max(now.abs().to_bits());
        }
        largest <= limit.to_bits()
    })
}

/// Writes a frame of `samples` times `window` to each row of `out`, padded with zeros to the row's
/// `size`. Frames start `hop` samples apart.
///
/// # Panics
///
/// If the samples end before the last frame does, or the window is longer than a row.
pub fn window_frames(samples: &[f32], hop: usize, window: &[f32], out: &mut [f32], size: usize) {
    dispatch!(_ => for (frame, row) in out.chunks_exact_mut(size).enumerate() {
        let (row, padding) = row.split_at_mut(window.len());
        for ((out, sample), weight) in row.iter_mut().zip(&samples[frame * hop..][..window.len()]).zip(window) {
            *out = sample * weight;
        }
        padding.fill(0.0);
    });
}

/// Replaces each x by ln(x · gain + floor), or by (x · gain + floor)^exponent if there is one.
///
/// The sums must be positive normal numbers and the exponent between 0 and 1.
pub fn compress(values: &mut [f32], gain: f32, floor: f32, exponent: Option<f32>) {
    dispatch!(simd => compress_all(simd, values, gain, floor, exponent));
}

#[inline(always)]
fn compress_all<S: Simd>(simd: S, values: &mut [f32], gain: f32, floor: f32, power: Option<f32>) {
    let mut chunks = values.chunks_exact_mut(S::f32s::LEN);
    for chunk in &mut chunks {
        let x = S::f32s::from_slice(simd, chunk);
        compress_vector(simd, x.mul_add(gain, floor), power).store_slice(chunk);
    }
    let rest = chunks.into_remainder();
    if !rest.is_empty() {
        let mut x = S::f32s::splat(simd, 0.0);
        x.as_mut_slice()[..rest.len()].copy_from_slice(rest);
        let y = compress_vector(simd, x.mul_add(gain, floor), power);
        rest.copy_from_slice(&y.as_slice()[..rest.len()]);
    }
}

#[inline(always)]
fn compress_vector<S: Simd>(simd: S, x: S::f32s, exponent: Option<f32>) -> S::f32s {
    let log = ln(simd, x);
    match exponent {
        None => log,
        Some(exponent) => exp2(simd, (log * (exponent * LOG2_E)).min(127.0)),
    }
}
