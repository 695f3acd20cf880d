//! Quantisation of long vectors to 16, 8 and 4 bits a value.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use sonoid_simd::{dot_bytes, largest_magnitude, round_words};

use crate::Error;

/// A vector of integers that stand for themselves times a scale. Clones share the integers.
#[derive(Debug, Clone, PartialEq)]
pub struct Quantized<T> {
    /// The integers.
    pub values: Arc<[T]>,
    /// What 1 stands for.
    pub scale: f32,
}

/// The step with which the largest magnitude is `steps` steps.
fn step(values: &[f32], steps: f32) -> f32 {
    (largest_magnitude(values) / steps).max(f32::MIN_POSITIVE)
}

impl Quantized<i16> {
    /// Rounds to 16 bits, with the largest magnitude at full scale.
    pub fn words(values: &[f32]) -> Self {
        let scale = step(values, i16::MAX.into());
        let values = round_words(values, scale.recip()).into();
        Self { values, scale }
    }

    /// The dot product with each of some vectors.
    ///
    /// # Errors
    ///
    /// If one has another length.
    pub fn dots<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a Quantized<i8>>,
    ) -> Result<Vec<f32>, Error> {
        let (values, scales): (Vec<_>, Vec<_>) = rows
            .into_iter()
            .map(|row| (&row.values[..], row.scale))
            .unzip();
        for row in &values {
            Error::check_shape((1, row.len()), (1, self.values.len()))?;
        }
        let dots = dot_bytes(&values, &self.values).into_iter().zip(scales);
        Ok(dots
            .map(|(dot, scale)| dot as f32 * scale * self.scale)
            .collect())
    }

    /// The dot products of its integers with the rows of a matrix of bytes, which are as long.
    pub fn row_dots(&self, matrix: &[i8]) -> Vec<i64> {
        let rows = Vec::from_iter(matrix.chunks_exact(self.values.len().max(1)));
        dot_bytes(&rows, &self.values)
    }
}

impl Quantized<i8> {
    /// Rounds to 8 bits, with the largest magnitude at full scale.
    pub fn bytes(values: &[f32]) -> Self {
        let scale = step(values, i8::MAX.into());
        let words = round_words(values, scale.recip());
        let values = words.iter().map(|&word| word as i8).collect();
        Self { values, scale }
    }

    /// The values that it stands for.
    pub fn to_floats(&self) -> impl Iterator<Item = f32> {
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
pub struct Packed {
    columns: usize,
    codes: Array2<u8>,
    multipliers: Array2<u8>,
    scales: Array1<f32>,
}

impl Packed {
    /// Quantises a matrix.
    pub fn new(matrix: ArrayView2<'_, f32>) -> Self {
        let (rows, columns) = matrix.dim();
        let blocks = columns.div_ceil(BLOCK);
        let mut codes = Array2::zeros((rows, blocks * HALF));
        let mut multipliers = Array2::zeros((rows, blocks));
        // A peak may be half a code past the last one, which costs less than a coarser step.
        let scales = matrix.map_axis(ndarray::Axis(1), |row| {
            step(&row.to_vec(), 16.0 * f32::from(MAX_MULTIPLIER))
        });
        for (row, values) in matrix.outer_iter().enumerate() {
            for (block, values) in (&values / scales[row]).to_vec().chunks(BLOCK).enumerate() {
                let multiplier = (step(values, 17.0).ceil() as u8).clamp(1, MAX_MULTIPLIER);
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

    /// Each row, unpacked to a byte a value.
    pub fn rows(&self) -> impl Iterator<Item = Quantized<i8>> {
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
                Quantized { values, scale }
            })
    }

    /// The whole matrix.
    pub fn to_floats(&self) -> Array2<f32> {
        let shape = (self.scales.len(), self.columns);
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        self.rows().for_each(|row| values.extend(row.to_floats()));
        Array2::from_shape_vec(shape, values).expect("every row has every column")
    }

    /// The codes, the multipliers and the scales, for storage.
    pub fn parts(&self) -> (ArrayView2<'_, u8>, ArrayView2<'_, u8>, ArrayView1<'_, f32>) {
        (
            self.codes.view(),
            self.multipliers.view(),
            self.scales.view(),
        )
    }

    /// The widths of the codes and of the multipliers of a matrix with so many columns.
    pub fn part_widths(columns: usize) -> (usize, usize) {
        let blocks = columns.div_ceil(BLOCK);
        (blocks * HALF, blocks)
    }

    /// The inverse of [`parts`](Self::parts).
    ///
    /// # Errors
    ///
    /// If the parts do not have a row for each scale, and the [widths](Self::part_widths) that
    /// `columns` needs.
    pub fn from_parts(
        columns: usize,
        (codes, multipliers, scales): (Array2<u8>, Array2<u8>, Array1<f32>),
    ) -> Result<Self, Error> {
        let widths = Self::part_widths(columns);
        Error::check_shape(codes.dim(), (scales.len(), widths.0))?;
        Error::check_shape(multipliers.dim(), (scales.len(), widths.1))?;
        Ok(Self {
            columns,
            codes: if codes.is_standard_layout() {
                codes
            } else {
                codes.as_standard_layout().into_owned()
            },
            multipliers,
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
        let bytes = Quantized::bytes(&[-2.54, 0.031, 1.0, -0.009]);
        assert_eq!(*bytes.values, [-127, 2, 50, 0]);
        let words = Quantized::words(&[1.0, 0.0, -0.5, 0.25]);
        assert!((words.dots([&bytes]).unwrap()[0] + 3.04).abs() < 1e-3);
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
