//! Products with vectors that are stored as bytes.

use fearless_simd::{i8x16, i8x32, i16x32, i32x16, prelude::*};

use crate::line::{LANES, Line, Vector, is_wide, load_part, prefetch, store_part};
use crate::{dispatch, math::ROUND};

/// The values in a vector.
const STEP: usize = 32;
/// Vectors that are summed in 32 bits: 128 · 2 · 2⁷ · 2¹⁵ is below 2³¹.
const RUN: usize = 128;
/// Rows that are read side by side. One row alone leaves main memory idle half the time.
const STREAMS: usize = 6;
/// How far ahead of their use bytes are asked for.
const AHEAD: usize = 1024;

/// The largest magnitude, or 0 if there is no value. NaN counts as larger than any.
pub fn largest_magnitude(values: &[f32]) -> f32 {
    dispatch!(_ => {
        let mut largest = 0;
        for value in values {
            largest = value.abs().to_bits().max(largest);
        }
        f32::from_bits(largest)
    })
}

/// The integer nearest to each value times `gain`, which must fit.
pub fn round_words(values: &[f32], gain: f32) -> Vec<i16> {
    let mut words = vec![0; values.len()];
    dispatch!(_ => for (word, value) in words.iter_mut().zip(values) {
        *word = (value * gain + ROUND).to_bits() as i16;
    });
    words
}

/// The dot product of `words` with each row.
///
/// ```
/// let rows: [&[i8]; 2] = [&[1, -2, 3], &[0, 0, -1]];
/// assert_eq!(sonoid_simd::dot_bytes(&rows, &[400, 500, 600]), [1200, -600]);
/// ```
///
/// # Panics
///
/// If a row is shorter than `words`.
pub fn dot_bytes(rows: &[&[i8]], words: &[i16]) -> Vec<i64> {
    let mut totals = vec![0; rows.len()];
    dispatch!(simd => for (rows, totals) in rows.chunks(STREAMS).zip(totals.chunks_mut(STREAMS)) {
        // A short group repeats its last row.
        let group = std::array::from_fn(|row| &rows[row.min(rows.len() - 1)][..words.len()]);
        totals.copy_from_slice(&products(simd, group, words)[..rows.len()]);
    });
    totals
}

#[inline(always)]
fn products<S: Simd>(simd: S, rows: [&[i8]; STREAMS], words: &[i16]) -> [i64; STREAMS] {
    let (steps, rest) = words.as_chunks::<STEP>();
    let mut totals = [0; STREAMS];
    for (first, steps) in (0..).step_by(RUN).zip(steps.chunks(RUN)) {
        let mut runs = [&[][..]; STREAMS];
        for (run, row) in runs.iter_mut().zip(rows) {
            *run = &row.as_chunks::<STEP>().0[first..][..steps.len()];
        }
        let mut sums = [i32x16::splat(simd, 0); STREAMS];
        for step in 0..steps.len() {
            let words = i16x32::load_array_ref(simd, &steps[step]);
            for (sum, run) in sums.iter_mut().zip(&runs) {
                prefetch(run[step].as_ptr().wrapping_add(AHEAD));
                let (low, high) = i8x32::load_array_ref(simd, &run[step]).widen();
                *sum += low.combine(high).pairwise_dot_product(words);
            }
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total += sum.pairwise_widening_add().reduce_sum();
        }
    }
    for (total, row) in totals.iter_mut().zip(rows) {
        for (&byte, &word) in row[steps.len() * STEP..].iter().zip(rest) {
            *total += i64::from(byte) * i64::from(word);
        }
    }
    totals
}

/// Adds `weights` times the matrix of `rows` to `out`. Both are row-major.
///
/// # Panics
///
/// If the shapes do not fit, or one is empty.
pub fn add_bytes(weights: &[f32], rows: &[&[i8]], out: &mut [f32]) {
    assert_eq!(weights.len() * rows[0].len(), out.len() * rows.len());
    dispatch!(simd => add_bytes_with(simd, weights, rows, out));
}

#[inline(always)]
fn add_bytes_with<S: Simd>(simd: S, weights: &[f32], rows: &[&[i8]], out: &mut [f32]) {
    const MOST: usize = 8;
    let (width, together) = (rows[0].len(), if is_wide::<S>() { MOST } else { MOST / 2 });
    for (weights, out) in weights
        .chunks(together * rows.len())
        .zip(out.chunks_mut(together * width))
    {
        let mut factors = vec![[0.0; MOST]; rows.len()];
        for (index, &weight) in weights.iter().enumerate() {
            factors[index % rows.len()][index / rows.len()] = weight;
        }
        for first in (0..width).step_by(LANES) {
            let mut sums = [Line::ZERO.load(simd); MOST];
            for (row, factors) in rows.iter().zip(&factors) {
                let values = load_bytes(simd, &row[first..]);
                for output in 0..together {
                    sums[output] = values.mul_add(factors[output], sums[output]);
                }
            }
            for (out, &sum) in out.chunks_exact_mut(width).zip(&sums) {
                store_part(sum + load_part(simd, &out[first..]), &mut out[first..]);
            }
        }
    }
}

#[inline(always)]
fn load_bytes<S: Simd>(simd: S, bytes: &[i8]) -> Vector<S> {
    let mut padded = [0; LANES];
    let bytes = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let (low, high) = i8x16::load_array_ref(simd, bytes).widen();
    let (low, high) = low.combine(high).widen();
    low.combine(high).to_float()
}
