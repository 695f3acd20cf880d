//! Measures of how well a recogniser identifies, verifies, rejects and tells who spoke when.
//!
//! A *target* trial compares a clip with its own speaker, and a *non-target* trial with another.
//! Higher scores speak for the target. All rates are fractions from 0 to 1.
//!
//! ```
//! use sonoid_scoring::metrics::{DetCurve, Rate};
//!
//! let curve = DetCurve::new(&[0.5, 2.0, 3.0, 4.0], &[-2.0, -1.0, 0.0, 1.0])?;
//! assert_eq!(curve.equal_error_rate(), 0.25);
//!
//! let error = Rate::new(50, 500)?;
//! assert_eq!(error.to_string(), "10.0% (7.7 to 12.9)");
//! # Ok::<(), sonoid_scoring::Error>(())
//! ```

mod detection;
mod diarization;
mod identification;
mod probit;
mod rate;

pub use detection::{DetCurve, DetPoint, DetectionCost, cllr};
pub use diarization::{DerOptions, DiarizationError};
pub use identification::{OpenSetRates, identification_error};
pub use probit::probit;
pub use rate::Rate;
