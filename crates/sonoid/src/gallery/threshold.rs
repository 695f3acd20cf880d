//! From raw scores to likelihood ratios, and the threshold that every decision is held to.

use sonoid_core::check_range;
use sonoid_scoring::calibration::{Calibration, Conditions};

use super::scorer::Evidence;
use crate::{Comparison, Result};

/// What a recogniser scored for one voiceprint, and what the calibration needs to know with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct RawScore {
    pub(super) score: f32,
    pub(super) conditions: Conditions,
}

impl RawScore {
    pub(super) fn new(evidence: &Evidence, comparison: &Comparison, enrolled_seconds: f32) -> Self {
        Self {
            score: comparison.score,
            conditions: Conditions {
                speech_seconds: evidence.speech_seconds,
                enrolled_seconds,
                snr_db: evidence.snr_db,
                bandwidth: comparison.bandwidth,
            },
        }
    }
}

/// A calibration, and the false-accept rate that is asked of it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct OperatingPoint {
    calibration: Calibration,
    false_accept: f64,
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
    pub(super) fn threshold<'a>(
        &self,
        mut ranking: impl ExactSizeIterator<Item = &'a RawScore> + Clone,
    ) -> f32 {
        let threshold = self.calibration.threshold(self.false_accept, ranking.len());
        let allowance = ranking.next().map_or(0.0, |best| {
            let others = ranking.map(|other| other.score);
            self.calibration.allowance(&best.conditions, others)
        });
        (threshold + allowance).min(f32::MAX)
    }
}
