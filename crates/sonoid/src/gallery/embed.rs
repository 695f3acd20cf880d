//! Speaker embeddings.

use ndarray::aview1;
use sonoid_core::{MIN_SPEECH_SECONDS, check_range};

use super::Gallery;
use crate::{Audio, Error, Recognizer, Result};

impl<R: Recognizer> Gallery<R> {
    /// The speaker embedding of a recording of one person: a vector of unit length, for cosines,
    /// clustering and vector databases. Nobody need be enrolled.
    ///
    /// Only embeddings of [one model](Self::fingerprint) can be compared. A cosine is not
    /// calibrated; for a decision, use [`compare`](Self::compare).
    ///
    /// # Errors
    ///
    /// [`Error::NoEmbedding`] if the model has none, [`Error::TooLittleSpeech`] if the recording
    /// has no speech, or if it cannot be read.
    pub fn embed(&self, audio: &Audio) -> Result<Vec<f32>> {
        let mut found_seconds = 0.0;
        let mut pieces = self.recognizer.segmenter().read(audio)?.inspect(|piece| {
            found_seconds += piece.as_ref().map_or(0.0, |piece| piece.speech_seconds());
        });
        match self.recognizer.embed(&mut pieces)? {
            Some(vector) if found_seconds >= MIN_SPEECH_SECONDS => {
                let length = aview1(&vector).dot(&aview1(&vector)).sqrt();
                check_range("the length of an embedding", length, 0.999..=1.001)?;
                Ok(vector)
            }
            _ => Err(Error::TooLittleSpeech {
                recording: audio.name().into(),
                found_seconds,
                needed_seconds: MIN_SPEECH_SECONDS,
            }),
        }
    }
}
