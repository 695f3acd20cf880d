//! What is kept of a speaker.

use std::sync::Arc;

use ndarray::Array1;
use sonoid_adapt::Quantized;
use sonoid_core::{Result, check_range};

use crate::self_score::SelfScore;

/// No stored scale comes near this, and with it no score can overflow.
pub(crate) const MAX_SCALE: f32 = 1e4;
const MAX_SUM: f32 = 1e12;

/// What a [`Robust`](crate::Robust) recogniser keeps of a speaker: about 95 KB, and no audio.
#[derive(Debug, Clone, PartialEq)]
pub struct RobustVoiceprint {
    pub(crate) speech_seconds: f32,
    pub(crate) self_score: Option<SelfScore>,
    pub(crate) bands: Arc<[BandVoiceprint]>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct BandVoiceprint {
    pub(crate) vector: Quantized<i8>,
    /// The Z-norm divisor: the deviation of the cohort's scores against the vector.
    pub(crate) deviation: f32,
    /// The speech that had this band.
    pub(crate) speech_seconds: f32,
    /// With these two, MAP and NAP can be undone, so that more audio can be added.
    pub(crate) counts: Array1<f32>,
    pub(crate) removed: Array1<f32>,
}

impl RobustVoiceprint {
    /// Enrolment and loading keep the same limits, so that whatever is saved can be loaded.
    pub(crate) fn checked(
        speech_seconds: f32,
        self_score: Option<SelfScore>,
        bands: Arc<[BandVoiceprint]>,
    ) -> Result<Self> {
        check_range("speech_seconds", speech_seconds, 0.0..=MAX_SUM)?;
        if let Some(SelfScore { mean, weight }) = self_score {
            check_range("a self score", mean, -MAX_SUM..=MAX_SUM)?;
            check_range("a self score's weight", weight, 0.0..=MAX_SUM * MAX_SUM)?;
        }
        for band in bands.iter() {
            check_all("a count", &band.counts, 0.0, MAX_SUM)?;
            check_all("a nuisance term", &band.removed, -MAX_SUM, MAX_SUM)?;
            check_range("a scale", band.vector.scale, 0.0..=MAX_SCALE)?;
            check_range("a deviation", band.deviation, 1e-9..=MAX_SUM)?;
            check_range("a band's seconds", band.speech_seconds, 0.0..=MAX_SUM)?;
        }
        Ok(Self {
            speech_seconds,
            self_score,
            bands,
        })
    }
}

pub(crate) fn check_all<'a>(
    name: &'static str,
    values: impl IntoIterator<Item = &'a f32>,
    least: f32,
    most: f32,
) -> Result<()> {
    values
        .into_iter()
        .try_for_each(|&value| check_range(name, value, least..=most))
}
