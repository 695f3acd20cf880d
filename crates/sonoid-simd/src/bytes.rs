//! Exact products with vectors that are stored as bytes.

use crate::dispatch;

/// Products that are summed in 32 bits: 256 · 2⁷ · 2¹⁵ is below 2³¹.
const RUN: usize = 256;

/// The dot product, as far as the shorter slice goes.
///
/// ```
/// assert_eq!(sonoid_simd::dot_bytes(&[1, -2, 3], &[400, 500, 600]), 1200);
/// ```
pub fn dot_bytes(bytes: &[i8], words: &[i16]) -> i64 {
    let length = bytes.len().min(words.len());
    dispatch!(_ => dot(&bytes[..length], &words[..length]))
}

#[inline(always)]
fn dot(bytes: &[i8], words: &[i16]) -> i64 {
    let (byte_runs, byte_rest) = bytes.as_chunks::<RUN>();
    let (word_runs, word_rest) = words.as_chunks::<RUN>();
    let mut total = run(byte_rest, word_rest);
    for (bytes, words) in byte_runs.iter().zip(word_runs) {
        total += run(bytes, words);
    }
    total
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
