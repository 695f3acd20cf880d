//! How loud a band is in each frame.

use std::ops::Range;

use ndarray::{Array1, ArrayView2};
use sonoid_simd::spectrum::Strip;

use crate::error::{Result, check, check_count};
use crate::matrix::row_major;

/// 50 dB under the band's mean.
const FLOOR: f32 = 1e-5;
/// No energy exceeds so many times the mean of so many, which keeps the kernel in its range.
const MAX_ENERGIES: usize = 1 << 31;

/// The loudness of a band of energies, whatever the recording's level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loudness {
    /// One over the band's mean energy, and at most 10¹².
    pub gain: f32,
    /// For each frame, the sum of ln(x · gain + 10⁻⁵) over the band.
    pub frames: Array1<f32>,
}

impl Loudness {
    /// Measures the given `filters` of some energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the band is empty or ends past the filters, an energy in it is negative, or their sum is
    /// not finite.
    pub fn new(energies: ArrayView2<'_, f32>, filters: Range<usize>) -> Result<Self> {
        check_count("the end of the band", filters.end, 1..=energies.ncols())?;
        check_count("the first filter", filters.start, 0..=filters.end - 1)?;
        let count = energies.nrows() * filters.len();
        check_count("the number of energies", count, 0..=MAX_ENERGIES)?;
        let band = Strip {
            values: &row_major(energies),
            width: energies.ncols(),
            columns: filters,
        };
        let total = band.total();
        check("the sum of the energies", total, 0.0..=f32::MAX)?;
        let gain = (total / count as f32).max(1e-12).recip();
        let frames = band.log_sums(gain, FLOOR).into();
        Ok(Self { gain, frames })
    }
}
