//! Between arrays and the slices that kernels take.

use ndarray::{Array, ArrayRef, ArrayView2, Dimension};

use crate::error::{Error, Result};

/// Gives `work` the values in row-major order, copying them only if they lie otherwise.
pub(crate) fn with_slice<T>(frames: ArrayView2<'_, f32>, work: impl FnOnce(&[f32]) -> T) -> T {
    work(flat(&frames.as_standard_layout()))
}

/// The values of an array that this crate has put in standard layout.
pub(crate) fn flat<A, D: Dimension>(array: &ArrayRef<A, D>) -> &[A] {
    array.as_slice().expect("the layout is standard")
}

/// As [`flat`], for writing.
pub(crate) fn flat_mut<A, D: Dimension>(array: &mut ArrayRef<A, D>) -> &mut [A] {
    array.as_slice_mut().expect("the layout is standard")
}

pub(crate) fn into_standard<A: Clone, D: Dimension>(array: Array<A, D>) -> Array<A, D> {
    if array.is_standard_layout() {
        return array;
    }
    array.as_standard_layout().into_owned()
}

pub(crate) fn check_finite(frames: ArrayView2<'_, f32>) -> Result<()> {
    if frames.fold(true, |all, value| all & value.is_finite()) {
        return Ok(());
    }
    let mut rows = frames.outer_iter();
    let frame = rows.position(|row| row.iter().any(|value| !value.is_finite()));
    frame.map_or(Ok(()), |frame| Err(Error::NonFinite { frame }))
}

/// Bad frames show in their scores, so good input costs no pass of its own.
pub(crate) fn check_scores(frames: ArrayView2<'_, f32>, scores: &[f32]) -> Result<()> {
    if scores
        .iter()
        .fold(true, |all, score| all & score.is_finite())
    {
        return Ok(());
    }
    check_finite(frames)?;
    let index = scores.iter().take_while(|score| score.is_finite()).count();
    let frame = index / (scores.len() / frames.nrows());
    Err(Error::TooFar { frame })
}
