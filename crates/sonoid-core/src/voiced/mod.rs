//! The one way from audio to voiced pieces: conditioning, voice activity detection (VAD) and
//! cutting.
//!
//! ```text
//! Segmenter::read      a recording  -> SampleReader -> Framer -> Cutter -> Piece
//! Segmenter::stream    live samples -> Conditioner  -> Framer -> Cutter -> Piece
//! Segmenter::detect    samples                      -> Framer -> VoiceActivity -> Cutter -> Piece
//! ```
//!
//! Speech is found on the stream and cut afterwards, so what comes before it moves no cut.

mod activity;
mod cutter;
mod framer;
mod frames;
mod hangover;
mod piece;
mod samples;
mod segmenter;
mod stream;

pub use activity::VoiceActivity;
pub use piece::{Piece, Pieces};
pub use samples::SampleReader;
pub use segmenter::{MIN_SPEECH_SECONDS, Segmenter};
pub use stream::PieceStream;
