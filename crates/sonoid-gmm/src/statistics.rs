//! Sufficient statistics.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};
use serde::{Deserialize, Serialize};
use sonoid_simd::gaussian::Moments;

use crate::arrays::{flat_mut, into_standard};
use crate::error::{Result, check_all, check_equal, check_non_negative, check_shape, check_size};
use crate::{Error, Gmm, parallel};

/// Which sums to gather.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Counts and sums of frames: enough for weights and means.
    First,
    /// Sums of squares too: enough for variances.
    Second,
}

/// Sums over frames x for each component, weighted by its posterior p: Σ p, Σ p·x and Σ p·x².
///
/// They are not centred, so those of separate frames simply add.
///
/// ```
/// use ndarray::array;
/// use sonoid_gmm::{Floors, Gmm, Order, Statistics, em};
///
/// // Refine a model of 3 frames with one more, without the first 3.
/// let gmm = Gmm::new(array![1.0], array![[0.0]], array![[1.0]])?;
/// let mut statistics = Statistics::from_model(&gmm, 3.0)?;
/// statistics.merge(&gmm.statistics(array![[4.0]].view(), Order::Second)?)?;
/// let refined = em::maximization(&gmm, &statistics, &Floors::default())?;
/// assert!((refined.means()[[0, 0]] - 1.0).abs() < 1e-6);
/// # Ok::<(), sonoid_gmm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Statistics {
    counts: Array1<f64>,
    first: Array2<f64>,
    second: Option<Array2<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    counts: Array1<f64>,
    first: Array2<f64>,
    second: Option<Array2<f64>>,
}

impl Statistics {
    /// Builds statistics from Σ p, and Σ p·x and Σ p·x² as components by dimensions.
    ///
    /// # Errors
    ///
    /// If the shapes are empty or disagree, a value is not finite, or a count is negative.
    pub fn new(
        counts: Array1<f64>,
        first: Array2<f64>,
        second: Option<Array2<f64>>,
    ) -> Result<Self> {
        check_size(first.dim())?;
        check_equal("counts", counts.len(), first.nrows())?;
        check_non_negative("a count", &counts)?;
        for sums in std::iter::once(&first).chain(&second) {
            check_shape(sums.dim(), first.dim())?;
            check_all("a sum", sums, ("finite", f64::is_finite))?;
        }
        Ok(Self {
            counts: into_standard(counts),
            first: into_standard(first),
            second: second.map(into_standard),
        })
    }

    /// The second-order statistics of `frames` frames that `gmm` fits exactly.
    ///
    /// # Errors
    ///
    /// If `frames` is negative or not finite.
    pub fn from_model(gmm: &Gmm, frames: f64) -> Result<Self> {
        check_non_negative("the number of frames", [&frames])?;
        let counts = gmm.weights().mapv(|weight| f64::from(weight) * frames);
        let column = counts.view().insert_axis(Axis(1));
        let means = gmm.means().mapv(f64::from);
        let second = (gmm.variances().mapv(f64::from) + means.pow2()) * column;
        let first = means * column;
        Self::new(counts, first, Some(second))
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.first.nrows()
    }

    /// The number of values in a frame.
    pub fn dimensions(&self) -> usize {
        self.first.ncols()
    }

    /// The sum of the counts: the number of frames, less the posteriors that were negligible.
    pub fn frames(&self) -> f64 {
        self.counts.sum()
    }

    /// Σ p for each component.
    pub fn counts(&self) -> ArrayView1<'_, f64> {
        self.counts.view()
    }

    /// Σ p·x, as components by dimensions.
    pub fn first(&self) -> ArrayView2<'_, f64> {
        self.first.view()
    }

    /// Σ p·x² as components by dimensions, if the statistics are of [`Order::Second`].
    pub fn second(&self) -> Option<ArrayView2<'_, f64>> {
        self.second.as_ref().map(|second| second.view())
    }

    /// Adds the statistics of other frames, keeping this one's order.
    ///
    /// # Errors
    ///
    /// If the shapes differ, or `other` is of a lower order. Nothing changes then.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        check_shape(other.first.dim(), self.first.dim())?;
        if self.second.is_some() && other.second.is_none() {
            return Err(Error::NoSecondOrder);
        }
        self.add(other);
        Ok(())
    }

    fn add(&mut self, other: &Self) {
        self.counts += &other.counts;
        self.first += &other.first;
        if let (Some(second), Some(other)) = (&mut self.second, &other.second) {
            *second += other;
        }
    }

    /// The sum with statistics known to be of the same shape and order.
    pub(crate) fn plus(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    /// The mean and variance of all frames, in each dimension.
    pub(crate) fn pooled(&self) -> Result<Array1<(f64, f64)>> {
        let second = self.second().ok_or(Error::NoSecondOrder)?.sum_axis(Axis(0));
        let (first, frames) = (self.first.sum_axis(Axis(0)), self.frames());
        Ok(Zip::from(&first).and(&second).map_collect(|first, second| {
            let mean = first / frames;
            (mean, second / frames - mean * mean)
        }))
    }

    pub(crate) fn zeros(shape: (usize, usize), order: Order) -> Self {
        Self {
            counts: Array1::zeros(shape.0),
            first: Array2::zeros(shape),
            second: (order == Order::Second).then(|| Array2::zeros(shape)),
        }
    }

    pub(crate) fn moments(&mut self) -> Moments<'_> {
        Moments {
            counts: flat_mut(&mut self.counts),
            first: flat_mut(&mut self.first),
            second: self.second.as_deref_mut().map(flat_mut),
        }
    }

    /// The most frames in a task that gathers statistics. Each such task clears and merges a set
    /// of its own, so they are longer and fewer than those that score.
    pub(crate) fn task_frames((components, dimensions): (usize, usize), frames: usize) -> usize {
        let least = 2 * parallel::task_frames(components, dimensions).max(512);
        least.max(frames.div_ceil(64))
    }
}

impl TryFrom<Unchecked> for Statistics {
    type Error = Error;

    fn try_from(parts: Unchecked) -> Result<Self> {
        Self::new(parts.counts, parts.first, parts.second)
    }
}
