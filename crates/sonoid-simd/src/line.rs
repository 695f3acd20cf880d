//! Sixteen values, the unit in which parameters are packed and kernels compute.
//!
//! That is one register with AVX-512, two with AVX2 and four with NEON, so one packing serves all.

use fearless_simd::{f32x16, prelude::*};

pub(crate) const LANES: usize = 16;

pub(crate) type Vector<S> = f32x16<S>;

/// A vector in memory, on a cache line of its own.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [f32; LANES]);

impl Line {
    pub(crate) const ZERO: Self = Self([0.0; LANES]);
    pub(crate) const INFINITE: Self = Self([f32::INFINITY; LANES]);

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, vector: Vector<S>) {
        vector.store_array(&mut self.0);
    }

    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, simd: S, vector: Vector<S>) {
        self.store(self.load(simd) + vector);
    }
}

/// Hints that one of `parts` equal parts of `items` will be read soon, where stable Rust can say
/// so. Asking for a part at a time keeps main memory busy while the processor computes.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch_part<T>(items: &[T], part: usize, parts: usize) {
    let size = items.len().div_ceil(parts);
    let per_line = size_of::<Line>() / size_of::<T>();
    for item in items.iter().skip(part * size).take(size).step_by(per_line) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and the pointer comes from a reference.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
        }
    }
}

/// Whether a vector is a single register, which leaves room for larger tiles.
pub(crate) const fn is_wide<S: Simd>() -> bool {
    S::f32s::LEN == LANES
}

/// Reads the first lanes of a vector from `values`, which may be shorter or longer than it.
#[inline(always)]
pub(crate) fn load_part<S: Simd>(simd: S, values: &[f32]) -> Vector<S> {
    if let Some(whole) = values.first_chunk() {
        return Vector::load_array_ref(simd, whole);
    }
    let mut line = Line::ZERO;
    line.0[..values.len()].copy_from_slice(values);
    line.load(simd)
}

/// Writes as many lanes as fit at the start of `values`.
#[inline(always)]
pub(crate) fn store_part<S: Simd>(vector: Vector<S>, values: &mut [f32]) {
    match values.first_chunk_mut() {
        Some(whole) => vector.store_array(whole),
        None => values.copy_from_slice(&vector.to_array()[..values.len()]),
    }
}

/// Lane i of the result is the sum of `rows[i]`.
#[inline(always)]
pub(crate) fn row_sums<S: Simd>(rows: [Vector<S>; LANES]) -> Vector<S> {
    fold::<S, false>(rows)
}

/// Lane i of the result is the minimum of `rows[i]`.
#[inline(always)]
pub(crate) fn row_minima<S: Simd>(rows: [Vector<S>; LANES]) -> Vector<S> {
    fold::<S, true>(rows)
}

/// Folding sixteen rows together takes three operations a row, against eight for one alone.
#[inline(always)]
fn fold<S: Simd, const MINIMUM: bool>(mut rows: [Vector<S>; LANES]) -> Vector<S> {
    halve::<S, MINIMUM, 8>(&mut rows);
    halve::<S, MINIMUM, 4>(&mut rows);
    halve::<S, MINIMUM, 2>(&mut rows);
    halve::<S, MINIMUM, 1>(&mut rows);
    rows[0]
}

#[inline(always)]
fn halve<S: Simd, const MINIMUM: bool, const PAIRS: usize>(rows: &mut [Vector<S>; LANES]) {
    for pair in 0..PAIRS {
        let (even, odd) = rows[2 * pair].deinterleave(rows[2 * pair + 1]);
        rows[pair] = if MINIMUM { even.min(odd) } else { even + odd };
    }
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
