//! From pieces to raw scores.

use std::sync::Arc;

use sonoid_core::MIN_SPEECH_SECONDS;
use sonoid_scoring::calibration::Conditions;

use super::threshold::RawScore;
use crate::{Comparison, Piece, Recognizer, Result, ScoreRule, Warning, builtin};

/// A recogniser and a roster. It owns a share of both, so it can outlive its gallery.
pub(super) struct Scorer<R: Recognizer> {
    pub(super) recognizer: Arc<R>,
    roster: Arc<R::Roster>,
    enrollments: Arc<[Enrolled]>,
}

/// What a decision needs to know of a voiceprint.
struct Enrolled {
    seconds: f32,
    self_score: Option<f32>,
    bandwidth: Option<f32>,
}

/// A recording under test, as far as it has been heard.
#[derive(Clone, Default)]
pub(super) struct Utterance<P> {
    probe: P,
    speech_seconds: f64,
    /// The sum of each piece's SNR times its seconds of speech.
    snr_db_seconds: f64,
}

/// What a recording scored.
pub(super) struct Evidence {
    /// One for each voiceprint, in the roster's order; empty if there was too little speech.
    pub(super) scores: Vec<RawScore>,
    pub(super) speech_seconds: f32,
    pub(super) warnings: Vec<Warning>,
}

impl<P> Utterance<P> {
    pub(super) fn add(
        &mut self,
        recognizer: &impl Recognizer<Probe = P>,
        piece: &Piece,
    ) -> Result<()> {
        recognizer.add_piece(&mut self.probe, piece)?;
        let seconds = f64::from(piece.speech_seconds());
        self.speech_seconds += seconds;
        self.snr_db_seconds += seconds * f64::from(piece.snr_db());
        Ok(())
    }
}

impl<R: Recognizer> Scorer<R> {
    pub(super) fn new(recognizer: &Arc<R>, voiceprints: &[&R::Voiceprint]) -> Result<Self> {
        let enrollment = |it: &&_| Enrolled {
            seconds: recognizer.speech_seconds(it),
            self_score: recognizer.self_score(it),
            bandwidth: recognizer.bandwidth(it),
        };
        Ok(Self {
            enrollments: voiceprints.iter().map(enrollment).collect(),
            recognizer: Arc::clone(recognizer),
            roster: Arc::new(recognizer.roster(voiceprints)?),
        })
    }

    pub(super) fn with_rule(&self, rule: &Arc<dyn ScoreRule>) -> Result<Self> {
        Ok(Self {
            roster: Arc::new(builtin::with_rule(&*self.roster, rule)?),
            ..self.clone()
        })
    }

    /// Scores the pieces of one recording, in constant memory.
    pub(super) fn score(
        &self,
        pieces: impl IntoIterator<Item = Result<Piece>>,
    ) -> Result<Evidence> {
        let mut utterance = Utterance::default();
        for piece in pieces {
            self.add(&mut utterance, &piece?)?;
        }
        self.evidence(&utterance)
    }

    /// [`Utterance::add`], in constant memory.
    pub(super) fn add(&self, utterance: &mut Utterance<R::Probe>, piece: &Piece) -> Result<()> {
        utterance.add(&*self.recognizer, piece)?;
        self.recognizer.settle(&mut utterance.probe, &self.roster)
    }

    pub(super) fn evidence(&self, utterance: &Utterance<R::Probe>) -> Result<Evidence> {
        let speech_seconds = utterance.speech_seconds as f32;
        let comparisons = if speech_seconds >= MIN_SPEECH_SECONDS {
            self.recognizer.compare(&utterance.probe, &self.roster)?
        } else {
            Vec::new()
        };
        let snr_db = (utterance.snr_db_seconds / utterance.speech_seconds) as f32;
        let raw = |(comparison, enrolled): (Comparison, &Enrolled)| RawScore {
            score: comparison.score,
            conditions: Conditions {
                speech_seconds,
                enrolled_seconds: enrolled.seconds,
                snr_db,
                bandwidth: comparison.bandwidth,
            },
            self_score: enrolled.self_score,
            lost_bandwidth: enrolled
                .bandwidth
                .map_or(0.0, |own| own - comparison.bandwidth),
        };
        Ok(Evidence {
            scores: comparisons
                .into_iter()
                .zip(&*self.enrollments)
                .map(raw)
                .collect(),
            speech_seconds,
            warnings: Vec::new(),
        })
    }
}

impl<R: Recognizer> Clone for Scorer<R> {
    fn clone(&self) -> Self {
        Self {
            recognizer: Arc::clone(&self.recognizer),
            roster: Arc::clone(&self.roster),
            enrollments: Arc::clone(&self.enrollments),
        }
    }
}
