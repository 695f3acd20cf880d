//! Score rules, calibration and metrics for speaker recognition: numbers in, numbers out.
//!
//! ```
//! use ndarray::array;
//! use sonoid_scoring::{LevelSelection, LevelSelector};
//!
//! // Log-likelihoods of two frames, under a clean and a noisy model of each of two speakers.
//! let scores = array![
//!     [[-1.0, -3.0], [-6.0, -4.0]],
//!     [[-7.0, -3.0], [-2.0, -4.0]],
//! ];
//!
//! // Held to one noise level for the whole clip, the second speaker fits better.
//! let mut whole = LevelSelector::new(LevelSelection::Whole, 2, 2)?;
//! whole.push(scores.view())?;
//! assert_eq!(whole.totals(), array![-8.0, -6.0]);
//!
//! // If the noise may have started between the frames, the first does.
//! let mut blocks = LevelSelector::new(LevelSelection::Blocks { frames: 1 }, 2, 2)?;
//! blocks.push(scores.view())?;
//! assert_eq!(blocks.totals(), array![-3.0, -6.0]);
//! # Ok::<(), sonoid_scoring::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | choose among models trained at several signal-to-noise ratios | [`LevelSelector`] |
//! | join the scores of frequency bands | [`recombine()`] |
//! | stop a few odd frames from deciding a clip | [`FrameNormalizer`] |
//! | label a sequence without flicker | [`best_path`] |
//! | make scores comparable between speakers and clips | [`CohortScores`] |
//! | turn scores into likelihood ratios and decisions | [`calibration`] |
//! | measure a recogniser | [`metrics`] |
//!
//! # Conventions
//!
//! Frame scores are natural log-likelihoods in `f32`, with frames on the first axis and speakers
//! on the last. Any memory layout is accepted; the standard one is read without a copy. Higher is
//! better. Totals are sums over frames, not means, and are kept in `f64` so that hours of frames
//! lose no precision.
//!
//! The accumulators take frames in blocks of any size, use constant memory, give their totals at
//! any time, and can be cloned to keep a snapshot.
//!
//! # References
//!
//! - K. Yoshida, K. Takagi and K. Ozeki, *A Multi-SNR Subband Model for Speaker Identification
//!   under Noisy Environments*: [`LevelSelection`] and [`recombine()`].
//! - R. Zheng, S. Zhang and B. Xu, *Text-Independent Speaker Identification Using GMM-UBM and
//!   Frame Level Likelihood Normalization*: [`FrameNormalization`].

#![forbid(unsafe_code)]

pub mod calibration;
mod cohort;
mod error;
mod frame_normalization;
mod levels;
pub mod metrics;
mod path;
mod recombine;

pub use cohort::CohortScores;
pub use error::Error;
pub use frame_normalization::{FrameNormalization, FrameNormalizer};
pub use levels::{LevelSelection, LevelSelector};
pub use path::{best_path, best_path_with};
pub use recombine::recombine;
