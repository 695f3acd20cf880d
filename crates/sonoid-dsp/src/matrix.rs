//! Passing between `ndarray` matrices and plain rows.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2};

/// The values row by row, copied only if the layout is another.
pub(crate) fn row_major(matrix: ArrayView2<'_, f32>) -> Cow<'_, [f32]> {
    match matrix.to_slice() {
        Some(values) => values.into(),
        None => matrix.iter().copied().collect(),
    }
}

pub(crate) fn from_rows(shape: (usize, usize), values: Vec<f32>) -> Array2<f32> {
    Array2::from_shape_vec(shape, values).expect("the caller made whole rows")
}
