//! From flagged frames to pieces: long pauses go, and what is left is cut by its amount of speech.

use std::{ops::Range, sync::Arc};

use sonoid_dsp::{BandwidthDetector, MelPlan};

use super::{Piece, frames::Frames};
use crate::Result;

/// The part of a piece's speech that an ending needs to be a piece of its own.
const JOIN_SHARE: f32 = 1.0 / 3.0;

/// Cuts the frames of one recording into pieces, however they are divided among calls.
#[derive(Clone, Debug)]
pub(super) struct Cutter {
    mel: MelPlan,
    bandwidth: Arc<BandwidthDetector>,
    /// The frames of speech in a piece, and in the longest ending that joins the piece before.
    piece_frames: usize,
    join_frames: usize,
    /// The frames that are kept on each side of speech.
    margin: usize,
    held: Frames,
    /// How many of the held frames are speech, and how many follow the last of those.
    speech: usize,
    pause: usize,
}

impl Cutter {
    pub(super) fn new(mel: MelPlan, piece_seconds: f32, margin_seconds: f32) -> Self {
        let frames = |seconds: f32| (seconds / mel.hop_seconds()).round() as usize;
        Self {
            bandwidth: Arc::new(BandwidthDetector::new(&mel)),
            piece_frames: frames(piece_seconds).max(1),
            join_frames: frames(JOIN_SHARE * piece_seconds),
            margin: frames(margin_seconds),
            held: Frames::new(&mel),
            speech: 0,
            pause: 0,
            mel,
        }
    }

    pub(super) fn mel(&self) -> &MelPlan {
        &self.mel
    }

    /// Takes some of `frames`, and returns the pieces that they complete.
    pub(super) fn push(&mut self, frames: &Frames, range: Range<usize>) -> Result<Vec<Piece>> {
        let (mut pieces, mut start) = (Vec::new(), range.start);
        for run in frames.is_speech[range].chunk_by(bool::eq) {
            self.held.extend(frames, start..start + run.len());
            start += run.len();
            if run[0] {
                (self.speech, self.pause) = (self.speech + run.len(), 0);
            } else {
                self.pause += run.len();
                self.shorten_pause(self.margin);
            }
            while self.speech > self.piece_frames + self.join_frames {
                let piece = self.held.take(self.end_of_piece());
                self.speech -= self.piece_frames;
                pieces.extend(Piece::new(&piece, &self.mel, &self.bandwidth)?);
            }
        }
        Ok(pieces)
    }

    /// The last piece, if any speech is left.
    pub(super) fn finish(mut self) -> Result<Option<Piece>> {
        self.shorten_pause(0);
        Piece::new(&self.held, &self.mel, &self.bandwidth)
    }

    /// Leaves of the present pause the margin after any speech, and its `newest` frames.
    fn shorten_pause(&mut self, newest: usize) {
        let oldest = if self.speech > 0 { self.margin } else { 0 };
        if let Some(excess) = self.pause.checked_sub(oldest + newest) {
            let end = self.held.len() - newest;
            self.held.remove(end - excess..end);
            self.pause -= excess;
        }
    }

    /// Halfway from a piece's last frame of speech to the next one.
    fn end_of_piece(&self) -> usize {
        let spoken = (0..self.held.len()).filter(|&frame| self.held.is_speech[frame]);
        let around = spoken.skip(self.piece_frames - 1).take(2);
        around.sum::<usize>().div_ceil(2)
    }
}
