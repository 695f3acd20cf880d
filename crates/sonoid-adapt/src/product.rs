//! Matrix products of `ndarray` views on the vector kernels.

use ndarray::{Array2, ArrayView2};
use sonoid_simd::{Matrix, multiply};

/// A·B, for shapes that fit. Neither a matrix nor its transpose is copied.
pub(crate) fn product(a: ArrayView2<'_, f32>, b: ArrayView2<'_, f32>) -> Array2<f32> {
    let mut c = Array2::zeros((a.nrows(), b.ncols()));
    let out = c.as_slice_mut().expect("a new array is row-major");
    with_matrix(a, |a| with_matrix(b, |b| multiply(a, b, out)));
    c
}

fn with_matrix(view: ArrayView2<'_, f32>, work: impl FnOnce(Matrix<'_>)) {
    let (rows, columns) = view.dim();
    match (view.as_slice(), view.t().to_slice()) {
        (Some(values), _) => work(Matrix::new(values, rows, columns)),
        (_, Some(values)) => work(Matrix::new(values, columns, rows).transposed()),
        _ => with_matrix(view.as_standard_layout().view(), work),
    }
}
