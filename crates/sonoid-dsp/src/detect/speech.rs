//! Finding speech.

use ndarray::ArrayView2;

use super::checked_rows;
use crate::MelPlan;
use crate::error::Result;

/// What a [`SpeechDetector`] found in a stretch.
#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    flags: Vec<bool>,
    seconds: f32,
    snr_db: f32,
}

impl Speech {
    /// For each frame, whether it is speech.
    pub fn flags(&self) -> &[bool] {
        &self.flags
    }

    /// The time that the speech frames cover. It is 0 if the stretch has no speech.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The power of the speech over that of the steady background, from -20 to 60 dB.
    pub fn snr_db(&self) -> f32 {
        self.snr_db
    }
}

/// Finds the frames that rise above the quietest tenth of a stretch.
#[derive(Clone, Debug)]
pub struct SpeechDetector {
    plan: MelPlan,
}

impl SpeechDetector {
    /// A detector for the energies of `plan`.
    pub fn new(plan: &MelPlan) -> Self {
        Self { plan: plan.clone() }
    }

    /// Judges a stretch of linear mel energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is negative or not finite.
    pub fn detect(&self, energies: ArrayView2<'_, f32>) -> Result<Speech> {
        let rows = checked_rows(energies, self.plan.filters())?;
        let totals: Vec<f32> = rows
            .chunks(self.plan.filters())
            .map(|row| row.iter().sum())
            .collect();
        let mut sorted = totals.clone();
        sorted.sort_by(f32::total_cmp);
        let floor = sorted.get(sorted.len() / 10).copied().unwrap_or(0.0);
        let flags: Vec<bool> = totals.iter().map(|&total| total > 2.0 * floor).collect();
        let mean = totals.iter().sum::<f32>() / totals.len() as f32;
        Ok(Speech {
            seconds: flags.iter().filter(|&&flag| flag).count() as f32 * self.plan.hop_seconds(),
            flags,
            snr_db: 10.0 * 0.01f32.max(mean / floor - 1.0).min(1e6).log10(),
        })
    }
}
