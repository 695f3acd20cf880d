//! The best path through a table of scores when changing label has a cost.

use ndarray::ArrayView2;

use crate::error::{Error, check_finite, check_range};

/// One step of the Viterbi recurrence, before the step's own score is added: a path either stays
/// on its label or comes from the best label and pays.
#[inline]
pub(crate) fn stay_or_switch(own: f64, best: f64, switch_cost: f64) -> f64 {
    larger(own, best - switch_cost)
}

/// `f64::max` without its care for NaN, which makes it one vector instruction.
#[inline]
pub(crate) fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { b } else { a }
}

pub(crate) fn check_switch_cost(switch_cost: f64) -> Result<(), Error> {
    check_range(switch_cost >= 0.0, "switch_cost", switch_cost, "0 or more")
}

/// Labels each row of a `[steps, labels]` table so that the sum of the chosen scores, less
/// `switch_cost` for each change of label, is greatest (the Viterbi algorithm).
///
/// A cost of zero takes each row's best label, and an infinite cost gives all rows one label.
/// Ties go to staying, then to the lower label. Working memory grows with steps plus labels, not
/// with their product.
///
/// ```
/// use ndarray::array;
/// use sonoid_scoring::best_path;
///
/// let scores = array![[5.0, 0.0], [0.0, 1.0], [5.0, 0.0], [0.0, 5.0]];
/// assert_eq!(best_path(scores.view(), 0.0)?, [0, 1, 0, 1]);
/// assert_eq!(best_path(scores.view(), 2.0)?, [0, 0, 0, 1]);
/// # Ok::<(), sonoid_scoring::Error>(())
/// ```
///
/// # Errors
///
/// If a score is not finite, the cost is negative or NaN, or there are steps but no labels.
pub fn best_path(scores: ArrayView2<'_, f32>, switch_cost: f64) -> Result<Vec<usize>, Error> {
    check_switch_cost(switch_cost)?;
    best_path_with(scores, |_| switch_cost)
}

/// [`best_path`] with a cost that depends on the step at which the new label starts.
///
/// # Errors
///
/// As [`best_path`].
pub fn best_path_with(
    scores: ArrayView2<'_, f32>,
    switch_cost: impl Fn(usize) -> f64,
) -> Result<Vec<usize>, Error> {
    check_finite(&scores)?;
    let (steps, labels) = scores.dim();
    if steps == 0 {
        return Ok(Vec::new());
    }
    if labels == 0 {
        return Err(Error::Empty("labels"));
    }

    // A switch always leaves the best path of the step before. So a whole path is recovered from
    // each step's best label and the step at which that label's last run began.
    let mut totals = vec![0.0; labels];
    let mut run_starts = vec![0; labels];
    let mut best_runs = Vec::with_capacity(steps);
    let mut best = 0.0;
    for (step, row) in scores.outer_iter().enumerate() {
        let switch_cost = switch_cost(step);
        check_switch_cost(switch_cost)?;
        for ((total, start), &score) in totals.iter_mut().zip(&mut run_starts).zip(row) {
            let entered = stay_or_switch(*total, best, switch_cost);
            if entered > *total {
                *start = step;
            }
            *total = entered + f64::from(score);
        }
        let label = (1..labels).fold(0, |a, b| if totals[b] > totals[a] { b } else { a });
        best = totals[label];
        best_runs.push((label, run_starts[label]));
    }

    let mut path = vec![0; steps];
    let mut end = steps;
    while end > 0 {
        let (label, start) = best_runs[end - 1];
        path[start..end].fill(label);
        end = start;
    }
    Ok(path)
}
