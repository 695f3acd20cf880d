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
        let mut incremental = IncrementalAxes::new(rank)?;
        incremental.update(vectors)?;
        Ok(incremental.axes().expect("there has been a block"))
    }
}

/// Finds [`PrincipalAxes`] in one pass over any number of vectors, a block at a time.
///
/// All earlier blocks are represented by their leading axes, each as strong as it was in them. Give
/// it blocks of several times the rank.
///
/// ```
/// use ndarray::array;
///
/// let mut incremental = sonoid_adapt::IncrementalAxes::new(1)?;
/// incremental.update(array![[2.0, 0.0]].view())?;
/// incremental.update(array![[0.0, 4.0]].view())?;
/// let found = incremental.axes().unwrap();
/// assert!((found.variances[0] - 8.0).abs() < 1e-3 && found.axes[[0, 1]].abs() > 0.999);
/// # Ok::<(), sonoid_adapt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IncrementalAxes {
    rank: usize,
    /// With sums of squares in place of variances, and with the spare axes.
    found: Option<PrincipalAxes>,
    vectors: u64,
}

impl IncrementalAxes {
    /// Starts with no vectors.
    ///
    /// # Errors
    ///
    /// If `rank` is not from 1 to 1,024.
    pub fn new(rank: usize) -> Result<Self, Error> {
        let is_valid = (1..=MAX_RANK).contains(&rank);
        check(is_valid, "the rank", rank as f64, "from 1 to 1024")?;
        Ok(Self {
            rank,
            found: None,
            vectors: 0,
        })
    }

    /// Adds the rows of `block`.
    ///
    /// # Errors
    ///
    /// If there are no values, one is not within ±10¹², or the rows are not as long as earlier ones.
    pub fn update(&mut self, block: ArrayView2<'_, f32>) -> Result<(), Error> {
        check(!block.is_empty(), "the number of values", 0.0, "at least 1")?;
        let largest = f32::from_bits(block.fold(0, |most, value| value.abs().to_bits().max(most)));
        check(largest <= 1e12, "a value", largest.into(), "within ±1e12")?;
        let tracked = self.rank + SPARE_AXES;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.vectors);
        let mut random_mixtures = |count, vectors: ArrayView2<'_, f32>| {
            let shape = (count, vectors.nrows());
            let weights = Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
            product(weights.view(), vectors)
        };
        self.found = Some(match &self.found {
            None => {
                let start = orthonormalize(&random_mixtures(tracked, block));
                (0..REFINEMENTS).fold(start, |found, _| refine(&found.axes, block))
            }
            Some(PrincipalAxes { axes, variances }) => {
                Error::check_shape(block.dim(), (block.nrows(), axes.ncols()))?;
                let mut vectors = axes * variances.sqrt().insert_axis(Axis(1));
                vectors
                    .append(Axis(0), block)
                    .expect("the rows were checked");
                // The weakest axes start afresh, so that directions new to this block are found.
                let mut start = axes.clone();
                let fresh = orthonormalize(&random_mixtures(SPARE_AXES / 2, block)).axes;
                start
                    .slice_axis_mut(Axis(0), (tracked - SPARE_AXES / 2..).into())
                    .assign(&fresh);
                refine(&start, vectors.view())
            }
        });
        self.vectors += block.nrows() as u64;
        Ok(())
    }

    /// The axes of all vectors so far; `None` before the first.
    pub fn axes(&self) -> Option<PrincipalAxes> {
        self.found.as_ref().map(|found| PrincipalAxes {
            axes: found
                .axes
                .slice_axis(Axis(0), (..self.rank).into())
                .to_owned(),
            variances: &found.variances.slice_axis(Axis(0), (..self.rank).into())
                / self.vectors as f32,
        })
    }
}

/// One step of subspace iteration.
fn refine(axes: &Array2<f32>, vectors: ArrayView2<'_, f32>) -> PrincipalAxes {
    let mixtures = orthonormalize(&product(axes.view(), vectors.t()));
    orthonormalize(&product(mixtures.axes.view(), vectors))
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
