//! Cepstra of the full band or of a subband.

use std::f64::consts::PI;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use sonoid_simd::{Matrix, multiply, spectrum::Basis};

use crate::error::{Result, check_count};
use crate::matrix::{columns, from_rows, row_major};
use crate::mel::MAX_FILTERS;

/// The DCT-II of a range of filters: cₖ = √(2/N) Σₙ xₙ cos(πk(n + ½)/N).
///
/// As in HTK, c₀ has the scale of the others, which is √2 times that of the orthonormal DCT.
#[derive(Clone, Debug)]
pub struct Dct {
    filters: Range<usize>,
    /// Filters by coefficients.
    basis: Vec<f32>,
}

impl Dct {
    /// Plans the given `coefficients` of the given `filters`. `Dct::new(14..28, 1..11)` gives ten
    /// cepstra of a subband of fourteen filters, without c₀.
    ///
    /// # Errors
    ///
    /// If a range is empty, the filters end past 1,024, or the coefficients end past the number of
    /// filters.
    pub fn new(filters: Range<usize>, coefficients: Range<usize>) -> Result<Self> {
        check_count("the end of the filter range", filters.end, 1..=MAX_FILTERS)?;
        check_count("the first filter", filters.start, 0..=filters.end - 1)?;
        check_count(
            "the end of the coefficient range",
            coefficients.end,
            1..=filters.len(),
        )?;
        check_count(
            "the first coefficient",
            coefficients.start,
            0..=coefficients.end - 1,
        )?;
        let size = filters.len() as f64;
        let basis = Array2::from_shape_fn((filters.len(), coefficients.len()), |(n, k)| {
            let angle = PI * (coefficients.start + k) as f64 * (n as f64 + 0.5) / size;
            ((2.0 / size).sqrt() * angle.cos()) as f32
        });
        Ok(Self {
            filters,
            basis: basis.into_iter().collect(),
        })
    }

    /// The columns of the input that are transformed.
    pub fn filters(&self) -> Range<usize> {
        self.filters.clone()
    }

    /// The number of coefficients.
    pub fn dimensions(&self) -> usize {
        self.basis.len() / self.filters.len()
    }

    /// The cepstra of compressed energies. The input has all filters, not only this plan's.
    ///
    /// # Errors
    ///
    /// If the input's columns end before the plan's filters do.
    pub fn apply(&self, compressed: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        check_count(
            "the end of the filter range",
            self.filters.end,
            0..=compressed.ncols(),
        )?;
        let band = match compressed.ncols() > self.filters.len() {
            true => columns(compressed, self.filters())
                .into_raw_vec_and_offset()
                .0
                .into(),
            false => row_major(compressed),
        };
        let mut out = vec![0.0; compressed.nrows() * self.dimensions()];
        self.apply_to_band(&band, &mut out);
        Ok(from_rows((compressed.nrows(), self.dimensions()), out))
    }

    pub(crate) fn packed(&self) -> Basis {
        Basis::new(&self.basis, self.dimensions())
    }

    /// Transforms rows that hold this plan's filters and no others.
    pub(crate) fn apply_to_band(&self, band: &[f32], out: &mut [f32]) {
        let size = self.filters.len();
        let basis = Matrix::new(&self.basis, size, self.dimensions());
        multiply(Matrix::new(band, band.len() / size, size), basis, out);
    }
}
