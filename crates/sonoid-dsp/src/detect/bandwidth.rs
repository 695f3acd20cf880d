//! Finding the frequencies that carry the voice.

use std::ops::Range;

use ndarray::ArrayView2;

use super::series::{dot, mean_row, quantile, slide, sum};
use super::{Clock, centres_hz, checked_rows, de_emphasis, emphasis, filters_between};
use crate::MelPlan;
use crate::error::Result;

const TELEPHONE: Bandwidth = Bandwidth {
    low_hz: 300.0,
    high_hz: 3_400.0,
};

/// The Nyquist frequencies of the common low sample rates, 8 and 11.025 kHz.
const EDGES_HZ: [f32; 2] = [4_000.0, 5_512.5];

/// A resampler's slope and images reach this factor past an edge.
const SLOPE: f32 = 1.15;

/// Past a real edge only the window's leakage is left, 40 to 55 dB below the voice. Dull
/// wide-band recordings fall by up to about 30 dB.
const EMPTY_DB: f32 = -35.0;

/// Hiss past an edge is at least this far below the voice; with a telephone's missing bass as a
/// second sign, it may be louder.
const HISS_DB: f32 = -18.0;
const TELEPHONE_HISS_DB: f32 = -8.0;

/// Hiss swings by less than this, where any trace of consonants would give more.
const STEADY_DB: f32 = 2.2;

/// A telephone line lowers the bass and the top of the 4 kHz band by more than this, in sum.
const TELEPHONE_LOSS_DB: f32 = -52.0;

/// The range of frequencies that carries the voice, within the range of a plan's filters.
///
/// Wide-band audio gives exactly the plan's `low_hz` and `high_hz`. Audio that was once sampled at 8
/// or 11.025 kHz ends at 4000 or 5512.5 Hz, and telephone audio gives 300 to 3400 Hz.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    /// The lower end.
    pub low_hz: f32,
    /// The upper end.
    pub high_hz: f32,
}

/// Finds the [`Bandwidth`] of a stretch of speech from its spectrum, whatever rate it is stored at.
///
/// The band ends at an edge if what lies above is empty, or is only faint and steady hiss. A band
/// that ends at 4 kHz is a telephone's if it also lacks bass and falls away above 3400 Hz.
///
/// A high voice at 8 kHz has no bass of its own and may be taken for a telephone. Noise that is added
/// after the line, unless it is faint and steady, makes the audio count as wide-band. So does silence.
#[derive(Clone, Debug)]
pub struct BandwidthDetector {
    plan: MelPlan,
    clock: Clock,
    /// From a filter's energy to power per Hz under the usual pre-emphasis, where speech is level.
    weights: Vec<f32>,
}

impl BandwidthDetector {
    /// A detector for the energies of `plan`. It sees only the edges that lie within its filters.
    pub fn new(plan: &MelPlan) -> Self {
        let widths = plan
            .edges_hz()
            .windows(3)
            .map(|edges| (edges[2] - edges[0]).max(1.0));
        let usual = centres_hz(plan)
            .iter()
            .map(|&hz| emphasis(0.97, 16_000, hz.min(8_000.0)));
        let weights = de_emphasis(plan).zip(usual).zip(widths);
        Self {
            plan: plan.clone(),
            clock: Clock::new(plan),
            weights: weights
                .map(|((undo, usual), width)| undo * usual / width)
                .collect(),
        }
    }

    /// Judges a stretch of linear mel energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is not from 0 to 1e32.
    pub fn detect(&self, energies: ArrayView2<'_, f32>) -> Result<Bandwidth> {
        let rows = checked_rows(energies, self.plan.filters())?;
        let frames = self.clock.sample(&rows, self.plan.filters());
        let mean = mean_row(frames.iter().copied(), self.plan.filters());
        let settings = self.plan.settings();
        let whole = Bandwidth {
            low_hz: settings.low_hz,
            high_hz: settings.high_hz,
        };

        let is_telephone = self
            .telephone_loss_db(&mean)
            .is_some_and(|db| db < TELEPHONE_LOSS_DB);
        let ends_at = |&edge_hz: &f32| {
            let hiss_db = if is_telephone {
                TELEPHONE_HISS_DB
            } else {
                HISS_DB
            };
            // Poor resamplers put an image of the strong bass just below twice the edge.
            let above = (SLOPE * edge_hz, 1.75 * edge_hz);
            let level_db = self.ratio_db(&mean, above, (TELEPHONE.low_hz, edge_hz));
            level_db.is_some_and(|db| {
                db < EMPTY_DB || (db < hiss_db && self.is_hiss(&frames, above, db))
            })
        };
        let high_hz = EDGES_HZ.into_iter().find(ends_at).unwrap_or(whole.high_hz);
        Ok(if is_telephone && high_hz <= EDGES_HZ[0] {
            Bandwidth {
                low_hz: whole.low_hz.max(TELEPHONE.low_hz),
                high_hz: TELEPHONE.high_hz,
            }
        } else {
            Bandwidth { high_hz, ..whole }
        })
    }

    fn telephone_loss_db(&self, mean: &[f32]) -> Option<f32> {
        let first_formant = (330.0, 900.0);
        Some(
            self.ratio_db(mean, (60.0, 180.0), first_formant)?
                + self.ratio_db(mean, (60.0, 235.0), first_formant)?
                + self.ratio_db(mean, (3_700.0, 3_950.0), (2_900.0, 3_300.0))?,
        )
    }

    /// How the density in one range of Hz compares with another's, if both can be measured.
    fn ratio_db(&self, energies: &[f32], range: (f32, f32), reference: (f32, f32)) -> Option<f32> {
        let density = |(low_hz, high_hz)| {
            self.density(energies, filters_between(&self.plan, low_hz, high_hz))
        };
        let ratio = density(range) / density(reference);
        ratio.is_finite().then(|| 10.0 * ratio.log10())
    }

    fn density(&self, energies: &[f32], filters: Range<usize>) -> f32 {
        dot(&energies[filters.clone()], &self.weights[filters.clone()]) / filters.len() as f32
    }

    /// Whether a range at `level_db` is steady, or would be empty without its steady part.
    fn is_hiss(&self, frames: &[&[f32]], (low_hz, high_hz): (f32, f32), level_db: f32) -> bool {
        let filters = filters_between(&self.plan, low_hz, high_hz);
        let totals: Vec<f32> = frames.iter().map(|frame| sum(frame)).collect();
        let sounding = self.clock.sounding(&totals).into_iter();
        let levels: Vec<f32> = sounding
            .map(|step| self.density(frames[step], filters.clone()))
            .collect();
        let mut levels = slide(&levels, 1, self.clock.steps(0.02), |a, b| a + b);
        if levels.is_empty() {
            return false;
        }
        let (quiet, loud) = (quantile(&mut levels, 0.2), quantile(&mut levels, 0.98));
        let moving_share = 1.0 - quiet * levels.len() as f32 / sum(&levels);
        10.0 * (loud / quiet).log10() < STEADY_DB
            || level_db + 10.0 * moving_share.log10() < EMPTY_DB
    }
}
