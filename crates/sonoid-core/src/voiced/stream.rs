//! Pieces of audio that is pushed as it arrives.

use super::{
    Piece,
    cutter::Cutter,
    framer::Framer,
    samples::{BLOCK, Conditioner},
};
use crate::Result;

/// Cuts live audio into the pieces that [`Segmenter::read`](crate::Segmenter::read) would give,
/// however it is divided among calls. To see the pieces so far, finish a clone.
#[derive(Clone, Debug)]
pub struct PieceStream {
    pub(super) conditioner: Conditioner,
    pub(super) pipeline: Pipeline,
}

impl PieceStream {
    /// Takes the next mono samples, and returns the pieces that they complete.
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range. The stream can go on with the next push.
    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<Piece>> {
        let (mut pieces, mut conditioned) = (Vec::new(), Vec::new());
        for block in samples.chunks(BLOCK) {
            conditioned.clear();
            self.conditioner.push(block, &mut conditioned)?;
            pieces.extend(self.pipeline.push(&conditioned)?);
        }
        Ok(pieces)
    }

    /// Ends the stream, and returns its last pieces.
    ///
    /// # Errors
    ///
    /// If the last samples are too loud to be analysed.
    pub fn finish(self) -> Result<Vec<Piece>> {
        let mut rest = Vec::new();
        self.conditioner.finish(&mut rest);
        self.pipeline.finish(&rest)
    }
}

/// From the conditioned samples of one recording to its pieces.
#[derive(Clone, Debug)]
pub(super) struct Pipeline {
    pub(super) framer: Framer,
    pub(super) cutter: Cutter,
}

impl Pipeline {
    /// The pieces that the samples complete.
    pub(super) fn push(&mut self, samples: &[f32]) -> Result<Vec<Piece>> {
        let frames = self.framer.push(samples)?;
        self.cutter.push(&frames, 0..frames.len())
    }

    /// Takes the recording's last samples, and returns all pieces that are left.
    pub(super) fn finish(mut self, samples: &[f32]) -> Result<Vec<Piece>> {
        let mut pieces = self.push(samples)?;
        let frames = self.framer.finish()?;
        pieces.extend(self.cutter.push(&frames, 0..frames.len())?);
        pieces.extend(self.cutter.finish()?);
        Ok(pieces)
    }
}
