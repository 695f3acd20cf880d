//! Identification and verification.

use std::sync::Arc;

use super::{
    Candidate, Gallery, Identification, IdentifyOptions, Speaker, Verification,
    scorer::{Evidence, Scorer, Utterance},
    threshold::OperatingPoint,
    voices::{PieceSample, SampledVoices},
};
use crate::{Audio, Error, Missing, Piece, Recognizer, Result, Segmenter, Warning};

/// The share of the speech that must be the claimed speaker's.
const CLAIMED_SHARE: f32 = 0.7;

type Examined<'a, R> = (
    Evidence,
    Option<SampledVoices<'a, R>>,
    Utterance<<R as Recognizer>::Probe>,
);

impl<R: Recognizer> Gallery<R> {
    /// Tells who is speaking in a recording of one person, of any length. If it holds
    /// [several voices](Warning::SeveralVoices), the answer says so.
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
        let options = options.into();
        let Some(index) = self.index(options.top).filter(|_| options.rule.is_none()) else {
            let identifier = self.identifier(&options)?;
            let (evidence, ..) = self.examine(&identifier.scorer, audio)?;
            return Ok(identifier.identification(&evidence).top(options.top));
        };
        let point = OperatingPoint::new(self.calibration.as_ref(), options.false_accept)?;
        let (evidence, _, utterance) = self.examine(&Scorer::new(&self.recognizer, [])?, audio)?;
        let (ranking, threshold) = index.search(&self.recognizer, &utterance, point.as_ref())?;
        let answer = Identification::new(
            Vec::new(),
            point,
            evidence.speech_seconds,
            evidence.warnings,
        );
        Ok(answer.with_ranking(ranking, threshold).top(options.top))
    }

    /// Accepts or rejects the claim that a recording is of the speaker `name`. The answer does not
    /// depend on who else is enrolled.
    ///
    /// If the recording holds [several voices](Warning::SeveralVoices), each is tested too, and those
    /// that pass must have 70% of the speech. Otherwise the score is that of a voice that failed.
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
        let (_, claimed) = self.find(name)?;
        let scorer = Scorer::new(&self.recognizer, [claimed.scored()])?;
        let (evidence, voices, _) = self.examine(&scorer, audio)?;
        let mut whole = self.verification(&point, &evidence);
        let mut foreign_share = 0.0;
        if let Some(voices) = voices.filter(|_| whole.is_accepted()) {
            let score = |pieces: Vec<Piece>| scorer.score(pieces.into_iter().map(Ok));
            for (share, evidence) in voices.map(score)? {
                let part = self.verification(&point, &evidence);
                if part.score.is_some() && !part.is_accepted() {
                    foreign_share += share;
                }
                if foreign_share > 1.0 - CLAIMED_SHARE {
                    (whole.score, whole.threshold) = (part.score, part.threshold);
                    break;
                }
            }
        }
        Ok(whole)
    }

    /// Scores a recording, with the warnings that it earns, and tells its voices apart.
    fn examine(&self, scorer: &Scorer<R>, audio: &Audio) -> Result<Examined<'_, R>> {
        let (segmenter, mut sample) = (self.recognizer.segmenter(), PieceSample::default());
        let pieces = segmenter.read(audio)?;
        let utterance = scorer.hear(pieces.map(|it| it.inspect(|piece| sample.add(piece))))?;
        let mut evidence = scorer.evidence(&utterance)?;
        let voices = sample.voices(&*self.recognizer)?;
        let several = voices.as_ref().map(|it| it.warning(audio.name()));
        evidence
            .warnings
            .extend(Warning::of_audio(audio).chain(several.transpose()?.flatten()));
        Ok((evidence, voices, utterance))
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

    pub(crate) fn identifier_even_if_empty(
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
        let speakers = self.voiceprints.iter().map(|(_, member)| member.scored());
        let scorer = Scorer::new(&self.recognizer, speakers)?;
        Ok(self
            .scorer
            .get_or_init(|| (scorer, self.speakers().collect())))
    }
}

/// What a part of a voice's speech scored against a gallery.
pub(crate) struct Scored(Evidence);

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

    pub(crate) fn segmenter(&self) -> &Segmenter {
        self.scorer.recognizer.segmenter()
    }

    /// Scores a part of one voice's speech.
    pub(crate) fn score(&self, pieces: impl IntoIterator<Item = Result<Piece>>) -> Result<Scored> {
        self.scorer.score(pieces).map(Scored)
    }

    /// How many are enrolled; `None` if scores only rank them.
    pub(crate) fn open_set_size(&self) -> Option<usize> {
        self.operating_point.as_ref().map(|_| self.speakers.len())
    }

    /// One for each speaker; none if the part has no score, or scores only rank.
    pub(crate) fn log_likelihood_ratios(&self, part: &Scored) -> Vec<f32> {
        let ratio = |raw| Some(self.operating_point.as_ref()?.log_likelihood_ratio(raw));
        part.0.scores.iter().filter_map(ratio).collect()
    }

    /// The answer for all parts together, from their scores weighted by their speech. `None` if none
    /// has a score.
    pub(crate) fn pooled(&self, parts: &[&Scored]) -> Option<Identification> {
        let parts = || {
            parts
                .iter()
                .map(|it| &it.0)
                .filter(|it| !it.scores.is_empty())
        };
        let speech_seconds = parts().map(|part| part.speech_seconds).sum();
        let longest = parts().max_by(|a, b| a.speech_seconds.total_cmp(&b.speech_seconds))?;
        let mut scores = longest.scores.clone();
        for (speaker, raw) in scores.iter_mut().enumerate() {
            let share = |part: &Evidence| part.speech_seconds / speech_seconds;
            raw.score = parts().map(|it| share(it) * it.scores[speaker].score).sum();
            raw.conditions.speech_seconds = speech_seconds;
        }
        Some(self.identification(&Evidence {
            scores,
            speech_seconds,
            warnings: Vec::new(),
        }))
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
