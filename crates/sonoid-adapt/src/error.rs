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
    /// Statistics do not have the model's shape.
    #[error("the statistics are {found:?} as (components, dimensions), but must be {expected:?}")]
    Shape {
        /// The components and dimensions of the statistics.
        found: (usize, usize),
        /// Those of the model.
        expected: (usize, usize),
    },
    /// The statistics are of too low an order, or give a model that is not valid.
    #[error(transparent)]
    Gmm(#[from] sonoid_gmm::Error),
}
