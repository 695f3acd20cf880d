//! The signal-to-noise ratio (SNR) of several pieces together.

use serde::{Deserialize, Serialize};

use crate::Piece;

/// A mean over speech. Its sums are integers, so that the order of the pieces cannot change it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MeanSnr {
    milliseconds: i64,
    db_milliseconds: i64,
}

impl MeanSnr {
    pub(super) fn add(&mut self, piece: &Piece) {
        let milliseconds = 1e3 * piece.speech_seconds();
        let add = |sum: &mut i64, part: f32| *sum = sum.saturating_add(part.round() as i64);
        add(&mut self.milliseconds, milliseconds);
        add(&mut self.db_milliseconds, milliseconds * piece.snr_db());
    }

    /// `None` before any speech.
    pub(super) fn db(self) -> Option<f32> {
        (self.milliseconds > 0).then(|| self.db_milliseconds as f32 / self.milliseconds as f32)
    }
}
