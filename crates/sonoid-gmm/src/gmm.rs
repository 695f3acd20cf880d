//! The model.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use sonoid_simd::gaussian::{Mixture, Parameters};

use crate::arrays::{check_scores, flat, flat_mut, into_standard, with_slice};
use crate::error::{
    Result, check_all, check_count, check_equal, check_non_negative, check_shape, check_size,
    check_variances,
};
use crate::{Order, Statistics, parallel};

/// A mixture of Gaussians with diagonal covariances. It is immutable, and valid by construction.
///
/// ```
/// use ndarray::array;
///
/// let gmm = sonoid_gmm::Gmm::new(array![0.5, 0.5], array![[-1.0], [1.0]], array![[1.0], [1.0]])?;
/// let posteriors = gmm.posteriors(array![[0.0], [3.0]].view())?;
/// assert!((posteriors[[0, 1]] - 0.5).abs() < 1e-5 && posteriors[[1, 1]] > 0.99);
/// # Ok::<(), sonoid_gmm::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Gmm {
    weights: Array1<f32>,
    means: Array2<f32>,
    variances: Array2<f32>,
    /// Packed on first use, since a model that only goes into a bank never needs it.
    #[serde(skip)]
    packed: OnceLock<Mixture>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    weights: Array1<f32>,
    means: Array2<f32>,
    variances: Array2<f32>,
}

/// The best components of each frame, from [`Gmm::top_components`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    /// Indices of components as frames by rank, best first. Ties go to the lower index.
    pub components: Array2<u32>,
    /// Each frame's log density under its selected components alone.
    pub log_densities: Array1<f32>,
}

impl Gmm {
    /// Builds a model from weights, and means and variances as components by dimensions.
    ///
    /// # Errors
    ///
    /// If the shapes are empty or disagree, a value is not finite, a variance is not positive, a
    /// weight is negative, or the weights do not sum to 1 within 0.001.
    pub fn new(weights: Array1<f32>, means: Array2<f32>, variances: Array2<f32>) -> Result<Self> {
        check_size(means.dim())?;
        check_shape(variances.dim(), means.dim())?;
        check_equal("weights", weights.len(), means.nrows())?;
        let gmm = Self {
            weights: into_standard(weights),
            means: into_standard(means),
            variances: into_standard(variances),
            packed: OnceLock::new(),
        };
        let Parameters {
            weights,
            means,
            variances,
        } = gmm.parameters();
        let is_one = |sum: f64| (sum - 1.0).abs() <= 1e-3;
        let sum = weights.iter().map(|&weight| f64::from(weight)).sum();
        check_non_negative("a weight", weights)?;
        check_all(
            "the sum of the weights",
            [&sum],
            ("within 0.001 of 1", is_one),
        )?;
        check_all("a mean", means, ("finite", f32::is_finite))?;
        check_variances("a variance", variances)?;
        Ok(gmm)
    }

    /// The number of Gaussians.
    pub fn components(&self) -> usize {
        self.means.nrows()
    }

    /// The number of values in a frame.
    pub fn dimensions(&self) -> usize {
        self.means.ncols()
    }

    /// The weight of each component.
    pub fn weights(&self) -> ArrayView1<'_, f32> {
        self.weights.view()
    }

    /// The means, as components by dimensions.
    pub fn means(&self) -> ArrayView2<'_, f32> {
        self.means.view()
    }

    /// The variances, as components by dimensions.
    pub fn variances(&self) -> ArrayView2<'_, f32> {
        self.variances.view()
    }

    /// The natural logarithm of the density of each frame.
    ///
    /// # Errors
    ///
    /// If the frames have other dimensions than the model, or one has no finite log density.
    pub fn log_densities(&self, frames: ArrayView2<'_, f32>) -> Result<Array1<f32>> {
        self.score(frames, &mut [(); 0], |mixture, frames, logs, _| {
            mixture.score(frames, logs, None);
        })
    }

    /// The probability of each component given each frame, as frames by components.
    ///
    /// For sums over many frames, [`statistics`](Self::statistics) needs no such table.
    ///
    /// # Errors
    ///
    /// As for [`log_densities`](Self::log_densities).
    pub fn posteriors(&self, frames: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        check_equal("dimensions", frames.ncols(), self.dimensions())?;
        let mut posteriors = Array2::zeros((frames.nrows(), self.components()));
        self.score(
            frames,
            flat_mut(&mut posteriors),
            |mixture, frames, logs, out| {
                mixture.score(frames, logs, Some(out));
            },
        )?;
        Ok(posteriors)
    }

    /// The `top` most probable components of each frame.
    ///
    /// # Errors
    ///
    /// As for [`log_densities`](Self::log_densities), or if `top` is not from 1 to the number of
    /// components.
    pub fn top_components(&self, frames: ArrayView2<'_, f32>, top: usize) -> Result<Selection> {
        check_equal("dimensions", frames.ncols(), self.dimensions())?;
        check_count("top", top, self.components())?;
        let mut components = Array2::zeros((frames.nrows(), top));
        let out = flat_mut(&mut components);
        let log_densities = self.score(frames, out, |mixture, frames, logs, out| {
            mixture.select(frames, top, out, logs);
        })?;
        Ok(Selection {
            components,
            log_densities,
        })
    }

    /// Sums the frames, weighted by each component's posterior. Negligible posteriors are
    /// [left out](crate#numerical-conventions).
    ///
    /// # Errors
    ///
    /// As for [`log_densities`](Self::log_densities).
    pub fn statistics(&self, frames: ArrayView2<'_, f32>, order: Order) -> Result<Statistics> {
        Ok(self.accumulate(frames, order)?.0)
    }

    /// The statistics, and the sum of the log densities.
    pub(crate) fn accumulate(
        &self,
        frames: ArrayView2<'_, f32>,
        order: Order,
    ) -> Result<(Statistics, f64)> {
        // Bounds both the kernel's f32 partial sums and the copy of frames in another layout.
        const RUN: usize = 4096;
        check_equal("dimensions", frames.ncols(), self.dimensions())?;
        let mixture = self.mixture();
        let (statistics, total) = parallel::reduce(
            0..frames.nrows(),
            Statistics::task_frames(self.means.dim(), frames.nrows()),
            &|rows| {
                let (mut sums, mut total) = (Statistics::zeros(self.means.dim(), order), 0.0);
                for start in rows.clone().step_by(RUN) {
                    let run = frames.slice_axis(Axis(0), (start..rows.end.min(start + RUN)).into());
                    total += with_slice(run, |run| mixture.accumulate(run, sums.moments()));
                }
                (sums, total)
            },
            &|left, right| (left.0.plus(&right.0), left.1 + right.1),
        );
        if !total.is_finite() {
            self.log_densities(frames)?;
        }
        Ok((statistics, total))
    }

    /// Runs a kernel that writes a log density and a row of `extra` for each frame.
    fn score<T: Send>(
        &self,
        frames: ArrayView2<'_, f32>,
        extra: &mut [T],
        kernel: impl Fn(&Mixture, &[f32], &mut [f32], &mut [T]) + Sync,
    ) -> Result<Array1<f32>> {
        check_equal("dimensions", frames.ncols(), self.dimensions())?;
        let (mixture, mut logs) = (self.mixture(), vec![0.0; frames.nrows()]);
        let grain = parallel::task_frames(self.components(), self.dimensions());
        parallel::fill(frames, grain, (&mut logs, extra), &|frames, logs, extra| {
            kernel(mixture, frames, logs, extra);
        });
        check_scores(frames, &logs)?;
        Ok(logs.into())
    }

    fn mixture(&self) -> &Mixture {
        self.packed.get_or_init(|| Mixture::new(self.parameters()))
    }

    pub(crate) fn parameters(&self) -> Parameters<'_> {
        Parameters {
            weights: flat(&self.weights),
            means: flat(&self.means),
            variances: flat(&self.variances),
        }
    }
}

impl TryFrom<Unchecked> for Gmm {
    type Error = crate::Error;

    fn try_from(parts: Unchecked) -> Result<Self> {
        Self::new(parts.weights, parts.means, parts.variances)
    }
}

impl PartialEq for Gmm {
    fn eq(&self, other: &Self) -> bool {
        self.weights == other.weights
            && self.means == other.means
            && self.variances == other.variances
    }
}

impl std::fmt::Debug for Gmm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Gmm")
            .field("weights", &self.weights)
            .field("means", &self.means)
            .field("variances", &self.variances)
            .finish()
    }
}
