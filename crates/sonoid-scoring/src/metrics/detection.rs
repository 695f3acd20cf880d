use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use super::probit;
use crate::error::{Error, check_range};

/// The two error rates when every score above a threshold is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DetPoint {
    /// The highest score that is rejected; infinitely low at the point that accepts all.
    pub threshold: f64,
    /// The share of non-target trials accepted.
    pub false_accept: f64,
    /// The share of target trials rejected.
    pub miss: f64,
}

/// What errors cost in an application, for [`DetCurve::min_detection_cost`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DetectionCost {
    /// The share of trials that are targets, strictly between 0 and 1. Default 0.01.
    pub target_prior: f64,
    /// The cost of rejecting a target, above 0. Default 1.
    pub miss: f64,
    /// The cost of accepting a non-target, above 0. Default 1.
    pub false_accept: f64,
}

impl Default for DetectionCost {
    fn default() -> Self {
        Self {
            target_prior: 0.01,
            miss: 1.0,
            false_accept: 1.0,
        }
    }
}

/// The detection error trade-off: misses against false accepts, over every threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct DetCurve {
    points: Vec<DetPoint>,
}

impl DetCurve {
    /// Builds the curve from the scores of both kinds of trial, in any order.
    ///
    /// A trial that could not be scored may be given as negative infinity.
    ///
    /// # Errors
    ///
    /// If either kind has no trial, or a score is NaN.
    pub fn new<S: Copy + Into<f64>>(targets: &[S], non_targets: &[S]) -> Result<Self, Error> {
        check_trials(targets, non_targets)?;
        let mut trials: Vec<(f64, bool)> = targets.iter().map(|&s| (s.into(), true)).collect();
        trials.extend(non_targets.iter().map(|&s| (s.into(), false)));
        trials.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let point = |threshold, missed: usize, accepted: usize| DetPoint {
            threshold,
            false_accept: accepted as f64 / non_targets.len() as f64,
            miss: missed as f64 / targets.len() as f64,
        };
        let (mut missed, mut accepted) = (0, non_targets.len());
        let mut points = vec![point(f64::NEG_INFINITY, missed, accepted)];
        // No threshold separates equal scores.
        for tied in trials.chunk_by(|a, b| a.0 == b.0) {
            let tied_targets = tied.iter().filter(|trial| trial.1).count();
            missed += tied_targets;
            accepted -= tied.len() - tied_targets;
            points.push(point(tied[0].0, missed, accepted));
        }
        Ok(Self { points })
    }

    /// A point for each distinct score, from accepting all trials to accepting none.
    pub fn points(&self) -> &[DetPoint] {
        &self.points
    }

    /// At most `limit` of the points, evenly spread along the curve as it is drawn on [`probit`]
    /// axes. Points with a rate of 0 or 1 lie outside any such plot and are left out.
    pub fn plot_points(&self, limit: usize) -> Vec<DetPoint> {
        // Both terms rise along the curve, so their sum measures the distance along it.
        let place = |point: &DetPoint| probit(point.miss) - probit(point.false_accept);
        let first = (self.points).partition_point(|p| p.miss == 0.0 || p.false_accept == 1.0);
        let rest = &self.points[first..];
        let inside = &rest[..rest.partition_point(|p| p.miss < 1.0 && p.false_accept > 0.0)];
        if inside.len() <= limit {
            return inside.to_vec();
        }
        let last = inside.len() - 1;
        let (start, end) = (place(&inside[0]), place(&inside[last]));
        let step = (end - start) / limit.saturating_sub(1).max(1) as f64;
        let nearest = |i| inside[..last].partition_point(|p| place(p) < start + step * i as f64);
        let mut points: Vec<_> = (0..limit).map(|i| inside[nearest(i)]).collect();
        points.dedup();
        points
    }

    /// The rate at which misses equal false accepts, on the straight line between the two points
    /// around it.
    pub fn equal_error_rate(&self) -> f64 {
        // The first point has fewer misses than false accepts, and the last has more.
        let crossing = self.points.partition_point(|p| p.miss < p.false_accept);
        let (a, b) = (self.points[crossing - 1], self.points[crossing]);
        let (before, after) = (a.false_accept - a.miss, b.miss - b.false_accept);
        a.miss + (b.miss - a.miss) * before / (before + after)
    }

    /// minDCF: the expected cost at the best threshold, as a share of the cost of the better of
    /// accepting all and rejecting all. So 0 is perfect and 1 is useless.
    ///
    /// # Errors
    ///
    /// If the prior or a cost is outside its range.
    pub fn min_detection_cost(&self, cost: DetectionCost) -> Result<f64, Error> {
        let prior = cost.target_prior;
        let holds = prior > 0.0 && prior < 1.0;
        check_range(holds, "target_prior", prior, "above 0 and below 1")?;
        let weigh = |name, cost: f64, prior: f64| {
            let weight = cost * prior;
            let holds = weight > 0.0 && weight.is_finite();
            check_range(holds, name, cost, "finite and above 0").map(|()| weight)
        };
        let miss = weigh("the cost of a miss", cost.miss, prior)?;
        let accept = weigh("the cost of a false accept", cost.false_accept, 1.0 - prior)?;
        let costs = (self.points.iter()).map(|p| miss * p.miss + accept * p.false_accept);
        Ok(costs.fold(f64::INFINITY, f64::min) / miss.min(accept))
    }
}

/// Cllr, in bits: the cost of taking scores as natural log-likelihood ratios.
///
/// It is the mean of log₂(1 + e<sup>−*s*</sup>) over targets and of log₂(1 + e<sup>*s*</sup>) over
/// non-targets, with the two kinds weighted equally. Always answering 0 costs 1 bit; more than
/// that means that the scores mislead.
///
/// # Errors
///
/// If either kind has no trial, or a score is NaN.
pub fn cllr<S: Copy + Into<f64>>(targets: &[S], non_targets: &[S]) -> Result<f64, Error> {
    check_trials(targets, non_targets)?;
    let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
    let mean_loss = |scores: &[S], sign: f64| {
        let losses = scores.iter().map(|&score| softplus(sign * score.into()));
        losses.sum::<f64>() / scores.len() as f64
    };
    Ok((mean_loss(targets, -1.0) + mean_loss(non_targets, 1.0)) / (2.0 * LN_2))
}

fn check_trials<S: Copy + Into<f64>>(targets: &[S], non_targets: &[S]) -> Result<(), Error> {
    let kinds = [
        (targets, "target trials"),
        (non_targets, "non-target trials"),
    ];
    for (scores, kind) in kinds {
        if scores.is_empty() {
            return Err(Error::Empty(kind));
        }
        if scores.iter().any(|&score| score.into().is_nan()) {
            return Err(Error::NotFinite);
        }
    }
    Ok(())
}
