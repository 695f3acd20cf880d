//! The one way from audio to voiced pieces: conditioning, voice activity detection (VAD) and
//! cutting.
//!
//! ```text
//! Segmenter::read      a recording  -> SampleReader -> Cutter -> Piece
//! Segmenter::stream    live samples -> Conditioner  -> Cutter -> Piece
//! ```

mod cutter;
mod piece;
mod samples;
mod segmenter;
mod stream;

pub use piece::{Piece, Pieces};
pub use samples::SampleReader;
pub use segmenter::{MIN_SPEECH_SECONDS, Segmenter};
pub use stream::PieceStream;
