//! Passing between `ndarray` matrices and plain rows.

use std::{borrow::Cow, ops::Range};

use ndarray::{Array2, ArrayView2};
use sonoid_simd::spectrum::Strip;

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

/// A row-major copy of some columns, which is far quicker than `to_owned`.
pub(crate) fn columns(matrix: ArrayView2<'_, f32>, columns: Range<usize>) -> Array2<f32> {
    let (values, (rows, width)) = (&*row_major(matrix), matrix.dim());
    let (shape, all) = ((rows, columns.len()), Vec::from_iter(0..rows));
    let mut out = vec![0.0; shape.0 * shape.1];
    Strip {
        values,
        width,
        columns,
    }
    .copy(&all, &mut out, shape.1);
    from_rows(shape, out)
}
