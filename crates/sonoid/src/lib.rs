//! Tells who is speaking, even in noise, with no runtime and no download.

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod builtin;
mod corpus;
mod error;
mod gallery;
mod input;
mod mixtures;
mod noise;
pub mod papers;
mod parallel;
mod progress;
mod recipe;
mod recognizer;
mod record;
pub mod robust;
mod rule;
mod transform;
#[cfg(feature = "linalg")]
mod transform_fit;

pub use builtin::Builtin;
pub use corpus::Corpus;
pub use error::{Error, GalleryFault, Result};
pub use gallery::{
    CalibrationReport, Candidate, Decision, Gallery, Identification, IdentifyOptions, Listener,
    Speaker, Verification,
};
pub use ndarray;
pub use progress::{Progress, Step};
pub use recipe::Recipe;
pub use recognizer::{Comparison, Evidence, Persistent, Recognizer, Scorer};
pub use record::{Element, Record};
pub use rule::{ScoreRule, Tally};
#[doc(no_inline)]
pub use sonoid_audio::Audio;
pub use transform::Transform;
#[cfg(feature = "linalg")]
pub use transform_fit::Scatter;
pub use {
    sonoid_adapt as adapt, sonoid_audio as audio, sonoid_dsp as dsp, sonoid_gmm as gmm,
    sonoid_scoring as scoring,
};
