//! From raw scores to likelihood ratios, and the threshold that every decision is held to.

use sonoid_core::check_range;
use sonoid_scoring::calibration::{Calibration, Conditions, Search};

use crate::Result;

/// What a recogniser scored for one voiceprint, and what the calibration needs to know with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct RawScore {
    pub(super) score: f32,
    pub(super) conditions: Conditions,
    pub(super) self_score: Option<f32>,
    pub(super) enrolled_snr_db: Option<f32>,
    pub(super) narrowing: f32,
}

pub(super) fn search<'a>(
    best: &RawScore,
    others: impl IntoIterator<Item = &'a RawScore>,
) -> Search {
    Search {
        score: best.score,
        conditions: best.conditions,
        self_score: best.self_score,
        enrolled_snr_db: best.enrolled_snr_db,
        narrowing: best.narrowing,
        others: others.into_iter().map(|other| other.score).collect(),
    }
}

/// A calibration, and the false-accept rate that is asked of it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct OperatingPoint {
    pub(super) calibration: Calibration,
    pub(super) false_accept: f64,
}

impl OperatingPoint {
    /// `None` without a calibration. The rate is checked in any case.
    pub(super) fn new(
        calibration: Option<&Calibration>,
        false_accept: f64,
    ) -> Result<Option<Self>> {
        check_range("the false-accept rate", false_accept, 1e-9..=0.5)?;
        Ok(calibration.cloned().map(|calibration| Self {
            calibration,
            false_accept,
        }))
    }

    pub(super) fn log_likelihood_ratio(&self, raw: &RawScore) -> f32 {
        self.calibration
            .log_likelihood_ratio(raw.score, &raw.conditions)
    }

    /// The ratio that the first of a ranking must reach. A claim is a ranking of one.
    pub(super) fn threshold<'a>(&self, mut ranking: impl Iterator<Item = &'a RawScore>) -> f32 {
        match ranking.next() {
            Some(best) => self.threshold_of(&search(best, ranking)),
            None => self.calibration.threshold(self.false_accept, 1),
        }
    }

    pub(super) fn accepts(&self, search: &Search) -> bool {
        let calibration = &self.calibration;
        calibration.log_likelihood_ratio(search.score, &search.conditions)
            >= self.threshold_of(search)
    }

    /// The threshold among so many `speakers`, from a random sample of the others.
    pub(super) fn threshold_among(
        &self,
        best: &RawScore,
        sample: &[&RawScore],
        speakers: usize,
    ) -> f32 {
        self.threshold_with(&search(best, sample.iter().copied()), speakers)
    }

    fn threshold_of(&self, search: &Search) -> f32 {
        self.threshold_with(search, 1 + search.others.len())
    }

    fn threshold_with(&self, search: &Search, speakers: usize) -> f32 {
        let threshold = self.calibration.threshold(self.false_accept, speakers);
        (threshold + self.calibration.allowance_among(search, speakers)).min(f32::MAX)
    }
}
