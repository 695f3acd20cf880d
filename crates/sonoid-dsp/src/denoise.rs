//! Spectral subtraction on mel energies.

use ndarray::{Array2, ArrayView2};

use crate::error::{Result, check, check_energies};
use crate::matrix::{from_rows, row_major};

/// The share of a filter's frames that are taken to hold nothing but noise.
const QUIET_SHARE: usize = 5;
/// Frames overlap, so this many, evenly spread, show the noise about as well as all of them.
const SAMPLED_FRAMES: usize = 150;
/// What subtraction leaves at least. Deeper holes vary so much that they cost more than the noise.
const KEPT: f32 = 0.1;

/// Takes steady noise out of a stretch of linear mel energies: max(x − `factor` · n, x / 10), where
/// n is the level that a fifth of that filter's frames lie below.
///
/// That level is under the noise's mean, so a `factor` of about 2 removes it.
///
/// ```
/// use ndarray::array;
///
/// let energies = array![[2.0], [1.0], [50.0], [3.0], [10.0]];
/// let cleaned = sonoid_dsp::subtract_noise(energies.view(), 2.0)?;
/// assert_eq!(cleaned, array![[0.2], [0.1], [46.0], [0.3], [6.0]]);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
///
/// # Errors
///
/// If `factor` is not from 0 to 100, or an energy is not from 0 to 1e34.
pub fn subtract_noise(energies: ArrayView2<'_, f32>, factor: f32) -> Result<Array2<f32>> {
    check("the noise factor", factor, 0.0..=100.0)?;
    let (frames, filters) = energies.dim();
    let mut rows = row_major(energies).into_owned();
    check_energies(&rows, 1e34)?;
    if factor > 0.0 && !rows.is_empty() {
        let stride = filters * frames.div_ceil(SAMPLED_FRAMES);
        let mut column = Vec::new();
        let noise = |filter| {
            // Energies order as their bits do, and integers compare faster.
            let bits = rows[filter..]
                .iter()
                .step_by(stride)
                .map(|x| x.abs().to_bits());
            column.clear();
            column.extend(bits);
            let rank = column.len() / QUIET_SHARE;
            factor * f32::from_bits(*column.select_nth_unstable(rank).1)
        };
        let noise: Vec<f32> = (0..filters).map(noise).collect();
        for row in rows.chunks_exact_mut(filters) {
            for (energy, noise) in row.iter_mut().zip(&noise) {
                *energy = (*energy - noise).max(*energy * KEPT);
            }
        }
    }
    Ok(from_rows((frames, filters), rows))
}
