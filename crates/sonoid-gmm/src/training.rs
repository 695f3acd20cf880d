//! The training loop.

use std::ops::ControlFlow;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::em::{Expectation, expectation, maximization};
use crate::error::{Result, check_count, check_enough, check_equal, check_non_negative};
use crate::{Error, Floors, FrameSource, Gmm, MAX_COUNT, Order, Statistics, kmeans, sample};

/// How to train a model: a k-means start, then EM.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    /// The number of Gaussians; 16 by default.
    pub components: usize,
    /// Decides the sample and the k-means++ seeding; 0 by default.
    pub seed: u64,
    /// The most frames that k-means sees, though never fewer than there are components. They are
    /// held in memory. By default 100,000.
    pub sample_frames: usize,
    /// The most Lloyd iterations; 10 by default.
    pub kmeans_iterations: usize,
    /// The most EM iterations; 20 by default. Reaching it is no error.
    pub max_iterations: usize,
    /// EM stops when an iteration changes the mean log density by less than this, so 0 runs every
    /// iteration. By default 0.001.
    pub tolerance: f64,
    /// Limits against collapse.
    pub floors: Floors,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            components: 16,
            seed: 0,
            sample_frames: 100_000,
            kmeans_iterations: 10,
            max_iterations: 20,
            tolerance: 1e-3,
            floors: Floors::default(),
        }
    }
}

/// How well a model fits, during training and at its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of training frames.
    pub frames: usize,
    /// The EM iterations that are done.
    pub iterations: usize,
    /// Whether the last one changed the likelihood by less than the tolerance.
    pub converged: bool,
    /// The mean natural log density of the training frames under the model as it now is.
    pub log_likelihood: f64,
    /// Components whose count is at most [`Floors::count`].
    pub dead_components: usize,
}

impl Training {
    /// Checks the settings, as every method that trains does first.
    ///
    /// # Errors
    ///
    /// If one is out of range.
    pub fn check(&self) -> Result<()> {
        check_count("components", self.components, MAX_COUNT)?;
        check_non_negative("tolerance", [&self.tolerance])?;
        self.floors.check()
    }

    /// Trains a model: [`start`](Self::start), then [`refine`](Self::refine) to the end.
    ///
    /// # Errors
    ///
    /// As for those two.
    pub fn train(&self, source: &(impl FrameSource + ?Sized)) -> Result<(Gmm, Report)> {
        self.refine(self.start(source)?, source, |_| ControlFlow::Continue(()))
    }

    /// The model of k-means clusters on a sample of the frames. It reads the source twice.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, there are fewer frames than components, or a part cannot be
    /// read, is not finite or has other dimensions than the first.
    pub fn start(&self, source: &(impl FrameSource + ?Sized)) -> Result<Gmm> {
        self.check()?;
        let sample = sample::draw(source, self.sample_frames, self.components, self.seed)?;
        let seeds = kmeans::seed(sample.view(), self.components, self.seed)?;
        let centres = kmeans::lloyd(sample.view(), seeds.view(), self.kmeans_iterations)?;
        let clusters = kmeans::assign(sample.view(), centres.view(), Order::Second);

        // An empty cluster is left as wide as all the frames.
        let spread = clusters
            .pooled()?
            .mapv(|(_, v)| (v as f32).max(self.floors.absolute_variance));
        let weights = Array1::from_elem(self.components, (self.components as f32).recip());
        let variances = Array2::zeros(centres.dim()) + spread;
        maximization(
            &Gmm::new(weights, centres, variances)?,
            &clusters,
            &self.floors,
        )
    }

    /// Runs EM from a given model, reading the source once more than there are iterations.
    ///
    /// `progress` sees the report of the start and of every iteration, and can cancel.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, `start` has another number of components, there are fewer
    /// frames than components, a [step](crate::em) fails, or `progress` breaks.
    pub fn refine(
        &self,
        start: Gmm,
        source: &(impl FrameSource + ?Sized),
        progress: impl FnMut(&Report) -> ControlFlow<()>,
    ) -> Result<(Gmm, Report)> {
        self.refine_with(start, |gmm| expectation(gmm, source), progress)
    }

    /// [`refine`](Self::refine) with an E step of your own, such as one that adds up the statistics
    /// of several machines.
    ///
    /// # Errors
    ///
    /// As [`refine`](Self::refine), or if `expectation` fails.
    pub fn refine_with<E: From<Error>>(
        &self,
        start: Gmm,
        mut expectation: impl FnMut(&Gmm) -> Result<Expectation, E>,
        mut progress: impl FnMut(&Report) -> ControlFlow<()>,
    ) -> Result<(Gmm, Report), E> {
        self.check()?;
        check_equal("components", start.components(), self.components)?;
        let (mut gmm, mut iterations, mut before) = (start, 0, f64::NEG_INFINITY);
        loop {
            let pass = expectation(&gmm)?;
            check_enough(pass.frames, self.components)?;
            let counts = pass.statistics.counts();
            let report = Report {
                frames: pass.frames,
                iterations,
                converged: (pass.log_likelihood - before).abs() < self.tolerance,
                log_likelihood: pass.log_likelihood,
                dead_components: counts.iter().filter(|&&n| self.floors.is_dead(n)).count(),
            };
            if progress(&report).is_break() {
                return Err(Error::Cancelled.into());
            }
            if report.converged || iterations == self.max_iterations {
                return Ok((gmm, report));
            }
            gmm = maximization(&gmm, &pass.statistics, &self.floors)?;
            (iterations, before) = (iterations + 1, pass.log_likelihood);
        }
    }

    /// Incremental EM: moves a model towards new frames, while the `earlier_frames` that it was
    /// trained on are represented by [its own statistics](Statistics::from_model).
    ///
    /// # Errors
    ///
    /// If a setting is out of range, `earlier_frames` is negative, or a [step](crate::em) fails.
    pub fn update(
        &self,
        earlier: &Gmm,
        earlier_frames: f64,
        source: &(impl FrameSource + ?Sized),
    ) -> Result<Gmm> {
        self.check()?;
        let prior = Statistics::from_model(earlier, earlier_frames)?;
        let (mut gmm, mut before) = (earlier.clone(), f64::NEG_INFINITY);
        for _ in 0..self.max_iterations {
            let mut pass = expectation(&gmm, source)?;
            if (pass.log_likelihood - before).abs() < self.tolerance {
                break;
            }
            before = pass.log_likelihood;
            pass.statistics.merge(&prior)?;
            gmm = maximization(&gmm, &pass.statistics, &self.floors)?;
        }
        Ok(gmm)
    }
}
