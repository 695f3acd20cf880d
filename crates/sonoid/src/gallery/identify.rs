//! From a recording to evidence, and from evidence to an answer.

use std::sync::Arc;

use sonoid_scoring::calibration::Conditions;

use super::{Candidate, Gallery, Identification, Speaker, Verification, decision::Standard};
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
    /// It holds for the whole gallery, so the threshold rises with the number enrolled. It is meant
    /// as a ceiling, but rates far below 10⁻⁴ for each speaker are beyond what a calibration can see.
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

    /// Accepts or rejects the claim that a recording is of the speaker `name`. The answer does not
    /// depend on who else is enrolled.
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
        let standard = self
            .standard(false_accept)?
            .ok_or_else(|| self.closed_set())?;
        let claimed = self
            .speaker(name)
            .ok_or_else(|| Error::NotEnrolled(name.into()))?;
        let roster = self.recognizer.roster(&[&self.voiceprints[name]])?;
        let evidence = self.hear(audio, self.recognizer.scorer(&roster, None)?)?;
        let alone = candidates(&[claimed], &evidence, Some(&standard));
        Ok(Verification {
            score: alone.first().map(Candidate::score),
            threshold: standard.threshold(&alone),
            speech_seconds: evidence.speech_seconds,
        })
    }

    /// Checks the options and readies the roster, once for any number of recordings.
    pub(crate) fn judge(&self, options: &IdentifyOptions) -> Result<Judge<'_, R>> {
        let standard = self.standard(options.false_accept)?;
        Ok(Judge {
            recognizer: &self.recognizer,
            lineup: self.lineup()?,
            standard: standard.filter(|_| options.rule.is_none()),
            rule: options.rule.clone(),
        })
    }

    fn standard(&self, false_accept: f64) -> Result<Option<Standard>> {
        check_range("the false-accept rate", false_accept, 1e-9..=0.5)?;
        Ok(self.calibration.clone().map(|calibration| Standard {
            calibration,
            false_accept,
        }))
    }

    pub(super) fn closed_set(&self) -> Error {
        let missing = if self.recognizer.has_background() {
            "the gallery is not calibrated yet"
        } else {
            "this recipe has no background model"
        };
        Error::ClosedSet { missing }
    }

    fn lineup(&self) -> Result<&Lineup<R>> {
        if let Some(lineup) = self.lineup.get() {
            return Ok(lineup);
        }
        if self.voiceprints.is_empty() {
            return Err(Error::EmptyGallery);
        }
        let voiceprints: Vec<_> = self.voiceprints.values().map(Arc::as_ref).collect();
        let lineup = Lineup {
            roster: self.recognizer.roster(&voiceprints)?,
            speakers: self.speakers().collect(),
        };
        Ok(self.lineup.get_or_init(|| Arc::new(lineup)))
    }

    fn hear(&self, audio: &Audio, mut scorer: Box<dyn Scorer + '_>) -> Result<Evidence> {
        let sample_rate = self.recognizer.sample_rate();
        input::read(audio, sample_rate, |samples| scorer.push(samples))?;
        scorer.evidence()
    }
}

/// Everybody who is enrolled, ready to be scored.
pub(super) struct Lineup<R: Recognizer> {
    roster: R::Roster,
    speakers: Vec<Speaker>,
}

/// Turns samples into identifications under one set of options.
pub(crate) struct Judge<'a, R: Recognizer> {
    recognizer: &'a R,
    lineup: &'a Lineup<R>,
    standard: Option<Standard>,
    rule: Option<Arc<dyn ScoreRule>>,
}

impl<'a, R: Recognizer> Judge<'a, R> {
    pub(crate) fn scorer(&self) -> Result<Box<dyn Scorer + 'a>> {
        self.recognizer
            .scorer(&self.lineup.roster, self.rule.as_deref())
    }

    /// Identifies samples that are at the recogniser's rate already.
    pub(crate) fn identify_samples(&self, samples: &[f32]) -> Result<Identification> {
        let mut scorer = self.scorer()?;
        scorer.push(samples)?;
        Ok(self.identification(&scorer.evidence()?))
    }

    pub(crate) fn identification(&self, evidence: &Evidence) -> Identification {
        let standard = &self.standard;
        let candidates = candidates(&self.lineup.speakers, evidence, standard.as_ref());
        Identification::new(candidates, standard.clone(), evidence.speech_seconds)
    }
}

/// Pairs speakers with the comparisons that were made with their voiceprints.
fn candidates(
    speakers: &[Speaker],
    evidence: &Evidence,
    standard: Option<&Standard>,
) -> Vec<Candidate> {
    let candidate = |(speaker, comparison): (&Speaker, &Comparison)| {
        let raw_score = comparison.score;
        let conditions = conditions(evidence, comparison, speaker.speech_seconds());
        let calibrate = |standard: &Standard| {
            standard
                .calibration
                .log_likelihood_ratio(raw_score, &conditions)
        };
        Candidate {
            speaker: Arc::clone(&speaker.name),
            score: standard.map_or(raw_score, calibrate),
            raw_score,
            conditions,
        }
    };
    speakers
        .iter()
        .zip(scored(evidence))
        .map(candidate)
        .collect()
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
