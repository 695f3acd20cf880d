//! Sixteen values, the unit in which parameters are packed and kernels compute.
//!
//! That is one register with AVX-512, two with AVX2 and four with NEON, so one packing serves all.

use fearless_simd::{f32x16, mask32x16, prelude::*};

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

/// Hints that an address, which need not be valid, will be read soon, where stable Rust can say so.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// Prefetches one of `parts` equal parts of `items`. Asking for a part at a time keeps main memory
/// busy while the processor computes.
#[inline(always)]
pub(crate) fn prefetch_part<T>(items: &[T], part: usize, parts: usize) {
    let size = items.len().div_ceil(parts);
    let per_line = size_of::<Line>() / size_of::<T>();
    for item in items.iter().skip(part * size).take(size).step_by(per_line) {
        prefetch(item);
    }
}

/// Whether a vector is a single register, which leaves room for larger tiles.
pub(crate) const fn is_wide<S: Simd>() -> bool {
    S::f32s::LEN == LANES
}

/// Selects the first `count` lanes, or all if there are no more.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    Vector::from_fn(simd, |lane| lane as f32).simd_lt(count as f32)
}

/// Reads the first lanes of a vector from `values`, which may be shorter or longer than it.
#[inline(always)]
pub(crate) fn load_part<S: Simd>(simd: S, values: &[f32]) -> Vector<S> {
    if let Some(whole) = values.first_chunk() {
        return Vector::load_array_ref(simd, whole);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return masked::load(avx512, values).simd_into(simd);
    }
    let mut line = Line::ZERO;
    line.0[..values.len()].copy_from_slice(values);
    line.load(simd)
}

/// Writes as many lanes as fit at the start of `values`.
#[inline(always)]
pub(crate) fn store_part<S: Simd>(vector: Vector<S>, values: &mut [f32]) {
    if let Some(whole) = values.first_chunk_mut() {
        return vector.store_array(whole);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = vector.simd.level().as_avx512() {
        return masked::store(avx512, vector.to_array(), values);
    }
    values.copy_from_slice(&vector.to_array()[..values.len()]);
}

/// AVX-512 moves part of a vector in one instruction, where the others call `memcpy`.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod masked {
    use std::arch::x86_64::{_mm512_mask_storeu_ps, _mm512_maskz_loadu_ps};

    use fearless_simd::{f32x16, prelude::*, x86::Avx512};

    use super::LANES;

    #[inline(always)]
    fn mask(values: &[f32]) -> u16 {
        ((1_u32 << values.len().min(LANES)) - 1) as u16
    }

    #[inline(always)]
    pub(super) fn load(simd: Avx512, values: &[f32]) -> [f32; LANES] {
        // SAFETY: the token proves AVX-512, and only lanes that lie within `values` are read.
        let vector = unsafe { _mm512_maskz_loadu_ps(mask(values), values.as_ptr()) };
        f32x16::simd_from(simd, vector).to_array()
    }

    #[inline(always)]
    pub(super) fn store(simd: Avx512, lanes: [f32; LANES], values: &mut [f32]) {
        let (vector, mask) = (f32x16::simd_from(simd, lanes).into(), mask(values));
        // SAFETY: the token proves AVX-512, and only lanes that lie within `values` are written.
        unsafe { _mm512_mask_storeu_ps(values.as_mut_ptr(), mask, vector) }
    }
}

/// Transposes the square that the first vectors make, by log₂(lanes) perfect shuffles.
#[inline(always)]
pub(crate) fn transpose<S: Simd, V: SimdFloat<S>>(tile: [V; LANES]) -> [V; LANES] {
    // Written out, since a loop would keep the tile in memory.
    let by_four = shuffle(shuffle(tile));
    match V::LEN {
        4 => by_four,
        8 => shuffle(by_four),
        _ => shuffle(shuffle(by_four)),
    }
}

#[inline(always)]
fn shuffle<S: Simd, V: SimdFloat<S>>(tile: [V; LANES]) -> [V; LANES] {
    let (mut out, half) = (tile, V::LEN / 2);
    for i in 0..half {
        (out[2 * i], out[2 * i + 1]) = tile[i].interleave(tile[i + half]);
    }
    out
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
