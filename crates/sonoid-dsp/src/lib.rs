//! The front end of a speech system: mel energies and MFCCs, bandwidth and SNR estimates,
//! resampling, and noise for training.
//!
//! ```
//! use sonoid_dsp::{Mfcc, MfccSettings, append_deltas, resample, subtract_mean};
//!
//! let recording: Vec<f32> = (0..48_000).map(|n| (n as f32 * 0.05).sin()).collect();
//! let samples = resample(&recording, 48_000, 16_000)?;
//!
//! let mfcc = Mfcc::new(MfccSettings { cepstra: 13, ..MfccSettings::default() })?;
//! let mut cepstra = mfcc.cepstra(&samples)?;
//! subtract_mean(cepstra.view_mut());
//! let features = append_deltas(cepstra.view(), 13, 2)?;
//! assert_eq!(features.dim(), (97, 26));
//! # Ok::<(), sonoid_dsp::Error>(())
//! ```
//!
//! # Stages
//!
//! | From | To | By |
//! |---|---|---|
//! | samples | samples | [`DcBlocker`], [`Resampler`], [`augment`] |
//! | samples | mel energies | [`MelPlan`], or [`MelStream`] for pieces |
//! | a stretch of speech | its SNR and bandwidth | [`estimate_snr_db`], [`BandwidthDetector`] |
//! | mel energies | cepstra of any band | [`subtract_noise`] or an [`Enhancement`], then [`Cepstra`] or its steps: [`Compression`], [`Dct`], [`log_energy`] |
//! | cepstra | features | [`append_deltas`], [`loud_frames`], [`select_frames`], [`subtract_mean`] |
//!
//! The crate `sonoid-vad` finds the speech in mel energies.
//!
//! Plans are checked once, never change, and can be shared between threads. Streams give the same
//! output however their input is cut, and can be cloned to look at an unfinished end.
//!
//! # Conventions
//!
//! Samples are mono `f32` on any scale, usually ±1. Matrices are [`ndarray`] arrays of frames by
//! dimensions, in any layout. Energies are linear power.
//!
//! 1. Pre-emphasis, yₙ = xₙ − a xₙ₋₁ with x₋₁ = 0, runs over the signal, not over each frame.
//! 2. Frame t starts at sample t · hop, and a last, incomplete frame is left out. There is no
//!    dither, and no padding but in [`MelPlan::centered_energies`].
//! 3. The frame is multiplied by a symmetric [`Window`] and padded with zeros. Its power spectrum
//!    is |X|², with no scaling.
//! 4. Filters are triangles of height 1 on the scale m = 1127 ln(1 + f / 700), evenly spaced and
//!    straight in m, as in HTK and Kaldi.
//! 5. Cepstra are the [`Dct`] of the energies' natural logarithms (Davis and Mermelstein, 1980),
//!    with no liftering.
//!
//! [`MelSettings::kaldi`] gives Kaldi's filterbank.
//!
//! Results may differ in their last bits between instruction sets, but not with the number of
//! threads.
//!
//! # Features
//!
//! `threads` (default) shares clips of more than about 6,000 frames among rayon's threads.

#![forbid(unsafe_code)]

pub mod augment;
mod bandwidth;
mod cepstra;
mod compression;
mod dc;
mod dct;
mod enhance;
mod error;
mod features;
mod loudness;
mod matrix;
mod mel;
mod mfcc;
mod resample;
mod snr;

pub use bandwidth::{Bandwidth, BandwidthDetector};
pub use cepstra::{Cepstra, CepstraSettings, Columns};
pub use compression::{Compression, log_energy};
pub use dc::DcBlocker;
pub use dct::Dct;
pub use enhance::{Enhancement, subtract_noise};
pub use error::{Error, MAX_SAMPLE, SAMPLE_RATES};
pub use features::{append_deltas, deltas, loud_frames, select_frames, subtract_mean};
pub use loudness::Loudness;
pub use mel::{MelPlan, MelSettings, MelStream, Window};
pub use mfcc::{Mfcc, MfccSettings};
pub use resample::{Resampler, resample};
pub use snr::estimate_snr_db;
