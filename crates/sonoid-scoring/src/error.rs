use ndarray::{ArrayView, Dimension};

/// Why scores or settings were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument lies outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    OutOfRange {
        /// What was given.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The values that it may take.
        allowed: &'static str,
    },
    /// An array's axis has the wrong length.
    #[error("got {found} {axis}, but expected {expected}")]
    Shape {
        /// What the axis counts.
        axis: &'static str,
        /// The length that was given.
        found: usize,
        /// The length that was needed.
        expected: usize,
    },
    /// A score is NaN, or is infinite where it must be finite.
    #[error("a score is not a finite number")]
    NotFinite,
    /// There is nothing to measure.
    #[error("there are no {0}; at least one is needed")]
    Empty(&'static str),
}

/// The most values that an accumulator may hold, so that a wild count is refused, not allocated.
const MAX_STATE: usize = 1 << 27;

pub(crate) fn check_range(
    holds: bool,
    name: &'static str,
    value: f64,
    allowed: &'static str,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::OutOfRange {
        name,
        value,
        allowed,
    })
}

pub(crate) fn check_axis(axis: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Shape {
        axis,
        found,
        expected,
    })
}

pub(crate) fn check_finite<D: Dimension>(scores: &ArrayView<'_, f32, D>) -> Result<(), Error> {
    // No early exit, so that the loop is vectorised.
    let finite = scores.fold(true, |all, score| all & score.is_finite());
    finite.then_some(()).ok_or(Error::NotFinite)
}

/// The size of a table of `rows` by `speakers`, if it is one that may be allocated.
pub(crate) fn state_size(name: &'static str, rows: usize, speakers: usize) -> Result<usize, Error> {
    let size = rows.saturating_mul(speakers);
    check_range(size <= MAX_STATE, name, size as f64, "at most 134217728")?;
    Ok(size)
}
