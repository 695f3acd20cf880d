//! From a recording to evidence, and from evidence to an answer.

use std::sync::Arc;

use sonoid_scoring::calibration::{Calibration, Conditions};

use super::{Candidate, Gallery, Identification, Verification};
use crate::{
    Audio, Comparison, Error, Evidence, Recognizer, Result, ScoreRule, Scorer,
    error::check_range,
    input::{self, MIN_SPEECH_SECONDS},
};

/// How a recording is judged.
///
/// ```
/// let strict = sonoid::IdentifyOptions::default().false_accept(0.001);
/// ```
#[derive(Debug, Clone)]
pub struct IdentifyOptions {
    pub(crate) false_accept: f64,
    pub(crate) rule: Option<Arc<dyn ScoreRule>>,
}

impl IdentifyOptions {
    /// The false-accept rate unless another is asked for.
    pub const DEFAULT_FALSE_ACCEPT: f64 = 0.01;

    /// Sets the share of strangers' recordings that may be given a name, from 10⁻⁹ to 0.5.
    ///
    /// It holds for the whole gallery, so the threshold rises with the number enrolled. It is a
    /// ceiling, set by the hardest conditions of the calibration: most audio stays well below it.
    #[must_use]
    pub fn false_accept(mut self, rate: f64) -> Self {
        self.false_accept = rate;
        self
    }

    /// Scores frames by `rule` in place of the recipe's own, for the recognisers that have frame
    /// scores. No calibration covers such scores, so the decision is closed-set.
    #[must_use]
    pub fn rule(mut self, rule: impl ScoreRule + 'static) -> Self {
        self.rule = Some(Arc::new(rule));
        self
    }
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self {
            false_accept: Self::DEFAULT_FALSE_ACCEPT,
            rule: None,
        }
    }
}

impl<R: Recognizer> Gallery<R> {
    /// Tells who is speaking in a recording of one person, of any length.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read, or nobody is enrolled.
    pub fn identify(&self, audio: &Audio) -> Result<Identification> {
        self.identify_with(audio, &IdentifyOptions::default())
    }

    /// [`identify`](Self::identify) with another false-accept rate or score rule.
    ///
    /// # Errors
    ///
    /// As [`identify`](Self::identify), or if an option is out of range or does not suit the
    /// recogniser.
    pub fn identify_with(
        &self,
        audio: &Audio,
        options: &IdentifyOptions,
    ) -> Result<Identification> {
        let judge = self.judge(options)?;
        Ok(judge.identification(&self.hear(audio, judge.scorer()?)?))
    }

    /// Accepts or rejects the claim that a recording is of the speaker `name`.
    ///
    /// Replayed and cloned voices are not detected, so do not authenticate by this alone.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read, the name is not enrolled, or the gallery is not
    /// [open-set](Self::is_open_set).
    pub fn verify(&self, name: &str, audio: &Audio) -> Result<Verification> {
        self.verify_with(name, audio, IdentifyOptions::DEFAULT_FALSE_ACCEPT)
    }

    /// [`verify`](Self::verify), accepting at most the share `false_accept` of false claims.
    ///
    /// # Errors
    ///
    /// As [`verify`](Self::verify), or if the rate is not from 10⁻⁹ to 0.5.
    pub fn verify_with(
        &self,
        name: &str,
        audio: &Audio,
        false_accept: f64,
    ) -> Result<Verification> {
        check_rate(false_accept)?;
        let calibration = self.calibration.as_ref().ok_or_else(|| self.closed_set())?;
        let voiceprint = self.voiceprints.get(name);
        let voiceprint = voiceprint.ok_or_else(|| Error::NotEnrolled(name.into()))?;
        let roster = self.recognizer.roster(&[voiceprint])?;
        let evidence = self.hear(audio, self.recognizer.scorer(&roster, None)?)?;
        let enrolled_seconds = self.recognizer.speech_seconds(voiceprint);
        let score = scored(&evidence).first().map(|comparison| {
            let conditions = conditions(&evidence, comparison, enrolled_seconds);
            calibration.log_likelihood_ratio(comparison.score, &conditions)
        });
        Ok(Verification {
            score,
            threshold: calibration.threshold(false_accept, 1),
            speech_seconds: evidence.speech_seconds,
        })
    }

    /// Checks the options and readies the roster, once for any number of recordings.
    pub(crate) fn judge(&self, options: &IdentifyOptions) -> Result<Judge<'_, R>> {
        check_rate(options.false_accept)?;
        let calibration = self.calibration.as_ref().filter(|_| options.rule.is_none());
        Ok(Judge {
            gallery: self,
            roster: self.roster()?,
            calibration,
            options: options.clone(),
        })
    }

    pub(super) fn closed_set(&self) -> Error {
        let missing = if self.recognizer.has_background() {
            "the gallery is not calibrated yet"
        } else {
            "this recipe has no background model"
        };
        Error::ClosedSet { missing }
    }

    fn roster(&self) -> Result<&R::Roster> {
        if let Some(roster) = self.roster.get() {
            return Ok(roster);
        }
        if self.voiceprints.is_empty() {
            return Err(Error::EmptyGallery);
        }
        let voiceprints: Vec<_> = self.voiceprints.values().map(Arc::as_ref).collect();
        let roster = self.recognizer.roster(&voiceprints)?;
        Ok(self.roster.get_or_init(|| Arc::new(roster)))
    }

    fn hear(&self, audio: &Audio, mut scorer: Box<dyn Scorer + '_>) -> Result<Evidence> {
        let sample_rate = self.recognizer.sample_rate();
        input::read(audio, sample_rate, |samples| scorer.push(samples))?;
        scorer.evidence()
    }
}

/// Turns samples into identifications under one set of options.
pub(crate) struct Judge<'a, R: Recognizer> {
    gallery: &'a Gallery<R>,
    roster: &'a R::Roster,
    calibration: Option<&'a Calibration>,
    options: IdentifyOptions,
}

impl<'a, R: Recognizer> Judge<'a, R> {
    pub(crate) fn scorer(&self) -> Result<Box<dyn Scorer + 'a>> {
        let rule = self.options.rule.as_deref();
        self.gallery.recognizer.scorer(self.roster, rule)
    }

    /// Identifies samples that are at the recogniser's rate already.
    pub(crate) fn identify_samples(&self, samples: &[f32]) -> Result<Identification> {
        let mut scorer = self.scorer()?;
        scorer.push(samples)?;
        Ok(self.identification(&scorer.evidence()?))
    }

    pub(crate) fn identification(&self, evidence: &Evidence) -> Identification {
        let Gallery {
            recognizer,
            voiceprints,
            ..
        } = self.gallery;
        let speakers = voiceprints.iter().zip(scored(evidence));
        let mut ranking: Vec<_> = speakers
            .map(|((name, voiceprint), comparison)| Candidate {
                speaker: Arc::clone(name),
                score: self.calibration.map_or(comparison.score, |calibration| {
                    let enrolled_seconds = recognizer.speech_seconds(voiceprint);
                    let conditions = conditions(evidence, comparison, enrolled_seconds);
                    calibration.log_likelihood_ratio(comparison.score, &conditions)
                }),
            })
            .collect();
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        let threshold = |calibration: &Calibration| {
            calibration.threshold(self.options.false_accept, voiceprints.len())
        };
        Identification {
            ranking,
            threshold: self.calibration.map(threshold),
            speech_seconds: evidence.speech_seconds,
        }
    }
}

/// The comparisons, unless they rest on too little speech to count.
pub(super) fn scored(evidence: &Evidence) -> &[Comparison] {
    if evidence.speech_seconds >= MIN_SPEECH_SECONDS {
        &evidence.comparisons
    } else {
        &[]
    }
}

pub(super) fn conditions(
    evidence: &Evidence,
    comparison: &Comparison,
    enrolled_seconds: f32,
) -> Conditions {
    Conditions {
        speech_seconds: evidence.speech_seconds,
        enrolled_seconds,
        snr_db: evidence.snr_db,
        bandwidth: comparison.bandwidth,
    }
}

fn check_rate(false_accept: f64) -> Result<()> {
    check_range("the false-accept rate", false_accept, 1e-9..=0.5)
}
