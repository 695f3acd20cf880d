//! Joining the scores of frequency bands.

use ndarray::{Array1, ArrayView2};

use crate::error::{Error, check_axis, check_range};

/// The weighted sum over bands of a `[bands, speakers]` table: equations 3 and 8 of Yoshida,
/// Takagi and Ozeki. The weights are used as given; the paper's are each 1 / bands.
///
/// # Errors
///
/// If there are no bands or not one weight for each, a weight is negative or not finite, or a result is
/// not finite.
pub fn recombine(scores: ArrayView2<'_, f64>, weights: &[f64]) -> Result<Array1<f64>, Error> {
    check_axis("band weights", weights.len(), scores.nrows())?;
    if weights.is_empty() {
        return Err(Error::Empty("bands"));
    }
    let mut totals = Array1::zeros(scores.ncols());
    for (band, &weight) in scores.outer_iter().zip(weights) {
        let usable = weight.is_finite() && weight >= 0.0;
        check_range(usable, "a band weight", weight, "finite and 0 or more")?;
        totals.scaled_add(weight, &band);
    }
    let finite = totals.iter().all(|total: &f64| total.is_finite());
    finite.then_some(totals).ok_or(Error::NotFinite)
}
