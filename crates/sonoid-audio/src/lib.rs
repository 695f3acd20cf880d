//! Audio files to mono samples, in pieces, for speech processing.
//!
//! ```
//! use sonoid_audio::Audio;
//!
//! // Two seconds of stereo from a sound card. `Audio::open("call.mp3")?` is used in the same way.
//! let audio = Audio::interleaved(&[8192_i16; 2 * 32_000], 16_000, 2)?;
//!
//! let (all, sample_rate) = audio.to_vec()?;
//! assert_eq!((all.len(), all[0], sample_rate), (32_000, 0.25, 16_000));
//!
//! // In pieces, ten hours take the memory of one minute.
//! let mut samples = audio.channel(2).range(0.5..1.5).samples()?;
//! let mut count = 0;
//! while let Some(piece) = samples.next_piece()? {
//!     count += piece.len();
//! }
//! assert_eq!(count, 16_000);
//! # Ok::<(), sonoid_audio::Error>(())
//! ```
//!
//! # Conventions
//!
//! Samples are finite `f32` with full scale at ±1, at the recording's own rate. Nothing is
//! resampled, clipped or normalised. Channels are counted from 1 and times are in seconds.
//!
//! Several channels become one as `y = (±x₁ ± x₂ … ± xₙ) / n`. A channel takes the minus sign
//! when adding it to the sum of those before it would cancel more than half of their joint power,
//! so that a microphone wired the wrong way round does not silence the speech.
//!
//! # Formats
//!
//! The content tells the format, never the name: WAV (also RF64 and big-endian), FLAC, MP3,
//! Ogg Vorbis, Opus in Ogg or WebM, AAC and ALAC in M4A, AIFF, CAF and NIST SPHERE.
//! [Symphonia](https://docs.rs/symphonia) decodes most of them. A file that is cut off or damaged
//! gives the audio that is there, and [`Audio::warnings`] says so. Gaps in the timestamps become
//! silence, so that times are those that a player shows.
//!
//! # Panics
//!
//! This crate does not print or panic, and checks for the damage that makes Symphonia panic. Two
//! kinds show only in decoding: a damaged Vorbis setup header and, in builds with overflow checks,
//! numbers that overflow. The panic is caught and becomes [`Cause::Malformed`]. But the panic hook
//! still prints its message, and a program built with `panic = "abort"` ends.
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `decode` | on | Files, readers and folders. Without it only audio in memory remains. |
//! | `opus` | on | Opus, in pure Rust. Implies `decode`. |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod audio;
mod convert;
#[cfg(feature = "decode")]
mod decode;
mod downmix;
mod error;
#[cfg(feature = "decode")]
mod folders;
mod limits;
mod live;
mod samples;
mod source;
mod warning;

pub use audio::{Audio, Sample};
pub use error::{Cause, Error, Result};
#[cfg(feature = "decode")]
pub use folders::{audio_files, headerless_files, speaker_folders};
pub use limits::Limits;
pub use live::LiveDownmix;
pub use samples::Samples;
pub use warning::Warning;
