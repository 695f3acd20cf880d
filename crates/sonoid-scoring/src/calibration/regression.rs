//! Logistic regression of the calibration's weights, by damped Gauss-Newton steps.

use nalgebra::{DMatrix, DVector};

use super::{Calibration, TERMS, Trial, allowance::PRIOR};
use crate::{Error, error::check_range};

const WEIGHTS: usize = 2 * TERMS;
/// Weighting targets as rare fits the map best where thresholds lie.
const TARGET_PRIOR: f64 = 0.02;
/// The pull of each weight towards zero, in target trials' worth. It keeps a small or perfectly
/// separable set of trials from giving certainty.
const RIDGE: f64 = 1.0;
const MAX_STEPS: usize = 50;

/// A trial whose score is in deviations from the mean of the non-targets.
struct Point {
    score: f64,
    terms: [f64; TERMS],
    is_target: bool,
}

struct Problem {
    points: Vec<Point>,
    non_target_weight: f64,
}

pub(super) fn fit(trials: &[Trial]) -> Result<Calibration, Error> {
    if !trials.iter().all(|trial| trial.score.is_finite()) {
        return Err(Error::NotFinite);
    }
    let scores = |is_target| {
        let class = trials.iter().filter(|trial| trial.is_target == is_target);
        ndarray::Array1::from_iter(class.map(|trial| f64::from(trial.score)))
    };
    let (targets, others) = (scores(true), scores(false));
    let target_mean = targets.mean().ok_or(Error::Empty("target trials"))?;
    let centre = others.mean().ok_or(Error::Empty("non-target trials"))?;
    let gap = target_mean - centre;
    let name = "the targets' mean score less the non-targets'";
    check_range(gap > 0.0, name, gap, "positive")?;
    let spread = others.std(0.0).max(gap / 100.0);

    let point = |trial: &Trial| Point {
        score: (f64::from(trial.score) - centre) / spread,
        terms: trial.conditions.terms(),
        is_target: trial.is_target,
    };
    let problem = Problem {
        points: trials.iter().map(point).collect(),
        non_target_weight: targets.len() as f64 / others.len() as f64 * (1.0 / TARGET_PRIOR - 1.0),
    };
    let mut calibration = calibration(&problem.solve(gap / spread / 2.0));
    calibration.log_slope[0] -= spread.ln();
    calibration.even_score = calibration.even_score.map(|weight| weight * spread);
    calibration.even_score[0] += centre;
    (
        calibration.non_target_mean,
        calibration.non_target_deviation,
    ) = (centre, spread);
    Ok(calibration)
}

fn calibration(weights: &DVector<f64>) -> Calibration {
    Calibration {
        log_slope: std::array::from_fn(|term| weights[term]),
        even_score: std::array::from_fn(|term| weights[TERMS + term]),
        allowance: PRIOR,
        non_target_mean: 0.0,
        non_target_deviation: 1.0,
    }
}

impl Problem {
    fn solve(&self, midway: f64) -> DVector<f64> {
        let mut weights = DVector::zeros(WEIGHTS);
        weights[TERMS] = midway;
        let (mut loss, mut step) = self.loss_and_step(&weights);
        for _ in 0..MAX_STEPS {
            let tried = &weights - &step;
            let (new_loss, new_step) = self.loss_and_step(&tried);
            let gain = loss - new_loss;
            if gain > 0.0 {
                (weights, loss, step) = (tried, new_loss, new_step);
            } else {
                step /= 2.0;
            }
            if gain.abs() < 1e-6 * loss {
                break;
            }
        }
        weights
    }

    fn loss_and_step(&self, weights: &DVector<f64>) -> (f64, DVector<f64>) {
        let map = calibration(weights);
        let prior_log_odds = (TARGET_PRIOR / (1.0 - TARGET_PRIOR)).ln();
        // The constant of the even score is free: zero is no natural value for it.
        let ridge = DVector::from_fn(
            WEIGHTS,
            |index, _| if index == TERMS { 1e-9 } else { RIDGE },
        );
        let mut gradient = ridge.component_mul(weights);
        let mut loss = gradient.dot(weights) / 2.0;
        let mut curvature = DMatrix::from_diagonal(&ridge);
        let mut direction = DVector::zeros(WEIGHTS);
        for point in &self.points {
            let (slope, even) = map.line(&point.terms);
            let ratio = slope * (point.score - even);
            let (sign, weight) = if point.is_target {
                (-1.0, 1.0)
            } else {
                (1.0, self.non_target_weight)
            };
            let wrong_log_odds = sign * (ratio + prior_log_odds);
            // Most non-targets are so far from the boundary that they add nothing.
            if wrong_log_odds < -20.0 {
                continue;
            }
            let wrong = 1.0 / (1.0 + (-wrong_log_odds).exp());
            loss += weight * (wrong_log_odds - wrong.ln());
            for (index, term) in point.terms.iter().enumerate() {
                direction[index] = ratio * term;
                direction[TERMS + index] = -slope * term;
            }
            gradient.axpy(weight * sign * wrong, &direction, 1.0);
            curvature.syger(weight * wrong * (1.0 - wrong), &direction, &direction, 1.0);
        }
        let step = curvature.cholesky().map(|factor| factor.solve(&gradient));
        (loss, step.unwrap_or_else(|| DVector::zeros(WEIGHTS)))
    }
}
