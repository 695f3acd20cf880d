//! What a speaker recogniser is built on.
//!
//! A [`Recognizer`] never meets a file, a sample rate other than its own, or a pause. Its
//! [`Segmenter`] turns any audio into voiced [`Piece`]s, and it turns those into voiceprints and
//! scores. `sonoid::Gallery` adds names, decisions and files.
//!
//! ```
//! use sonoid_core::{Audio, Segmenter};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
//! let segmenter = Segmenter::new(16_000, 3.0)?;
//! for piece in segmenter.read(&Audio::open("conversation.ogg")?)? {
//!     let piece = piece?;
//!     assert!((1.0..=4.0).contains(&piece.speech_seconds()));
//! }
//! # Ok::<(), sonoid_core::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | write a recogniser | [`Recognizer`], [`Segmenter`], [`Piece`] |
//! | store it | [`Persistent`], [`Record`], [`Fingerprint`]; [`Archive`] is the file around records |
//! | train it | [`Corpus`], [`Simulator`], [`Reservoir`], [`Progress`], [`parallel`] |
//! | refuse bad input | [`Error`], [`check_range`], [`check_count`] |
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `files` | yes | audio files, and folders of them |
//! | `threads` | yes | work on all cores, in the current `rayon` pool |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod archive;
mod corpus;
mod error;
mod fault;
mod fingerprint;
mod mixtures;
pub mod parallel;
mod progress;
mod recognizer;
mod record;
mod reservoir;
mod simulator;
mod transform;
mod voiced;

pub use archive::{Archive, ArchiveWriter, Source};
pub use corpus::{Corpus, TrainingReport};
pub use error::{Error, Loss, Missing, Result, check_count, check_range};
pub use fault::{ArchiveKind, GalleryFault};
pub use fingerprint::Fingerprint;
pub use progress::{Progress, Stage, Step};
pub use recognizer::{Comparison, Persistent, Recognizer};
pub use record::{Element, Record};
pub use reservoir::Reservoir;
pub use simulator::{Augmentation, Simulator};
#[doc(no_inline)]
pub use sonoid_audio::Audio;
pub use transform::Transform;
pub use voiced::{
    MIN_SPEECH_SECONDS, Piece, PieceStream, Pieces, SampleReader, Segmenter, VoiceActivity,
};
