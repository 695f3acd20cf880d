//! Where a stretch of audio holds speech.

use std::{fmt, ops::Range};

use super::{Piece, cutter::Cutter, framer::nearest_frame, frames::Frames};
use crate::Result;

/// Samples in which the speech has been found, by [`Segmenter::detect`](crate::Segmenter::detect).
///
/// Any part of them can be cut into pieces without being analysed again, and the VAD has then heard
/// what surrounds that part.
#[derive(Clone)]
pub struct VoiceActivity {
    pub(super) frames: Frames,
    pub(super) cutter: Cutter,
}

impl VoiceActivity {
    /// Whether the sample with this index is speech. It is not, once the last frame has ended.
    pub fn is_speech(&self, sample: usize) -> bool {
        self.frames.is_speech.get(self.frame(sample)) == Some(&true)
    }

    /// The pieces of a range of the samples. What lies past their end is ignored.
    ///
    /// # Errors
    ///
    /// If the samples are too loud to be analysed.
    pub fn pieces(&self, samples: Range<usize>) -> Result<Vec<Piece>> {
        let (start, end) = (self.frame(samples.start), self.frame(samples.end));
        let mut cutter = self.cutter.clone();
        let mut pieces = cutter.push(&self.frames, start.min(end)..end)?;
        pieces.extend(cutter.finish()?);
        Ok(pieces)
    }

    fn frame(&self, sample: usize) -> usize {
        let mel = self.cutter.mel().settings();
        let sample = sample.min(self.frames.samples.len() + mel.frame_length);
        (nearest_frame(mel, sample as u64) as usize).min(self.frames.len())
    }
}

// Speech is personal data, so it stays out of logs.
impl fmt::Debug for VoiceActivity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("VoiceActivity")
            .finish_non_exhaustive()
    }
}
