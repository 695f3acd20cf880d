//! From the answers of one condition to its figures.

use std::collections::BTreeMap;

use ndarray::{aview1, aview2};
use rand::{Rng, RngExt};
use serde::Serialize;
use sonoid_scoring::metrics::{
    DetCurve, DetPoint, DetectionCost, OpenSetRates, Rate, cllr, identification_error,
};

use super::Answer;
use crate::{Candidate, Result, Verification};

const MAX_NON_TARGETS: usize = 1_000_000;
const DET_POINTS: usize = 100;

/// How a gallery did in one condition. Rates are fractions from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The ratio of the clips to the added noise; `None` for the clips as they are.
    pub snr_db: Option<f32>,
    /// The enrolled speakers' clips whose speaker does not score above everybody else.
    pub error: Rate,
    /// The score that earned a name, as a mean over the clips; `None` if the answers are closed-set.
    pub threshold: Option<f32>,
    /// What became of the clips; `None` if the answers are closed-set.
    pub open_set: Option<OpenSetRates>,
    /// `None` if one speaker is enrolled and there are no strangers.
    pub detection: Option<Detection>,
    /// The cells of the confusion matrix that are not zero, in order of speaker.
    pub confusions: Vec<Confusion>,
}

/// How well scores tell *target* trials, which compare a clip with its own speaker, from
/// *non-target* trials, which compare any clip with another enrolled speaker.
///
/// Past a million non-target trials, an even sample of about that many stands for them. Closed-set
/// scores are not made to be compared between clips, so their figures here may be poor.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Detection {
    /// The rate at which misses equal false accepts.
    pub equal_error_rate: f64,
    /// minDCF, with 1% of trials taken to be targets and both kinds of error to cost the same.
    pub min_detection_cost: f64,
    /// Cllr in bits, if the scores are calibrated. A clip with no speech counts as a score of 0.
    pub cllr: Option<f64>,
    /// Up to 100 points of the DET curve, for plotting. A rate of 0 or 1 has no place among them.
    pub det_points: Vec<DetPoint>,
    /// The target trials' scores: negative infinity for a clip with no speech. Not serialised.
    #[serde(skip)]
    pub target_scores: Vec<f32>,
    /// The non-target trials' scores, likewise.
    #[serde(skip)]
    pub non_target_scores: Vec<f32>,
}

/// How many of a speaker's clips had one name first in their ranking.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    /// Who was speaking.
    pub speaker: String,
    /// Who was ranked first; `None` for clips with no speech.
    pub ranked_first: Option<String>,
    /// The number of clips.
    pub clips: usize,
}

/// What is kept of the answers of one condition.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) snr_db: Option<f32>,
    thresholds: Vec<f32>,
    /// One in this many non-target scores is kept.
    stride: usize,
    /// For each clip of an enrolled speaker, their score and the best of the others'.
    own_and_rival: Vec<[f32; 2]>,
    non_targets: Vec<f32>,
    /// The non-target trials of clips with no speech are counted from these.
    speakers: usize,
    confusions: BTreeMap<(String, Option<String>), usize>,
    /// Each clip's speaker, unless a stranger, and the name that it was given.
    decisions: Vec<(Option<String>, Option<String>)>,
}

impl Counts {
    pub(super) fn new(snr_db: Option<f32>, clips: usize, speakers: usize) -> Self {
        Self {
            snr_db,
            stride: clips.saturating_mul(speakers).div_ceil(MAX_NON_TARGETS),
            speakers,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, answer: Answer<'_>, rng: &mut impl Rng) {
        let result = answer.identification;
        let ranking = result.ranking();
        let is_own = |candidate: &&Candidate| candidate.speaker() == answer.speaker;
        self.thresholds.extend(result.threshold());

        let others = ranking.iter().filter(|candidate| !is_own(candidate));
        let others = others
            .map(Candidate::score)
            .chain(std::iter::repeat(f32::NEG_INFINITY))
            .take(self.speakers - usize::from(!answer.is_stranger));
        // From a random place in the ranking, so that every rank is as likely to be kept.
        let first = rng.random_range(0..self.stride as u64) as usize;
        self.non_targets
            .extend(others.skip(first).step_by(self.stride));

        let truth = (!answer.is_stranger).then(|| answer.speaker.to_owned());
        if let Some(speaker) = truth.clone() {
            let own = ranking.iter().find(is_own);
            let rival = ranking.iter().find(|candidate| !is_own(candidate));
            let score = |who: Option<_>| who.map_or(f32::NEG_INFINITY, Candidate::score);
            self.own_and_rival.push([own, rival].map(score));
            let ranked_first = ranking.first().map(|best| best.speaker().to_owned());
            *self.confusions.entry((speaker, ranked_first)).or_default() += 1;
        }
        let named = result.decision().speaker().map(str::to_owned);
        self.decisions.push((truth, named));
    }

    pub(super) fn summarize(self) -> Result<Evaluation> {
        let cell = |((speaker, ranked_first), clips)| Confusion {
            speaker,
            ranked_first,
            clips,
        };
        let confusions: Vec<_> = self.confusions.into_iter().map(cell).collect();
        let scores = aview2(&self.own_and_rival);
        let error = identification_error(scores, &vec![0; scores.nrows()])?;
        let threshold = aview1(&self.thresholds).mean();
        let is_calibrated = threshold.is_some();
        Ok(Evaluation {
            snr_db: self.snr_db,
            error,
            threshold,
            open_set: is_calibrated.then(|| OpenSetRates::new(self.decisions)),
            detection: (!self.non_targets.is_empty())
                .then(|| Detection::new(scores.column(0).to_vec(), self.non_targets, is_calibrated))
                .transpose()?,
            confusions,
        })
    }
}

impl Detection {
    /// The figures of verifications or [comparisons](crate::Gallery::compare_pairs), each with
    /// whether it is a target trial.
    ///
    /// # Errors
    ///
    /// If there are no target trials, or no others.
    pub fn of_trials(trials: impl IntoIterator<Item = (Verification, bool)>) -> Result<Self> {
        let [mut non_targets, mut targets] = [Vec::new(), Vec::new()];
        for (result, is_target) in trials {
            let class = if is_target {
                &mut targets
            } else {
                &mut non_targets
            };
            class.push(result.score().unwrap_or(f32::NEG_INFINITY));
        }
        Self::new(targets, non_targets, true)
    }

    fn new(targets: Vec<f32>, non_targets: Vec<f32>, is_calibrated: bool) -> Result<Self> {
        let curve = DetCurve::new(&targets, &non_targets)?;
        let ratios = |scores: &[f32]| -> Vec<f32> {
            let or_no_evidence = |&score: &f32| if score.is_finite() { score } else { 0.0 };
            scores.iter().map(or_no_evidence).collect()
        };
        Ok(Self {
            equal_error_rate: curve.equal_error_rate(),
            min_detection_cost: curve.min_detection_cost(DetectionCost::default())?,
            cllr: is_calibrated
                .then(|| cllr(&ratios(&targets), &ratios(&non_targets)))
                .transpose()?,
            det_points: curve.plot_points(DET_POINTS),
            target_scores: targets,
            non_target_scores: non_targets,
        })
    }
}
