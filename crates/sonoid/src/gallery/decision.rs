//! A gallery's answers.

use std::{collections::BTreeSet, fmt, sync::Arc};

use sonoid_core::MIN_SPEECH_SECONDS;

use super::{
    names::canonical,
    threshold::{OperatingPoint, RawScore},
};
use crate::Warning;

/// An enrolled speaker and their score for a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub(super) speaker: Arc<str>,
    pub(super) score: f32,
    pub(super) raw: RawScore,
}

impl Candidate {
    /// The speaker's name.
    pub fn speaker(&self) -> &str {
        &self.speaker
    }

    /// Higher is more alike. In an open-set answer it is a natural-log likelihood ratio: at 0 the
    /// recording is as likely from this speaker as from a stranger, and at 4.6 a hundred times as
    /// likely. In a closed-set answer it only ranks.
    pub fn score(&self) -> f32 {
        self.score
    }
}

/// Who is speaking.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision<'a> {
    /// An enrolled speaker, at the false-accept rate that was asked for.
    Known(&'a Candidate),
    /// Somebody who is not enrolled, or too little evidence to give a name.
    Unknown,
    /// Silence, noise, music, or less than 0.2 s of speech.
    NoSpeech,
    /// The closest of those enrolled, who may not be the one speaking: the gallery is not
    /// [open-set](crate::Gallery::is_open_set), or another score rule was asked for.
    ClosedSet(&'a Candidate),
}

impl<'a> Decision<'a> {
    /// The name given, if one was.
    pub fn speaker(self) -> Option<&'a str> {
        match self {
            Self::Known(who) | Self::ClosedSet(who) => Some(who.speaker()),
            Self::Unknown | Self::NoSpeech => None,
        }
    }
}

impl fmt::Display for Decision<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(who) => formatter.pad(who.speaker()),
            Self::Unknown => formatter.pad("unknown"),
            Self::NoSpeech => formatter.pad("no speech"),
            Self::ClosedSet(who) => formatter.pad(&format!("{} (closed set)", who.speaker())),
        }
    }
}

/// The answer to "who is this?".
#[derive(Debug, Clone, PartialEq)]
pub struct Identification {
    ranking: Vec<Candidate>,
    operating_point: Option<OperatingPoint>,
    threshold: Option<f32>,
    speech_seconds: f32,
    pub(super) warnings: Vec<Warning>,
}

impl Identification {
    pub(super) fn new(
        mut ranking: Vec<Candidate>,
        operating_point: Option<OperatingPoint>,
        speech_seconds: f32,
        warnings: Vec<Warning>,
    ) -> Self {
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        Self {
            threshold: operating_point
                .as_ref()
                .map(|point| point.threshold(ranking.iter().map(|who| &who.raw))),
            ranking,
            operating_point,
            speech_seconds,
            warnings,
        }
    }

    /// The same with a sorted ranking of only some speakers, and the threshold among them all.
    pub(super) fn with_ranking(self, ranking: Vec<Candidate>, threshold: Option<f32>) -> Self {
        Self {
            ranking,
            threshold: threshold.or(self.threshold),
            ..self
        }
    }

    /// The answer of a gallery that holds only these speakers, such as those present at a
    /// meeting; `None` if there was speech and none of them is enrolled.
    pub fn among(&self, speakers: &[&str]) -> Option<Self> {
        let wanted = BTreeSet::from_iter(speakers.iter().copied().map(canonical));
        let is_wanted = |who: &&Candidate| wanted.contains(&canonical(who.speaker()));
        let chosen = self.ranking.iter().filter(is_wanted);
        let chosen: Vec<_> = chosen.cloned().collect();
        let (point, warnings) = (self.operating_point.clone(), self.warnings.clone());
        (self.ranking.is_empty() || !chosen.is_empty())
            .then(|| Self::new(chosen, point, self.speech_seconds, warnings))
    }

    /// The same answer with only the `count` closest speakers in its ranking, and at least one.
    #[must_use]
    pub fn top(mut self, count: usize) -> Self {
        self.ranking.truncate(count.max(1));
        self.ranking.shrink_to_fit();
        self
    }

    /// Who is speaking.
    pub fn decision(&self) -> Decision<'_> {
        match (self.ranking.first(), self.threshold) {
            (None, _) if self.speech_seconds >= MIN_SPEECH_SECONDS => Decision::Unknown,
            (None, _) => Decision::NoSpeech,
            (Some(best), None) => Decision::ClosedSet(best),
            (Some(best), Some(threshold)) if best.score >= threshold => Decision::Known(best),
            (Some(_), Some(_)) => Decision::Unknown,
        }
    }

    /// Every enrolled speaker, best first; nobody if there was no speech.
    pub fn ranking(&self) -> &[Candidate] {
        &self.ranking
    }

    /// The score that earns a name; `None` in a closed-set answer.
    ///
    /// It follows from the false-accept rate and the number enrolled. It is higher if this recording
    /// may share its room or microphone with the enrolments, which shows in high scores for
    /// everybody; see [`calibration`](sonoid_scoring::calibration#the-allowance).
    pub fn threshold(&self) -> Option<f32> {
        self.threshold
    }

    /// The speech that was heard, not counting pauses.
    pub fn speech_seconds(&self) -> f32 {
        self.speech_seconds
    }

    /// Reasons to doubt this answer.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// The answer to "is this who they claim to be?", or to "are these the same voice?".
#[derive(Debug, Clone, PartialEq)]
#[must_use = "a claim is only accepted if `is_accepted` says so"]
pub struct Verification {
    pub(super) score: Option<f32>,
    pub(super) threshold: f32,
    pub(super) speech_seconds: f32,
    pub(super) warnings: Vec<Warning>,
}

impl Verification {
    /// Whether the claim is accepted. It never is without speech.
    pub fn is_accepted(&self) -> bool {
        self.score.is_some_and(|score| score >= self.threshold)
    }

    /// The natural-log likelihood ratio of the claim; `None` if there was no speech.
    pub fn score(&self) -> Option<f32> {
        self.score
    }

    /// The least score that is accepted.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The speech that was heard, not counting pauses.
    pub fn speech_seconds(&self) -> f32 {
        self.speech_seconds
    }

    /// Reasons to doubt this answer.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
