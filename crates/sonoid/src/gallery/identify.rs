//! Identification and verification.

use std::sync::Arc;

use super::{
    Candidate, Gallery, Identification, IdentifyOptions, Speaker, Verification,
    scorer::{Evidence, Scorer},
    threshold::OperatingPoint,
};
use crate::{Audio, Error, Missing, Piece, Recognizer, Result, Warning};

impl<R: Recognizer> Gallery<R> {
    /// Tells who is speaking in a recording of one person, of any length.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read, or nobody is enrolled.
    pub fn identify(&self, audio: &Audio) -> Result<Identification> {
        self.identify_with(audio, IdentifyOptions::default())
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
        options: impl Into<IdentifyOptions>,
    ) -> Result<Identification> {
        let identifier = self.identifier(&options.into())?;
        let mut result = identifier.identify(self.recognizer.segmenter().read(audio)?)?;
        result.warnings.extend(Warning::of_audio(audio));
        Ok(result)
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
        self.verify_with(name, audio, IdentifyOptions::default())
    }

    /// [`verify`](Self::verify) with another false-accept rate, which is the share of false claims
    /// that may be accepted.
    ///
    /// # Errors
    ///
    /// As [`verify`](Self::verify), if the rate is out of range, or if there is a score rule.
    pub fn verify_with(
        &self,
        name: &str,
        audio: &Audio,
        options: impl Into<IdentifyOptions>,
    ) -> Result<Verification> {
        let point = self.operating_point(&options.into())?;
        let claimed = self.get(name)?;
        let scorer = Scorer::new(&self.recognizer, &[claimed])?;
        let mut evidence = scorer.score(self.recognizer.segmenter().read(audio)?)?;
        evidence.warnings.extend(Warning::of_audio(audio));
        Ok(self.verification(&point, &evidence))
    }

    /// What a claim is held to.
    pub(super) fn operating_point(&self, options: &IdentifyOptions) -> Result<OperatingPoint> {
        let point = OperatingPoint::new(self.calibration.as_ref(), options.false_accept)?;
        match (point, &options.rule) {
            (Some(point), None) => Ok(point),
            (Some(_), Some(_)) => Err(Error::ClosedSet {
                missing: Missing::RuleCalibration,
            }),
            (None, _) => Err(self.closed_set()),
        }
    }

    /// Judges the evidence against a roster of one. With an empty roster there is no score.
    pub(super) fn verification(&self, point: &OperatingPoint, evidence: &Evidence) -> Verification {
        let raw = evidence.scores.first();
        Verification {
            score: raw.map(|raw| point.log_likelihood_ratio(raw)),
            threshold: point.threshold(raw.into_iter()),
            speech_seconds: evidence.speech_seconds,
            warnings: evidence.warnings.clone(),
        }
    }

    /// Checks the options and readies the roster, once for any number of recordings.
    pub(crate) fn identifier(&self, options: &IdentifyOptions) -> Result<Identifier<R>> {
        if self.voiceprints.is_empty() {
            return Err(Error::EmptyGallery);
        }
        self.identifier_even_if_empty(options)
    }

    pub(super) fn identifier_even_if_empty(
        &self,
        options: &IdentifyOptions,
    ) -> Result<Identifier<R>> {
        let point = OperatingPoint::new(self.calibration.as_ref(), options.false_accept)?;
        let (scorer, speakers) = self.scorer()?;
        Ok(Identifier {
            scorer: match &options.rule {
                Some(rule) => scorer.with_rule(rule)?,
                None => scorer.clone(),
            },
            speakers: Arc::clone(speakers),
            operating_point: point.filter(|_| options.rule.is_none()),
        })
    }

    pub(super) fn closed_set(&self) -> Error {
        let missing = if self.recognizer.has_background() {
            Missing::Calibration
        } else {
            Missing::Background
        };
        Error::ClosedSet { missing }
    }

    pub(super) fn scorer(&self) -> Result<&(Scorer<R>, Arc<[Speaker]>)> {
        if let Some(ready) = self.scorer.get() {
            return Ok(ready);
        }
        let voiceprints: Vec<_> = self.voiceprints.values().map(Arc::as_ref).collect();
        let scorer = Scorer::new(&self.recognizer, &voiceprints)?;
        Ok(self
            .scorer
            .get_or_init(|| (scorer, self.speakers().collect())))
    }
}

/// Identifies recordings among a gallery's speakers, under one set of options.
pub(crate) struct Identifier<R: Recognizer> {
    pub(super) scorer: Scorer<R>,
    /// In the roster's order.
    speakers: Arc<[Speaker]>,
    operating_point: Option<OperatingPoint>,
}

impl<R: Recognizer> Identifier<R> {
    pub(crate) fn identify(
        &self,
        pieces: impl IntoIterator<Item = Result<Piece>>,
    ) -> Result<Identification> {
        Ok(self.identification(&self.scorer.score(pieces)?))
    }

    pub(super) fn identification(&self, evidence: &Evidence) -> Identification {
        let point = self.operating_point.as_ref();
        let compared = self.speakers.iter().zip(&evidence.scores);
        let candidates = compared.map(|(speaker, &raw)| Candidate {
            speaker: Arc::clone(&speaker.name),
            score: point.map_or(raw.score, |point| point.log_likelihood_ratio(&raw)),
            raw,
        });
        Identification::new(
            candidates.collect(),
            point.cloned(),
            evidence.speech_seconds,
            evidence.warnings.clone(),
        )
    }
}
