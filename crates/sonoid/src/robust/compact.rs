//! Long vectors in 16, 8 and 4 bits a value.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, aview1};
use sonoid_simd::dot_bytes;

use crate::{Record, Result, error::check_range};

/// No stored scale comes near this, and with it no score can overflow.
pub(super) const MAX_SCALE: f32 = 1e4;

/// Integers that stand for themselves times a scale.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Scaled<T> {
    pub(super) values: Arc<[T]>,
    pub(super) scale: f32,
}

/// The step with which the largest magnitude is `steps` steps.
fn step(values: ArrayView1<'_, f32>, steps: f32) -> f32 {
    let largest = values.fold(0, |largest, value| value.abs().to_bits().max(largest));
    (f32::from_bits(largest) / steps).max(f32::MIN_POSITIVE)
}

impl<T> Scaled<T> {
    fn round(values: &[f32], steps: f32, narrow: impl Fn(u32) -> T) -> Self {
        /// Adding this leaves the nearest integer in the low bits, which vectorises where `round`
        /// and a saturating cast do not.
        const ROUNDER: f32 = 12_582_912.0;

        let scale = step(aview1(values), steps);
        let gain = scale.recip();
        let round = |value: &f32| narrow((value * gain + ROUNDER).to_bits());
        Self {
            values: values.iter().map(round).collect(),
            scale,
        }
    }
}

impl Scaled<i16> {
    pub(super) fn words(values: &[f32]) -> Self {
        Self::round(values, i16::MAX.into(), |bits| bits as i16)
    }

    /// The dot product with each of some vectors of this length.
    pub(super) fn dots<'a>(&self, rows: impl IntoIterator<Item = &'a Scaled<i8>>) -> Vec<f32> {
        let (values, scales): (Vec<_>, Vec<_>) = rows
            .into_iter()
            .map(|row| (&row.values[..], row.scale))
            .unzip();
        let dots = dot_bytes(&values, &self.values).into_iter().zip(scales);
        dots.map(|(dot, scale)| dot as f32 * scale * self.scale)
            .collect()
    }
}

impl Scaled<i8> {
    pub(super) fn bytes(values: &[f32]) -> Self {
        Self::round(values, i8::MAX.into(), |bits| bits as i8)
    }

    pub(super) fn to_floats(&self) -> impl Iterator<Item = f32> {
        self.values
            .iter()
            .map(|&value| f32::from(value) * self.scale)
    }
}

/// Values that share a multiplier.
const BLOCK: usize = 32;
const HALF: usize = BLOCK / 2;
const MAX_MULTIPLIER: u8 = 8;

/// A matrix in 4¼ bits a value: (2·code − 15) × its block's multiplier × its row's scale.
///
/// Rounding adds about 1% to the variance of an axis, which no error rate shows, and halves the
/// embedded model. A block's low nibbles are its first 16 values and its high nibbles the rest.
#[derive(Debug, Clone)]
pub(super) struct Packed {
    columns: usize,
    codes: Array2<u8>,
    multipliers: Array2<u8>,
    scales: Array1<f32>,
}

impl Packed {
    pub(super) fn new(matrix: ArrayView2<'_, f32>) -> Self {
        let (rows, columns) = matrix.dim();
        let blocks = columns.div_ceil(BLOCK);
        let mut codes = Array2::zeros((rows, blocks * HALF));
        let mut multipliers = Array2::zeros((rows, blocks));
        // A peak may be half a code past the last one, which costs less than a coarser step.
        let scales = matrix.map_axis(ndarray::Axis(1), |row| {
            step(row, 16.0 * f32::from(MAX_MULTIPLIER))
        });
        for (row, values) in matrix.outer_iter().enumerate() {
            for (block, values) in (&values / scales[row]).to_vec().chunks(BLOCK).enumerate() {
                let multiplier = (step(aview1(values), 17.0).ceil() as u8).clamp(1, MAX_MULTIPLIER);
                multipliers[[row, block]] = multiplier;
                for (index, value) in values.iter().enumerate() {
                    let code = ((value / f32::from(multiplier) + 16.0) / 2.0) as u8;
                    codes[[row, block * HALF + index % HALF]] |= code.min(15) << (index / HALF * 4);
                }
            }
        }
        Self {
            columns,
            codes,
            multipliers,
            scales,
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Scaled<i8>> {
        let rows = self.codes.outer_iter().zip(self.multipliers.outer_iter());
        rows.zip(&self.scales)
            .map(|((codes, multipliers), &scale)| {
                let codes = codes
                    .to_slice()
                    .expect("rows are contiguous")
                    .as_chunks::<HALF>()
                    .0;
                let mut values = vec![0; codes.len() * BLOCK];
                let blocks = values.as_chunks_mut::<BLOCK>().0.iter_mut();
                for ((block, codes), &multiplier) in blocks.zip(codes).zip(multipliers) {
                    let value = |code: u8| (2 * code as i8 - 15).wrapping_mul(multiplier as i8);
                    for (index, code) in codes.iter().enumerate() {
                        (block[index], block[HALF + index]) = (value(code & 15), value(code >> 4));
                    }
                }
                let values = values[..self.columns].into();
                Scaled { values, scale }
            })
    }

    pub(super) fn to_floats(&self) -> Array2<f32> {
        let mut values = Vec::with_capacity(self.scales.len() * self.columns);
        self.rows().for_each(|row| values.extend(row.to_floats()));
        super::features::from_rows(values, self.columns)
    }

    pub(super) fn write<'a>(&'a self, record: Record<'a>, name: &str) -> Record<'a> {
        record
            .with(format!("{name}.codes"), self.codes.view())
            .with(format!("{name}.multipliers"), self.multipliers.view())
            .with(format!("{name}.scales"), self.scales.view())
    }

    pub(super) fn read(
        record: &Record<'_>,
        name: &str,
        (rows, columns): (usize, usize),
    ) -> Result<Self> {
        let blocks = columns.div_ceil(BLOCK);
        let scales = record.array::<f32, _>(&format!("{name}.scales"), rows)?;
        for &scale in &scales {
            check_range("a scale", scale, 0.0..=MAX_SCALE)?;
        }
        Ok(Self {
            columns,
            codes: record.array(&format!("{name}.codes"), (rows, blocks * HALF))?,
            multipliers: record.array(&format!("{name}.multipliers"), (rows, blocks))?,
            scales,
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn rounding_goes_to_the_nearest_step() {
        let bytes = Scaled::bytes(&[-2.54, 0.031, 1.0, -0.009]);
        assert_eq!(*bytes.values, [-127, 2, 50, 0]);
        let words = Scaled::words(&[1.0, 0.0, -0.5, 0.25]);
        assert!((words.dots([&bytes])[0] + 3.04).abs() < 1e-3);
    }

    #[test]
    fn packing_loses_little_at_any_width() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for columns in [31, 32, 33, 1000] {
            let value =
                |(_, column)| (1 + column / 300) as f32 * rng.sample::<f32, _>(StandardNormal);
            let matrix = Array2::from_shape_fn((20, columns), value);
            let error = Packed::new(matrix.view()).to_floats() - &matrix;
            assert!(
                error.pow2().sum() < 0.015 * matrix.pow2().sum(),
                "{columns}"
            );
        }
    }
}
