//! What can go wrong.

/// Why a model could not be adapted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// The value that was given.
        value: f64,
        /// The values that are accepted.
        allowed: &'static str,
    },
    /// Statistics or vectors do not have the model's shape.
    #[error("an array's shape is {found:?}, but must be {expected:?}")]
    Shape {
        /// The rows and columns that were given.
        found: (usize, usize),
        /// Those that the model needs.
        expected: (usize, usize),
    },
    /// LAPACK could not solve an eigenproblem.
    #[error("an eigenproblem has no solution")]
    Eigen(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The statistics are of too low an order, or give a model that is not valid.
    #[error(transparent)]
    Gmm(#[from] sonoid_gmm::Error),
}

impl Error {
    pub(crate) fn check_shape(found: (usize, usize), expected: (usize, usize)) -> Result<(), Self> {
        if found == expected {
            return Ok(());
        }
        Err(Self::Shape { found, expected })
    }
}

pub(crate) fn check(
    holds: bool,
    name: &'static str,
    value: f64,
    allowed: &'static str,
) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::OutOfRange {
        name,
        value,
        allowed,
    })
}
