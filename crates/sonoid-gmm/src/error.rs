//! What can go wrong.

/// Why a model could not be built, trained or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting, parameter or statistic is outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    OutOfRange {
        /// What has the value.
        name: &'static str,
        /// The value that was given.
        value: f64,
        /// The values that are accepted.
        allowed: String,
    },
    /// Two things that must have one size do not.
    #[error("found {found} {what}, but expected {expected}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there must be.
        expected: usize,
    },
    /// There is too little to train on.
    #[error("found {found} frames, but at least {needed} are needed")]
    TooFewFrames {
        /// The frames that were given.
        found: usize,
        /// The fewest that would do.
        needed: usize,
    },
    /// A frame holds a NaN or an infinity.
    #[error("frame {frame} holds a value that is not finite")]
    NonFinite {
        /// The frame's row.
        frame: usize,
    },
    /// A frame's log density is below the range of `f32`.
    #[error("frame {frame} is too far from the model to have a finite log density")]
    TooFar {
        /// The frame's row.
        frame: usize,
    },
    /// Variances were asked of statistics of [`Order::First`](crate::Order::First).
    #[error("the statistics are of first order, but second order is needed")]
    NoSecondOrder,
    /// A part of a [`FrameSource`](crate::FrameSource) could not be read or used.
    #[error("part {part} of the frames: {cause}")]
    Part {
        /// The part's index.
        part: usize,
        /// The source's own error, or an [`Error`] about the part's frames.
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The progress callback stopped the training.
    #[error("training was cancelled")]
    Cancelled,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Checks each value against a rule, which `allowed` puts in words.
pub(crate) fn check_all<'a, T: Copy + Into<f64> + 'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a T>,
    (allowed, rule): (&str, impl Fn(T) -> bool),
) -> Result<()> {
    match values.into_iter().find(|&&value| !rule(value)) {
        None => Ok(()),
        Some(&value) => Err(Error::OutOfRange {
            name,
            value: value.into(),
            allowed: allowed.into(),
        }),
    }
}

pub(crate) fn check_non_negative<'a, T: Copy + Into<f64> + 'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a T>,
) -> Result<()> {
    let rule = |value: T| (0.0..f64::INFINITY).contains(&value.into());
    check_all(name, values, ("finite and at least 0", rule))
}

/// Checks that a count is from 1 to `most`.
pub(crate) fn check_count(name: &'static str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(Error::OutOfRange {
        name,
        value: count as f64,
        allowed: format!("from 1 to {most}"),
    })
}

/// Checks the components and dimensions of a model.
pub(crate) fn check_size((components, dimensions): (usize, usize)) -> Result<()> {
    check_count("the number of components", components, crate::MAX_COUNT)?;
    check_count("the number of dimensions", dimensions, crate::MAX_COUNT)
}

pub(crate) fn check_equal(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Shape {
        what,
        found,
        expected,
    })
}

/// Compares components and dimensions.
pub(crate) fn check_shape(found: (usize, usize), expected: (usize, usize)) -> Result<()> {
    check_equal("components", found.0, expected.0)?;
    check_equal("dimensions", found.1, expected.1)
}

pub(crate) fn check_enough(found: usize, needed: usize) -> Result<()> {
    if found < needed {
        return Err(Error::TooFewFrames { found, needed });
    }
    Ok(())
}

pub(crate) fn check_variances<'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a f32>,
) -> Result<()> {
    let rule = |value| (f32::MIN_POSITIVE..f32::INFINITY).contains(&value);
    check_all(name, values, ("finite and at least 1.2e-38", rule))
}
