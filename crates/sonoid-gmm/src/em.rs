//! The two steps of expectation-maximisation, for loops of your own. [`Training`](crate::Training)
//! is the usual loop.

use ndarray::Zip;
use serde::{Deserialize, Serialize};

use crate::error::{
    Result, check_all, check_enough, check_non_negative, check_shape, check_variances,
};
use crate::source::map_parts;
use crate::{Error, FrameSource, Gmm, Order, Statistics};

/// Lower limits that keep a component from collapsing onto a few frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Floors {
    /// The smallest variance, as a share of the variance of all frames in that dimension. The
    /// default of 0.01 suits speech; lower it for clusters that are narrow and far apart.
    pub relative_variance: f32,
    /// The smallest variance in any case, as for a constant dimension. Positive; 10⁻¹⁰ by default.
    pub absolute_variance: f32,
    /// The smallest weight, before the weights are scaled to sum to 1. By default 10⁻⁸.
    pub weight: f32,
    /// A component with a count of at most this many frames is dead: it keeps its mean and
    /// variance. By default 0.01.
    pub count: f32,
}

impl Default for Floors {
    fn default() -> Self {
        Self {
            relative_variance: 0.01,
            absolute_variance: 1e-10,
            weight: 1e-8,
            count: 0.01,
        }
    }
}

impl Floors {
    pub(crate) fn check(&self) -> Result<()> {
        let share = ("from 0 to 1", |value: f32| (0.0..=1.0).contains(&value));
        check_all("floors.relative_variance", [&self.relative_variance], share)?;
        check_all("floors.weight", [&self.weight], share)?;
        check_variances("floors.absolute_variance", [&self.absolute_variance])?;
        check_non_negative("floors.count", [&self.count])
    }

    /// The floor in a dimension where all frames have this mean and variance.
    fn variance(&self, (mean, variance): (f64, f64)) -> f64 {
        // A spread below the spacing of f32 values is rounding, not data.
        let resolution = (mean * f64::from(f32::EPSILON)).powi(2);
        let relative = f64::from(self.relative_variance) * variance;
        relative.max(resolution).max(self.absolute_variance.into())
    }

    pub(crate) fn is_dead(&self, count: f64) -> bool {
        count <= self.count.into()
    }
}

/// What one pass over the frames finds.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    /// Statistics of second order.
    pub statistics: Statistics,
    /// The number of frames.
    pub frames: usize,
    /// The mean of their natural log densities.
    pub log_likelihood: f64,
}

/// The E step: reads the source once.
///
/// # Errors
///
/// If there are no frames, a part cannot be read, or [`Gmm::statistics`] refuses its frames.
pub fn expectation(gmm: &Gmm, source: &(impl FrameSource + ?Sized)) -> Result<Expectation> {
    let ((statistics, total), frames) = map_parts(
        source,
        Statistics::task_frames(gmm.means().dim(), 0),
        |_, frames| Ok((gmm.accumulate(frames, Order::Second)?, frames.nrows())),
        |(a, a_frames), (b, b_frames)| ((a.0.plus(&b.0), a.1 + b.1), a_frames + b_frames),
    )?;
    check_enough(frames, 1)?;
    Ok(Expectation {
        statistics,
        frames,
        log_likelihood: total / frames as f64,
    })
}

/// The M step: the model that best fits the statistics, within the floors. Dead components are
/// taken from `previous`.
///
/// # Errors
///
/// If a floor is out of range; if the statistics are empty, of first order or of another shape
/// than `previous`; or if a mean or variance is too large for `f32`.
pub fn maximization(previous: &Gmm, statistics: &Statistics, floors: &Floors) -> Result<Gmm> {
    floors.check()?;
    let (counts, first) = (statistics.counts(), statistics.first());
    let second = statistics.second().ok_or(Error::NoSecondOrder)?;
    check_shape(first.dim(), previous.means().dim())?;
    let frames = statistics.frames();
    check_enough(frames.ceil() as usize, 1)?;

    let weights = counts.mapv(|count| (count / frames).max(floors.weight.into()));
    let total = weights.sum();
    let lowest = statistics.pooled()?.mapv(|all| floors.variance(all));
    let (mut means, mut variances) = (previous.means().to_owned(), previous.variances().to_owned());
    for (component, &count) in counts.iter().enumerate() {
        if floors.is_dead(count) {
            continue;
        }
        Zip::from(means.row_mut(component))
            .and(variances.row_mut(component))
            .and(first.row(component))
            .and(second.row(component))
            .and(&lowest)
            .for_each(|mean, variance, first, second, &lowest| {
                let exact = first / count;
                *mean = exact as f32;
                *variance = (second / count - exact * exact).max(lowest) as f32;
            });
    }
    Gmm::new(
        weights.mapv(|weight| (weight / total) as f32),
        means,
        variances,
    )
}
