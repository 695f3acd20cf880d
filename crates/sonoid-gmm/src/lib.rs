//! Fast diagonal Gaussian mixture models: k-means, EM and scoring of many models.
//!
//! ```
//! use ndarray::{Array2, array};
//! use sonoid_gmm::Training;
//!
//! // Two clouds of points, around (0, 0) and (5, 5).
//! let frames = Array2::from_shape_fn((200, 2), |(t, d)| {
//!     (t % 2 * 5) as f32 + ((t * (d + 2)) as f32).sin()
//! });
//! let training = Training { components: 2, ..Training::default() };
//! let (gmm, report) = training.train(&frames)?;
//! assert!(report.converged);
//!
//! let scores = gmm.log_densities(array![[5.0, 5.0], [2.5, 2.5]].view())?;
//! assert!(scores[0] > scores[1]);
//! # Ok::<(), sonoid_gmm::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | train a model | [`Training`], or the steps in [`kmeans`] and [`em`] |
//! | train on more than fits in memory | a [`FrameSource`] |
//! | score one model | [`Gmm`] |
//! | adapt a model, or add frames to it later | [`Statistics`] |
//! | score many unrelated models | [`Bank`] |
//! | score many speakers adapted from one model | [`AdaptedBank`] |
//!
//! # The model
//!
//! A frame x of D values has the density
//!
//! p(x) = Σₖ wₖ pₖ(x), where pₖ(x) = Π<sub>d</sub> exp(−(x<sub>d</sub> − μ<sub>kd</sub>)² /
//! 2σ²<sub>kd</sub>) / √(2πσ²<sub>kd</sub>) and Σₖ wₖ = 1,
//!
//! and component k has the posterior wₖ pₖ(x) / p(x). These are equations 8 to 10 and 1 of Zheng,
//! Zhang and Xu, "Text-independent speaker identification using GMM-UBM and frame level likelihood
//! normalization", whose section 2.1 describes top-C scoring. An EM iteration sums 1, x and x²
//! under the posteriors, and sets each component's weight, mean and variance to the share, mean and
//! variance of its sums.
//!
//! # Shapes
//!
//! Frames are `f32` matrices of frames by dimensions, in any layout. Logarithms are natural.
//! Components, dimensions and the models of a bank each number from 1 to [`MAX_COUNT`].
//!
//! # Numerical conventions
//!
//! - Scoring is in `f32` and in the log domain. Distances are squared after the mean is
//!   subtracted, so an offset in the data or a tiny variance does not cause cancellation.
//! - A frame that is not finite, or whose log density overflows, is an [`Error`], never a NaN.
//! - [`Statistics`] are `f64`. A few thousand frames at a time are summed in `f32` about the
//!   model's centre, but for components and frames so far from it that a variance would cancel.
//! - Statistics leave out posteriors below 3 · 10⁻⁵ of a frame's largest, or 4 · 10⁻⁶ for
//!   [`Order::Second`], so a frame loses at most that share for each component. Log densities
//!   leave out nothing.
//! - The same input and seed give the same bits on any number of threads. Instruction sets may
//!   round differently.
//! - A table of frames by components exists for 80 frames at a time, unless you ask for
//!   [`Gmm::posteriors`].
//!
//! # Features
//!
//! `threads` (default) spreads large jobs over rayon's current pool. Small jobs stay on the
//! calling thread.

#![forbid(unsafe_code)]

mod arrays;
mod bank;
pub mod em;
mod error;
mod gmm;
pub mod kmeans;
mod parallel;
mod sample;
mod source;
mod statistics;
mod training;

pub use bank::{AdaptedBank, AdaptedScores, Bank};
pub use em::Floors;
pub use error::Error;
pub use gmm::{Gmm, Selection};
pub use source::{FrameSource, SourceError};
pub use statistics::{Order, Statistics};
pub use training::{Report, Training};

/// The most components, dimensions, or models in a bank: 2²⁴.
pub const MAX_COUNT: usize = 1 << 24;
