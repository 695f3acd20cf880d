//! Speaker diarisation: tells the voices of a recording apart, with nobody enrolled.
//!
//! ```
//! use std::convert::Infallible;
//!
//! use sonoid_diarize::{Diarizer, Speech};
//!
//! # let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/conversation.ogg");
//! let (samples, _) = sonoid_audio::Audio::open(file)?.to_vec()?; // at 16 kHz
//! let mut diarizer = Diarizer::new(None);
//! let no_recognizer = |_: &[Vec<usize>]| Ok::<_, Infallible>(Vec::new());
//! diarizer.push(&Speech::find(&samples)?, no_recognizer)?;
//! let mut turns = diarizer.finish().concat();
//! turns.dedup();
//! assert_eq!(turns, [0, 1, 2, 0, 2, 1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Method
//!
//! 1. [`Speech`]: a time-delay network gives a d-vector for each 0.16 s of speech. It reads the shape
//!    of the spectrum, so the level is no cue. A microphone is one, as it should be within one
//!    recording, and so these vectors do not suit recognising somebody on another day.
//! 2. [`cluster()`]: each 2 s of a block starts as a cluster. The two closest by cosine are merged,
//!    and the Viterbi algorithm labels every segment afresh, until no two are close enough to be
//!    one voice. Small clusters may be further apart than large ones, and so may those of a
//!    recording in which each voice varies much. Audio that is played again counts once.
//! 3. [`Diarizer::push`] stops that early, and links the clusters with the [`Voices`] of the blocks
//!    before. Where the d-vectors leave a doubt, a recogniser's [`Embeddings`] weigh in.
//! 4. [`Diarizer::finish`] labels all blocks once more, by the voices of the whole recording.
//!
//! A segment has one voice, so overlapping speech gets one label. A block has at most 24 voices,
//! unless more are asked for.
//!
//! The network has 235,000 weights, and takes 5 million multiply-adds for a second of speech.
//! `train_dvectors.py` in the crate's source makes them, from the recordings in `CREDITS.md`. The
//! clustering's constants were chosen on joined conversations and meeting excerpts;
//! Sonoid's `docs/diarization.md` gives the accuracy.

#![forbid(unsafe_code)]

mod activity;
mod cluster;
mod diarizer;
mod embeddings;
mod network;
mod speech;
mod spread;
mod stretches;
mod voices;

pub use activity::{SPEECH_PROBABILITY, speech_flags};
pub use cluster::cluster;
pub use diarizer::{Diarizer, Embedder, count_distinct};
pub use embeddings::Embeddings;
pub use speech::{SEGMENT_SECONDS, Speech};
pub use voices::Voices;
