//! Where a stretch of audio holds speech.

use std::{fmt, ops::Range};

use ndarray::ArrayView2;

use super::{
    Piece,
    cutter::Cutter,
    framer::{VadTrace, nearest_frame},
    frames::Frames,
};
use crate::Result;

/// Samples in which the speech has been found, by [`Segmenter::detect`](crate::Segmenter::detect).
///
/// Any part of them can be cut into pieces without being analysed again, and the VAD has then heard
/// what surrounds that part.
#[derive(Clone)]
pub struct VoiceActivity {
    pub(super) frames: Frames,
    pub(super) cutter: Cutter,
    pub(super) trace: VadTrace,
}

impl VoiceActivity {
    /// The energies of [`sonoid_vad::plan`], frames by filters.
    pub fn vad_energies(&self) -> ArrayView2<'_, f32> {
        let (energies, filters) = (&self.trace.energies, sonoid_vad::plan().filters());
        ArrayView2::from_shape((energies.len() / filters, filters), energies).expect("whole rows")
    }

    /// The probability of speech in each of those frames.
    pub fn probabilities(&self) -> &[f32] {
        &self.trace.probabilities
    }

    /// The pieces of some ranges of the samples, joined. What lies past their end is ignored.
    ///
    /// # Errors
    ///
    /// If the samples are too loud to be analysed.
    pub fn pieces(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> Result<Vec<Piece>> {
        let (mut cutter, mut pieces) = (self.cutter.clone(), Vec::new());
        for samples in ranges {
            let (start, end) = (self.frame(samples.start), self.frame(samples.end));
            pieces.extend(cutter.push(&self.frames, start.min(end)..end)?);
        }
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
