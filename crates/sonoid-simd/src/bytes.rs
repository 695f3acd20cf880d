//! Exact products with vectors that are stored as bytes.

use crate::{dispatch, line::prefetch_part};

/// Products that are summed in 32 bits: 256 · 2⁷ · 2¹⁵ is below 2³¹.
const RUN: usize = 256;
/// Rows that are read side by side. One row alone leaves main memory idle half the time.
const STREAMS: usize = 8;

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
    dispatch!(_ => for (group, totals) in totals.chunks_mut(STREAMS).enumerate() {
        add_products(&rows[group * STREAMS..], words, totals);
    });
    totals
}

/// Multiplies the first of `rows`, one for each total, and prefetches as many that follow.
#[inline(always)]
fn add_products(rows: &[&[i8]], words: &[i16], totals: &mut [i64]) {
    let (runs, rest) = words.as_chunks::<RUN>();
    for (index, words) in runs.iter().enumerate() {
        for next in rows.iter().skip(STREAMS).take(STREAMS) {
            prefetch_part(&next[index * RUN..][..RUN], 0, 1);
        }
        for (row, total) in rows.iter().zip(&mut *totals) {
            *total += run(&row[index * RUN..][..RUN], words);
        }
    }
    for (row, total) in rows.iter().zip(totals) {
        *total += run(&row[runs.len() * RUN..words.len()], rest);
    }
}

/// The compiler turns this into widening multiply-adds on every instruction set.
#[inline(always)]
fn run(bytes: &[i8], words: &[i16]) -> i64 {
    let mut sum = 0_i32;
    for (&byte, &word) in bytes.iter().zip(words) {
        sum = sum.wrapping_add(i32::from(byte).wrapping_mul(word.into()));
    }
    sum.into()
}
