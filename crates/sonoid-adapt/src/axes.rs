//! The leading principal axes of very long vectors.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, error::check, product::product};

/// The most axes that can be asked for.
const MAX_RANK: usize = 1024;
/// Extra axes that are carried along, since the last few converge slowly.
const SPARE_AXES: usize = 20;
const REFINEMENTS: usize = 3;
/// An axis with less than this share of the first one's variance is rounding error.
const NEGLIGIBLE: f64 = 1e-6;

/// The directions in which a set of vectors has the most energy.
///
/// They are found by subspace iteration from a fixed random start (Halko, Martinsson and Tropp,
/// 2011), in time proportional to vectors × dimensions × rank.
#[derive(Clone, Debug, PartialEq)]
pub struct PrincipalAxes {
    /// Orthonormal rows, strongest first. Those beyond the rank of the vectors are zero.
    pub axes: Array2<f32>,
    /// The vectors' mean square along each axis.
    pub variances: Array1<f32>,
}

impl PrincipalAxes {
    /// The first `rank` axes of the rows of `vectors`, which are not centred first.
    ///
    /// # Errors
    ///
    /// If `rank` is not from 1 to 1,024, there are no values, or one is not within ±10¹².
    pub fn fit(vectors: ArrayView2<'_, f32>, rank: usize) -> Result<Self, Error> {
        let is_valid = (1..=MAX_RANK).contains(&rank);
        check(is_valid, "the rank", rank as f64, "from 1 to 1024")?;
        check(
            !vectors.is_empty(),
            "the number of values",
            0.0,
            "at least 1",
        )?;
        if let Some(&value) = vectors
            .iter()
            .find(|value| !(-1e12..=1e12).contains(*value))
        {
            check(false, "a value", value.into(), "within ±1e12")?;
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let shape = (rank + SPARE_AXES, vectors.nrows());
        let start = Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
        let mut found = orthonormalize(&product(start.view(), vectors));
        for _ in 0..REFINEMENTS {
            let mixtures = orthonormalize(&product(found.axes.view(), vectors.t()));
            found = orthonormalize(&product(mixtures.axes.view(), vectors));
        }
        Ok(Self {
            axes: found.axes.slice_axis(Axis(0), (..rank).into()).to_owned(),
            variances: &found.variances.slice_axis(Axis(0), (..rank).into()) / shape.1 as f32,
        })
    }
}

/// The principal axes of a few rows, with the rows' sum of squares along each.
fn orthonormalize(rows: &Array2<f32>) -> PrincipalAxes {
    let (gram, count) = (product(rows.view(), rows.t()), rows.nrows());
    let eigen = DMatrix::from_fn(count, count, |i, j| f64::from(gram[[i, j]])).symmetric_eigen();
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let least = NEGLIGIBLE * eigen.eigenvalues.max();
    let mut rotation = Array2::zeros((count, count));
    let mut variances = Array1::zeros(count);
    for (place, &index) in order.iter().enumerate() {
        let energy = eigen.eigenvalues[index];
        if energy > least {
            let weights = eigen.eigenvectors.column(index) / energy.sqrt();
            let weights = Array1::from_iter(weights.iter().map(|&weight| weight as f32));
            rotation.row_mut(place).assign(&weights);
            variances[place] = energy as f32;
        }
    }
    PrincipalAxes {
        axes: product(rotation.view(), rows.view()),
        variances,
    }
}
