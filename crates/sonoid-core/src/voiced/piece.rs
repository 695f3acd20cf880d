//! What a recogniser is handed.

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2};
use sonoid_dsp::Bandwidth;

use crate::Result;

/// The pieces of some recordings, read as they are asked for.
pub type Pieces<'a> = &'a mut dyn Iterator<Item = Result<Piece>>;

/// A few seconds of one recording that hold speech, without silence or long pauses.
#[derive(Clone)]
pub struct Piece {
    pub(super) recording: Option<Arc<str>>,
    pub(super) samples: Vec<f32>,
    pub(super) energies: Array2<f32>,
    pub(super) is_speech: Vec<bool>,
    pub(super) speech_seconds: f32,
    pub(super) snr_db: f32,
    pub(super) bandwidth: Bandwidth,
}

impl Piece {
    /// What messages call the recording that it is from.
    pub fn recording(&self) -> &str {
        self.recording.as_deref().unwrap_or("the stream")
    }

    /// Mono samples at the segmenter's rate, free of DC, at the recording's own level.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Linear mel energies, frames by filters, in row-major order. They are scaled to a mean of
    /// about 1, so they do not depend on the recording's level.
    pub fn energies(&self) -> ArrayView2<'_, f32> {
        self.energies.view()
    }

    /// For each frame of [`energies`](Self::energies), whether the VAD took it for speech.
    pub fn is_speech(&self) -> &[bool] {
        &self.is_speech
    }

    /// The time that the speech frames cover, which is above 0.
    pub fn speech_seconds(&self) -> f32 {
        self.speech_seconds
    }

    /// The estimated ratio of speech to noise.
    pub fn snr_db(&self) -> f32 {
        self.snr_db
    }

    /// The frequencies that carry the voice.
    pub fn bandwidth(&self) -> Bandwidth {
        self.bandwidth
    }
}

// Speech is personal data, so it stays out of logs.
impl fmt::Debug for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Piece")
            .field("recording", &self.recording())
            .field("speech_seconds", &self.speech_seconds)
            .finish_non_exhaustive()
    }
}
