//! Tells who is speaking, even in noise, with no runtime and no download.
//!
//! ```
//! # #[cfg(all(feature = "files", feature = "pretrained"))] {
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
//! use sonoid::{Audio, Decision, Gallery};
//!
//! let mut gallery = Gallery::pretrained()?;
//! gallery.enroll("john", &Audio::open("enroll/john/1.flac")?)?;
//!
//! let result = gallery.identify(&Audio::open("test/john.flac")?)?;
//! assert_eq!(result.decision().speaker(), Some("john"));
//!
//! let result = gallery.identify(&Audio::open("test/stranger.flac")?)?;
//! assert_eq!(result.decision(), Decision::Unknown);
//! # }
//! # Ok::<(), sonoid::Error>(())
//! ```
//!
//! Start at [`Gallery`], which enrols, identifies, verifies, compares, listens, finds who spoke
//! when, and saves. A [`Voiceprint`] can be kept apart from it. Give each speaker 15 to 30 s of
//! speech, and each question 3 s or more.
//!
//! # Layers
//!
//! Each can be used without the one above it.
//!
//! | Layer | What it knows | Where |
//! |---|---|---|
//! | gallery | names, decisions, files | [`Gallery`] |
//! | recognisers | voiced [`Piece`]s, voiceprints and scores | [`robust`] (the default), [`papers`], or your own [`Recognizer`] |
//! | stages | arrays | [`audio`], [`dsp`], [`vad`], [`diarize`], [`gmm`], [`adapt`] and [`scoring`], each a crate of its own |
//!
//! # Conventions
//!
//! - [`Audio`] may have any rate, level and number of channels. It is mixed down and resampled in
//!   pieces, so an hour takes no more memory than a minute.
//! - Scores of an [open-set](Gallery::is_open_set) gallery are natural-log likelihood ratios. You
//!   choose a [false-accept rate](IdentifyOptions::false_accept), and the threshold follows.
//! - Arrays are [`ndarray`] arrays of `f32`, frames by dimensions. Rates are fractions from 0 to 1.
//! - On one instruction set, the same input gives the same bytes on any number of threads.
//! - A result that deserves doubt says why in its [`Warning`]s.
//! - Results are [`Serialize`](serde::Serialize), with the keys that the command prints.
//! - Nothing prints or panics, but for Symphonia on a few damaged files. That panic is caught and
//!   becomes an error; [`audio`] says when it happens.
//! - Long work takes a [`Progress`], which can cancel it.
//!
//! # Limits
//!
//! Large neural models do far better when the day and the device change, and on uncontrolled
//! audio; the feature `onnx` takes one. Replayed and cloned voices are not detected, so never authenticate by voice
//! alone.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `pretrained` | yes | [`Gallery::pretrained`] and its model, which is under 8 MB and licensed CC BY 4.0 |
//! | `files` | yes | audio files, folders and gallery files |
//! | `threads` | yes | work on all cores, in the current `rayon` pool |
//! | `onnx` | no | `Gallery::from_network` and `train_network`, for a neural model that you bring; it needs Rust 1.94 |
//! | `linalg` | no | `Scatter`, which fits a [`Transform`] and needs a LAPACK |
//!
//! Without `files` and `threads` it builds for `wasm32-unknown-unknown`.

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod builtin;
pub mod evaluation;
mod gallery;
mod recipe;
#[cfg(feature = "linalg")]
mod scatter;
mod timeline;
mod transcript;
mod warning;

pub use builtin::Builtin;
pub use gallery::{
    CalibrationReport, Candidate, Decision, Gallery, HeldOutRates, Identification, IdentifyOptions,
    Listener, Speaker, Verification, Voiceprint,
};
pub use ndarray;
pub use recipe::Recipe;
#[cfg(feature = "linalg")]
pub use scatter::Scatter;
#[doc(no_inline)]
pub use sonoid_audio::Audio;
#[doc(inline)]
pub use sonoid_core::{
    ArchiveKind, Augmentation, Comparison, Corpus, Element, Error, Fingerprint, GalleryFault, Loss,
    Missing, Persistent, Piece, Pieces, Progress, Recognizer, Record, Result, Segmenter, Step,
    TrainingReport, Transform,
};
#[cfg(feature = "onnx")]
pub use sonoid_onnx as onnx;
#[doc(no_inline)]
pub use sonoid_papers::{ScoreRule, Tally};
pub use timeline::{Reference, Timeline, TimelineOptions, Turn};
pub use transcript::Transcript;
pub use warning::Warning;
pub use {
    sonoid_adapt as adapt, sonoid_audio as audio, sonoid_diarize as diarize, sonoid_dsp as dsp,
    sonoid_gmm as gmm, sonoid_papers as papers, sonoid_robust as robust, sonoid_scoring as scoring,
    sonoid_vad as vad,
};
