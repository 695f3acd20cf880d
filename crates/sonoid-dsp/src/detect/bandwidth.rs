//! Finding the frequencies that carry the voice.

use ndarray::ArrayView2;

use super::checked_rows;
use crate::MelPlan;
use crate::error::Result;

/// The range of frequencies that carries the voice, within the range of a plan's filters.
///
/// Wide-band audio gives exactly the plan's `low_hz` and `high_hz`. Telephone audio gives 300 to
/// 3400 Hz, and audio that was once sampled at 8 or 11.025 kHz ends near 4 or 5.5 kHz.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    /// The lower end.
    pub low_hz: f32,
    /// The upper end.
    pub high_hz: f32,
}

/// Finds the [`Bandwidth`] of a stretch from its spectrum.
#[derive(Clone, Debug)]
pub struct BandwidthDetector {
    plan: MelPlan,
}

impl BandwidthDetector {
    /// A detector for the energies of `plan`.
    pub fn new(plan: &MelPlan) -> Self {
        Self { plan: plan.clone() }
    }

    /// Judges a stretch of linear mel energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is negative or not finite.
    pub fn detect(&self, energies: ArrayView2<'_, f32>) -> Result<Bandwidth> {
        checked_rows(energies, self.plan.filters())?;
        let sums = energies.sum_axis(ndarray::Axis(0));
        let least = 1e-4 * sums.sum();
        let edges = self.plan.edges_hz();
        let last = sums
            .iter()
            .rposition(|&sum| sum > least)
            .unwrap_or(sums.len() - 1);
        let (low_hz, high_hz) = match edges[last + 2] {
            high_hz if high_hz < 4_500.0 => (edges[0].max(300.0), high_hz.min(3_400.0)),
            _ => (self.plan.settings().low_hz, self.plan.settings().high_hz),
        };
        Ok(Bandwidth { low_hz, high_hz })
    }
}
