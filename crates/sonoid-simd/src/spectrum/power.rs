//! The power spectrum of N real samples from a complex transform of length M = N / 2.
//!
//! Let Z be the transform of the samples read as complex pairs, and w = exp(-2πik / N). With
//! E = Z[k] + Z*[M - k] and O = -i (Z[k] - Z*[M - k]), the real transform has
//! 2 X[k] = E + wO and 2 X*[M - k] = E - wO. One pass gives both ends of the spectrum, and the
//! complex values never reach memory.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;

use crate::dispatch;

/// Turns a half-length complex transform into the power spectrum of the real signal.
#[derive(Clone, Debug)]
pub struct PowerSpectrum {
    half: usize,
    cosines: Vec<f32>,
    sines: Vec<f32>,
}

impl PowerSpectrum {
    /// The shortest transform whose halves fill the widest vector.
    pub const MIN_SIZE: usize = 64;

    /// Plans for `size` real samples.
    ///
    /// # Panics
    ///
    /// If `size` is odd or below [`MIN_SIZE`](Self::MIN_SIZE).
    pub fn new(size: usize) -> Self {
        assert!(size >= Self::MIN_SIZE && size.is_multiple_of(2));
        let half = size / 2;
        let (sines, cosines) = (1..=half / 2)
            .map(|k| (TAU * k as f64 / size as f64).sin_cos())
            .map(|(sine, cosine)| (sine as f32, cosine as f32))
            .unzip();
        Self {
            half,
            cosines,
            sines,
        }
    }

    /// For each Z in `transforms`, as real and imaginary parts in turn, writes |2 X|² for bins 0 to
    /// `size / 2` at the start of a row of `power`, whose rows have `stride` values.
    ///
    /// # Panics
    ///
    /// If `stride` is less than `size / 2 + 1`.
    pub fn apply(&self, transforms: &[f32], power: &mut [f32], stride: usize) {
        let rows = transforms
            .chunks_exact(2 * self.half)
            .zip(power.chunks_exact_mut(stride));
        dispatch!(simd => for (transform, power) in rows {
            self.untangle(simd, transform, power);
        });
    }

    #[inline(always)]
    fn untangle<S: Simd>(&self, simd: S, transform: &[f32], power: &mut [f32]) {
        power[0] = 4.0 * (transform[0] + transform[1]).powi(2);
        power[self.half] = 4.0 * (transform[0] - transform[1]).powi(2);
        let (lanes, pairs) = (S::f32s::LEN, self.half / 2);
        let (cosines, sines) = (&self.cosines[..pairs], &self.sines[..pairs]);
        for step in 0..pairs.div_ceil(lanes) {
            // The last step overlaps the one before it where the lanes do not divide the pairs.
            let first = (step * lanes).min(pairs - lanes);
            let (low, high) = (first + 1, self.half - lanes - first);
            let (low_re, low_im) = load_complex(simd, transform, low);
            let (high_re, high_im) = load_complex(simd, transform, high);
            let (high_re, high_im) = (high_re.reverse(), high_im.reverse());
            let cosine = S::f32s::from_slice(simd, &cosines[first..first + lanes]);
            let sine = S::f32s::from_slice(simd, &sines[first..first + lanes]);

            let (even_re, even_im) = (low_re + high_re, low_im - high_im);
            let (odd_re, odd_im) = (low_im + high_im, high_re - low_re);
            let turned_re = cosine.mul_add(odd_re, sine * odd_im);
            let turned_im = cosine.mul_sub(odd_im, sine * odd_re);

            let (re, im) = (even_re + turned_re, even_im + turned_im);
            re.mul_add(re, im * im)
                .store_slice(&mut power[low..low + lanes]);
            let (re, im) = (even_re - turned_re, even_im - turned_im);
            re.mul_add(re, im * im)
                .reverse()
                .store_slice(&mut power[high..high + lanes]);
        }
    }
}

#[inline(always)]
fn load_complex<S: Simd>(simd: S, parts: &[f32], first: usize) -> (S::f32s, S::f32s) {
    let lanes = S::f32s::LEN;
    let (left, right) = parts[2 * first..2 * (first + lanes)].split_at(lanes);
    S::f32s::from_slice(simd, left).deinterleave(S::f32s::from_slice(simd, right))
}
