//! Kernels that treat every value alike.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;

use crate::dispatch;
use crate::line::{LANES, Vector, load_part, store_part};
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

/// ln(x · gain + floor), or (x · gain + floor)^exponent if there is one.
///
/// The sums must be positive normal numbers.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    /// Not negative.
    pub gain: f32,
    /// Positive.
    pub floor: f32,
    /// Between 0 and 1.
    pub exponent: Option<f32>,
}

impl Curve {
    /// Replaces each value.
    pub fn apply(self, values: &mut [f32]) {
        dispatch!(simd => for part in values.chunks_mut(LANES) {
            let mut vectors = [load_part(simd, part)];
            self.apply_to(simd, &mut vectors);
            store_part(vectors[0], part);
        });
    }

    /// Each step is taken for all vectors, which hides its latency.
    #[inline(always)]
    pub(super) fn apply_to<S: Simd, const N: usize>(self, simd: S, vectors: &mut [Vector<S>; N]) {
        for x in &mut *vectors {
            *x = ln(simd, x.mul_add(self.gain, self.floor));
        }
        if let Some(exponent) = self.exponent {
            for log in vectors {
                *log = exp2(simd, (*log * (exponent * LOG2_E)).min(127.0));
            }
        }
    }
}
