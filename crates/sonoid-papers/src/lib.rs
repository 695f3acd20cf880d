//! The recognisers of the two papers that Sonoid grew from, with every number open to change.
//!
//! ```no_run
//! use sonoid_core::{Audio, Recognizer};
//! use sonoid_papers::{MultiSnr, MultiSnrRecipe, Probe};
//!
//! let mut recipe = MultiSnrRecipe::multi_snr_subband();
//! recipe.training.components = 32;
//! let recognizer = MultiSnr::new(&recipe)?;
//! let ada = recognizer.enroll(None, &[Audio::open("ada.flac")?])?;
//!
//! let mut probe = Probe::default();
//! for piece in recognizer.segmenter().read(&Audio::open("call.flac")?)? {
//!     recognizer.add_piece(&mut probe, &piece?)?;
//! }
//! let scores = recognizer.compare(&probe, &recognizer.roster(&[&ada])?)?;
//! # Ok::<(), sonoid_core::Error>(())
//! ```
//!
//! `sonoid::Gallery::new(recognizer)` does that for you, with names, decisions and files.
//!
//! - [`MultiSnr`] trains a Gaussian mixture for each speaker, frequency band and level of added
//!   noise. It follows K. Yoshida, K. Takagi and K. Ozeki, *A Multi-SNR Subband Model for Speaker
//!   Identification under Noisy Environments*.
//! - [`GmmUbm`] adapts each speaker from one background model. It follows R. Zheng, S. Zhang and
//!   B. Xu, *Text-Independent Speaker Identification Using GMM-UBM and Frame Level Likelihood
//!   Normalization*.
//!
//! Both are far less accurate than the default recogniser, above all in noise. Use them to study
//! the methods or to try ideas of your own.
//!
//! # Stages
//!
//! | From | To | By |
//! |---|---|---|
//! | a recording | pieces of about 30 s, without long pauses | a [`Segmenter`](sonoid_core::Segmenter) |
//! | a piece | features for each band | a [`FrontEnd`], by default [`Cepstral`] |
//! | features | a score for each band, frame, noise level and speaker | a [`Roster`] |
//! | frame scores | a score for each speaker | a [`ScoreRule`], such as a [`Rule`] |
//!
//! [`features`] and [`Roster::frame_scores`] give what lies between the stages.

#![forbid(unsafe_code)]

mod cepstral;
mod collect;
mod front_end;
mod gmm_ubm;
mod multi_snr;
mod probe;
mod recipes;
mod roster;
mod rules;
mod sample;
mod score_rule;

pub use cepstral::{Cepstral, CepstralBand, CepstralSettings};
pub use front_end::{FrontEnd, features};
pub use gmm_ubm::{GmmUbm, GmmUbmVoiceprint};
pub use multi_snr::{MultiSnr, MultiSnrVoiceprint};
pub use probe::Probe;
pub use recipes::{GmmUbmRecipe, MultiSnrRecipe};
pub use roster::Roster;
pub use rules::Rule;
pub use score_rule::{ScoreRule, Tally};
