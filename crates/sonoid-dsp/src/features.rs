//! Steps that look across the frames of a stretch: deltas, the mean, and the choice of frames.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Zip};
use sonoid_simd::spectrum::Strip;

use crate::error::{Result, check, check_count, check_size};
use crate::matrix::{from_rows, row_major};

pub(crate) const MAX_REACH: usize = 100;

/// The slope of each column per frame, by regression over `reach` frames on each side (usually 2):
/// dₜ = Σₙ n (xₜ₊ₙ − xₜ₋ₙ) / (2 Σₙ n²). The first and last frames are repeated past the ends.
///
/// # Errors
///
/// If `reach` is not from 1 to 100.
pub fn deltas(features: ArrayView2<'_, f32>, reach: usize) -> Result<Array2<f32>> {
    let shape = features.dim();
    Ok(from_rows(
        shape,
        slopes(&row_major(features), shape.1, reach)?,
    ))
}

/// The features, followed in each row by the [`deltas`] of their first `count` columns.
///
/// # Errors
///
/// If `reach` is not from 1 to 100, or there are fewer than `count` columns.
pub fn append_deltas(
    features: ArrayView2<'_, f32>,
    count: usize,
    reach: usize,
) -> Result<Array2<f32>> {
    let (frames, columns) = features.dim();
    check_count("the number of deltas", count, 0..=columns)?;
    let values = row_major(features);
    let slopes = slopes(&values, columns, reach)?;
    let mut out = Vec::with_capacity(frames * (columns + count));
    for (row, slopes) in values
        .chunks(columns.max(1))
        .zip(slopes.chunks(columns.max(1)))
    {
        out.extend_from_slice(row);
        out.extend_from_slice(&slopes[..count]);
    }
    Ok(from_rows((frames, columns + count), out))
}

fn slopes(values: &[f32], columns: usize, reach: usize) -> Result<Vec<f32>> {
    check_count("the reach of the deltas", reach, 1..=MAX_REACH)?;
    let mut out = vec![0.0; values.len()];
    if !values.is_empty() {
        let all = Strip {
            values,
            width: columns,
            columns: 0..columns,
        };
        let rows = Vec::from_iter(0..values.len() / columns);
        all.differences(&slope_weights(reach), &rows, &mut out, columns);
    }
    Ok(out)
}

pub(crate) fn slope_weights(reach: usize) -> Vec<f32> {
    let scale = (reach * (reach + 1) * (2 * reach + 1) / 3) as f32;
    (1..=reach).map(|n| n as f32 / scale).collect()
}

/// Subtracts each column's mean. On cepstra this removes a fixed channel, such as a microphone.
pub fn subtract_mean(mut features: ArrayViewMut2<'_, f32>) {
    if features.is_empty() {
        return;
    }
    let mut sums = Array1::<f64>::zeros(features.ncols());
    for row in features.rows() {
        Zip::from(&mut sums)
            .and(row)
            .for_each(|sum, &value| *sum += f64::from(value));
    }
    let frames = features.nrows() as f64;
    features -= &sums.mapv(|sum| (sum / frames) as f32);
}

/// Flags the frames whose loudness is at least its `quantile`: 0.2 leaves out the quietest fifth.
/// Equally loud frames are all kept or all left out.
///
/// # Errors
///
/// If `quantile` is not from 0 to 1, or a loudness is not finite.
pub fn loud_frames(loudness: ArrayView1<'_, f32>, quantile: f32) -> Result<Vec<bool>> {
    check("the quantile", quantile, 0.0..=1.0)?;
    loudness
        .iter()
        .try_for_each(|&value| check("a loudness", value, f32::MIN..=f32::MAX))?;
    let Some(last) = loudness.len().checked_sub(1) else {
        return Ok(Vec::new());
    };
    // 0.2 as an f32 is a little more than a fifth, which must not round a whole rank up.
    let place = f64::from(quantile) * last as f64 * (1.0 - f64::from(f32::EPSILON));
    let least = *loudness
        .to_vec()
        .select_nth_unstable_by(place.ceil() as usize, f32::total_cmp)
        .1;
    Ok(loudness.iter().map(|&value| value >= least).collect())
}

/// The rows whose flag is set.
///
/// # Errors
///
/// If there is not one flag for each row.
pub fn select_frames(features: ArrayView2<'_, f32>, keep: &[bool]) -> Result<Array2<f32>> {
    let (frames, columns) = features.dim();
    check_size("flags", keep.len(), frames)?;
    let kept = keep.iter().filter(|&&keep| keep).count();
    let mut out = Vec::with_capacity(kept * columns);
    for (row, &keep) in row_major(features).chunks(columns.max(1)).zip(keep) {
        if keep {
            out.extend_from_slice(row);
        }
    }
    Ok(from_rows((kept, columns), out))
}
