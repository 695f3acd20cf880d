use ndarray::ArrayView2;
use serde::Serialize;

use super::Rate;
use crate::error::{Error, check_axis, check_range};

/// The share of clips whose own speaker does not have the highest score.
///
/// `scores` is `[clips, speakers]`, and `truth` gives each clip's column. A tie for first place is
/// an error. So is a clip that could not be scored, which is given as a row of negative infinity.
///
/// # Errors
///
/// If there are no clips, `truth` does not name a column for each, or a score is NaN.
pub fn identification_error<S: Copy + Into<f64>>(
    scores: ArrayView2<'_, S>,
    truth: &[usize],
) -> Result<Rate, Error> {
    check_axis("true speakers", truth.len(), scores.nrows())?;
    let mut errors = 0;
    for (row, &speaker) in scores.outer_iter().zip(truth) {
        let (known, allowed) = (speaker < row.len(), "below the number of speakers");
        check_range(known, "a true speaker's column", speaker as f64, allowed)?;
        let all = || row.iter().map(|&score| score.into());
        if all().any(f64::is_nan) {
            return Err(Error::NotFinite);
        }
        let own: f64 = row[speaker].into();
        let beaten = all().filter(|&score| score >= own).count() > 1;
        errors += usize::from(beaten || own == f64::NEG_INFINITY);
    }
    Rate::new(errors, truth.len())
}

/// What became of clips when the recogniser could also answer "unknown".
///
/// The first three rates are shares of the enrolled speakers' clips, and add up to 1. A rate is
/// `None` if there were no clips of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OpenSetRates {
    /// Enrolled speakers' clips that got the right name.
    pub named_rightly: Option<Rate>,
    /// Enrolled speakers' clips that got another speaker's name.
    pub named_wrongly: Option<Rate>,
    /// Enrolled speakers' clips that got no name.
    pub missed: Option<Rate>,
    /// Strangers' clips that got a name.
    pub strangers_named: Option<Rate>,
}

impl OpenSetRates {
    /// Counts `(truth, answer)` pairs. The truth is `None` for a stranger, and the answer is
    /// `None` where no name was given.
    pub fn new<T: PartialEq>(clips: impl IntoIterator<Item = (Option<T>, Option<T>)>) -> Self {
        let [mut right, mut wrong, mut missed, mut named, mut refused] = [0; 5];
        for clip in clips {
            match clip {
                (Some(truth), Some(answer)) if truth == answer => right += 1,
                (Some(_), Some(_)) => wrong += 1,
                (Some(_), None) => missed += 1,
                (None, Some(_)) => named += 1,
                (None, None) => refused += 1,
            }
        }
        let of_enrolled = |count| Rate::new(count, right + wrong + missed).ok();
        Self {
            named_rightly: of_enrolled(right),
            named_wrongly: of_enrolled(wrong),
            missed: of_enrolled(missed),
            strangers_named: Rate::new(named, named + refused).ok(),
        }
    }
}
