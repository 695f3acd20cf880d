//! From pieces to raw scores.

use std::sync::Arc;

use sonoid_core::MIN_SPEECH_SECONDS;
use sonoid_scoring::calibration::Conditions;

use super::{acoustics::Acoustics, threshold::RawScore};
use crate::{Comparison, Piece, Recognizer, Result, ScoreRule, Warning, builtin};

/// A recogniser and a roster. It owns a share of both, so it can outlive its gallery.
pub(super) struct Scorer<R: Recognizer> {
    pub(super) recognizer: Arc<R>,
    roster: Arc<R::Roster>,
    enrollments: Arc<[Enrollment]>,
}

/// What a decision needs to know of a voiceprint.
struct Enrollment {
    speech_seconds: f32,
    self_score: Option<f32>,
    acoustics: Acoustics,
}

/// A recording under test, as far as it has been heard.
#[derive(Clone, Default)]
pub(super) struct Utterance<P> {
    pub(super) probe: P,
    speech_seconds: f64,
    pub(super) acoustics: Acoustics,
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
        self.note(piece);
        Ok(())
    }

    /// Whether there is enough to score.
    pub(super) fn has_speech(&self) -> bool {
        self.speech_seconds as f32 >= MIN_SPEECH_SECONDS
    }

    fn note(&mut self, piece: &Piece) {
        self.speech_seconds += f64::from(piece.speech_seconds());
        self.acoustics.add(piece);
    }
}

impl<R: Recognizer> Scorer<R> {
    /// Takes each voiceprint with the acoustics of the speech behind it.
    pub(super) fn new<'a>(
        recognizer: &Arc<R>,
        speakers: impl IntoIterator<Item = (&'a R::Voiceprint, Acoustics)>,
    ) -> Result<Self>
    where
        R::Voiceprint: 'a,
    {
        let split = |(voiceprint, acoustics): (_, Acoustics)| {
            let enrollment = Enrollment {
                speech_seconds: recognizer.speech_seconds(voiceprint),
                self_score: recognizer.self_score(voiceprint),
                acoustics,
            };
            (voiceprint, enrollment)
        };
        let (voiceprints, enrollments): (Vec<_>, Vec<_>) = speakers.into_iter().map(split).unzip();
        Ok(Self {
            recognizer: Arc::clone(recognizer),
            roster: Arc::new(recognizer.roster(&voiceprints)?),
            enrollments: enrollments.into(),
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
        self.evidence(&self.hear(pieces)?)
    }

    pub(super) fn hear(
        &self,
        pieces: impl IntoIterator<Item = Result<Piece>>,
    ) -> Result<Utterance<R::Probe>> {
        let (mut utterance, mut probe) = (Utterance::<R::Probe>::default(), Default::default());
        let mut pieces = pieces
            .into_iter()
            .map(|it| it.inspect(|piece| utterance.note(piece)));
        self.recognizer
            .add_pieces(&mut probe, &mut pieces, &self.roster)?;
        Ok(Utterance { probe, ..utterance })
    }

    /// [`Utterance::add`], in constant memory.
    pub(super) fn add(&self, utterance: &mut Utterance<R::Probe>, piece: &Piece) -> Result<()> {
        utterance.add(&*self.recognizer, piece)?;
        self.recognizer.settle(&mut utterance.probe, &self.roster)
    }

    pub(super) fn evidence(&self, utterance: &Utterance<R::Probe>) -> Result<Evidence> {
        let speech_seconds = utterance.speech_seconds as f32;
        let comparisons = if utterance.has_speech() {
            self.recognizer.compare(&utterance.probe, &self.roster)?
        } else {
            Vec::new()
        };
        let snr_db = utterance.acoustics.snr_db().unwrap_or_default();
        let raw = |(comparison, enrolled): (Comparison, &Enrollment)| RawScore {
            score: comparison.score,
            conditions: Conditions {
                speech_seconds,
                enrolled_seconds: enrolled.speech_seconds,
                snr_db,
                bandwidth: comparison.bandwidth,
            },
            self_score: enrolled.self_score,
            enrolled_snr_db: enrolled.acoustics.snr_db(),
            narrowing: utterance.acoustics.narrowing(enrolled.acoustics),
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
