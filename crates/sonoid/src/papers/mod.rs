//! The recognisers of the two papers that Sonoid grew from, with every number open to change.
//!
//! ```no_run
//! # #[cfg(feature = "files")] {
//! use sonoid::papers::{MultiSnr, MultiSnrRecipe, Rule};
//! use sonoid::{Audio, Gallery, IdentifyOptions};
//!
//! let mut recipe = MultiSnrRecipe::multi_snr_subband();
//! recipe.training.components = 32;
//! let mut gallery = Gallery::new(MultiSnr::new(&recipe)?);
//! gallery.enroll("ada", &Audio::open("ada.flac")?)?;
//!
//! let options = IdentifyOptions::default().rule(Rule::Blocks { frames: 20 });
//! let result = gallery.identify_with(&Audio::open("call.flac")?, &options)?;
//! # }
//! # Ok::<(), sonoid::Error>(())
//! ```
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
//! | a recording | stretches of about 30 s, without long pauses | the recogniser |
//! | a stretch | features for each band | a [`FrontEnd`], by default [`Cepstral`] |
//! | features | a score for each band, frame, noise level and speaker | a [`Roster`] |
//! | frame scores | a score for each speaker | a [`ScoreRule`](crate::ScoreRule), such as a [`Rule`] |
//!
//! [`features`] and [`Roster::frame_scores`] give what lies between the stages.

mod cepstral;
mod collect;
mod front_end;
mod gmm_ubm;
mod multi_snr;
mod recipes;
mod roster;
mod rules;
mod sample;
mod scorer;
mod speech;

pub use cepstral::{Cepstral, CepstralBand, CepstralSettings};
pub use front_end::{FrontEnd, features};
pub use gmm_ubm::{GmmUbm, GmmUbmVoiceprint};
pub use multi_snr::{MultiSnr, MultiSnrVoiceprint};
pub use recipes::{GmmUbmRecipe, MultiSnrRecipe};
pub use roster::Roster;
pub use rules::Rule;
