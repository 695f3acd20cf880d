//! Sonoid's default recogniser: GMM-UBM mean supervectors of several subbands, with NAP, Z-norm
//! and T-norm, scored by a dot product.
//!
//! Most programs reach it through `sonoid::Gallery::pretrained` and need nothing from here. Use
//! [`RobustRecipe`] to train a background model with other settings.
//!
//! # Method
//!
//! The input is voiced pieces of 3 s, as mel energies. Each *band* takes its own features from
//! them: a range of filters, an [enhancement](sonoid_dsp::Enhancement), log or root
//! compression, and cepstra with deltas. Then, for each band:
//!
//! 1. **Baum-Welch statistics.** A diagonal [UBM](sonoid_adapt::Ubm) gives each component *c* a
//!    count n꜀ and a centred, whitened first-order sum f꜀. Part of the channel's cepstral bias is
//!    removed from them.
//! 2. **Probe.** A test piece becomes the supervector f꜀/√n꜀, length-normalised. A
//!    recording's probe p is the mean of its pieces', weighted by their speech and its SNR.
//! 3. **Multi-condition enrolment.** The statistics of each piece and of noisy copies of it are
//!    pooled, and relevance MAP gives the supervector g = w꜀^¼ f꜀/(n꜀ + r), with w the UBM's weights.
//! 4. **NAP.** A soft [nuisance attribute projection](sonoid_adapt::Nap) is applied to g alone, so
//!    a test never touches the subspace.
//! 5. **Z-norm.** The band's score is g·p, normalised by the scores of background probes against g.
//!
//! The scores of the bands that both sides have are fused with fixed weights, and the sum is
//! **T-normed** by the scores of background speakers' voiceprints against p. Both cohorts are kept
//! as [principal axes](sonoid_scoring::CohortScores). No enrolled speaker has a part in another's
//! score.
//!
//! Enrolment also leaves out a few seconds at a time and scores them against the rest, which gives
//! the [self score](sonoid_core::Recognizer::self_score). An embedding is the whitened
//! [PCA](sonoid_adapt::Projection) of each band's p, side by side.

#![forbid(unsafe_code)]

mod band;
mod embedding;
mod enrollment;
mod features;
mod fusion;
mod model;
mod preset;
mod probe;
mod recipe;
mod recognizer;
mod self_score;
mod storage;
mod training;
mod voiceprint;

pub use fusion::RobustRoster;
pub use probe::RobustProbe;
pub use recipe::{BandRecipe, RobustRecipe};
pub use recognizer::{Robust, features};
pub use voiceprint::RobustVoiceprint;
