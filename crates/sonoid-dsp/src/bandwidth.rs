//! Finding the frequencies that carry the voice.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::MelPlan;
use crate::error::Result;
use crate::mel::emphasis;

// Levels are densities under the usual pre-emphasis, where speech is about flat, and are relative to
// their mean in this range. The thresholds were read off the long-term spectra of audiobooks,
// children and telephone calls, as they are and through filters, codecs and noise.
const REFERENCE_HZ: Range<f32> = 300.0..3_400.0;

/// Past an upper edge only the window's leakage is left, 40 to 55 dB down. Dull wide-band
/// recordings fall by up to about 30 dB.
const EMPTY_DB: f32 = -35.0;

/// A filter this faint is empty too, if it is as steady as hiss.
const HISS_DB: f32 = -10.0;
/// Hiss has a variance of about 1 on the scale of [`Spectrum::swings`]; any consonant gives more.
const STEADY: f32 = 2.0;
/// Hiss also drowns the top of a dull wide band. So it marks an edge only below this frequency, and
/// only after a fall of [`DROP_DB`].
const HISS_BELOW_HZ: f32 = 5_000.0;

/// No channel for speech ends below this.
const LOWEST_TOP_HZ: f32 = 2_000.0;
/// The band ends if it stays empty up to this multiple. Further up, a poor resampler leaves images.
const STOPBAND: f32 = 1.4;
/// The level of the passband is taken from this fraction of the stopband's start upwards.
const PASSBAND: f32 = 0.55;
/// An edge is where the level has fallen this far below the passband beside it.
const DROP_DB: f32 = 9.0;

/// Below a lower edge the window leaks more, at 35 to 40 dB down. Weak bass is louder than this.
const BASS_DB: f32 = -20.0;
/// The level of the passband is taken from where the bass begins to this multiple of it.
const BASS_PASSBAND: f32 = 3.0;
/// A high voice has nothing below its pitch, so a wide band's lower edge counts only above this.
const HIGHEST_PITCH_HZ: f32 = 330.0;
/// A band that ends below this has been through a line, which may have cut its bass too.
const NARROW_HZ: f32 = 4_800.0;

/// The range of frequencies that carries the voice, within the range of a plan's filters.
///
/// Wide-band audio gives exactly the plan's `low_hz` and `high_hz`. Any other edge is measured: it
/// is where the voice has fallen by 9 dB, which is a little outside a filter's nominal corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    /// The lower edge.
    pub low_hz: f32,
    /// The upper edge.
    pub high_hz: f32,
}

/// Finds the [`Bandwidth`] of speech from its long-term spectrum, whatever rate it is stored at.
///
/// The band has an upper edge if what lies above is empty, or is only faint and steady hiss. Its
/// lower edge is where the voice begins. In a narrow band that is the line's edge or the speaker's
/// pitch, whichever is higher; in a wide band, only an edge above any pitch, at about 400 Hz or more, is reported.
///
/// Noise that is added after the line, unless it is faint and steady, makes the audio count as
/// wide-band. So does silence.
#[derive(Clone, Debug)]
pub struct BandwidthDetector {
    plan: MelPlan,
    /// From a filter's energy to its density under the usual pre-emphasis.
    weights: Vec<f64>,
    /// The independent bins in each filter. Steady noise varies less in a filter that has more.
    bins: Vec<f64>,
}

/// The long-term spectrum of a stretch, with a value for each filter.
struct Spectrum {
    levels_db: Vec<f32>,
    /// The variance over time, as a multiple of what steady noise has.
    swings: Vec<f32>,
}

impl BandwidthDetector {
    /// A detector for the energies of `plan`. It sees only the edges that lie within its filters.
    pub fn new(plan: &MelPlan) -> Self {
        let settings = plan.settings();
        let frame_seconds = settings.frame_length as f32 / settings.sample_rate as f32;
        let filter = |(edges, undo): (&[f32], f32)| {
            let width_hz = (edges[2] - edges[0]).max(1.0);
            let usual = emphasis(0.97, 16_000, edges[1].min(8_000.0));
            let bins = 1.0 + 0.5 * width_hz * frame_seconds;
            (f64::from(undo * usual / width_hz), f64::from(bins))
        };
        let filters = plan.edges_hz().windows(3).zip(plan.de_emphasis());
        let (weights, bins) = filters.map(filter).unzip();
        Self {
            plan: plan.clone(),
            weights,
            bins,
        }
    }

    /// Judges a stretch of linear mel energies, frames by filters.
    ///
    /// # Errors
    ///
    /// If the columns are not the plan's filters, or an energy is not from 0 to 1e32.
    pub fn detect(&self, energies: ArrayView2<'_, f32>) -> Result<Bandwidth> {
        let spectrum = self.spectrum(&self.plan.checked_energies(energies)?);
        let high_hz = self.upper_edge(&spectrum);
        let is_narrow = high_hz.is_some_and(|hz| hz < NARROW_HZ);
        let low_hz = self.lower_edge(&spectrum.levels_db, is_narrow);
        // A gap below the whole sound is not where it ends.
        let high_hz = high_hz.filter(|&high| low_hz.is_none_or(|low| low < high));
        Ok(Bandwidth {
            low_hz: low_hz.unwrap_or(self.plan.settings().low_hz),
            high_hz: high_hz.unwrap_or(self.plan.settings().high_hz),
        })
    }

    /// Silence gives NaN, which passes no test for an edge.
    fn spectrum(&self, energies: &[f32]) -> Spectrum {
        let filters = self.plan.filters();
        let (mut sums, mut squares) = (vec![0.0; filters], vec![0.0; filters]);
        let mut frames = 0.0;
        for frame in energies.chunks_exact(filters) {
            for ((sum, square), &energy) in sums.iter_mut().zip(&mut squares).zip(frame) {
                *sum += f64::from(energy);
                *square += f64::from(energy).powi(2);
            }
            frames += 1.0;
        }
        let density = |filter: usize| sums[filter] * self.weights[filter];
        let reference = self.plan.filters_within(REFERENCE_HZ);
        let reference = reference.clone().map(density).sum::<f64>() / reference.len() as f64;
        let level_db = |filter| 10.0 * (density(filter) / reference).log10() as f32;
        let swing =
            |i: usize| ((frames * squares[i] / sums[i].powi(2) - 1.0) * self.bins[i]) as f32;
        Spectrum {
            levels_db: (0..filters).map(level_db).collect(),
            swings: (0..filters).map(swing).collect(),
        }
    }

    fn upper_edge(&self, Spectrum { levels_db, swings }: &Spectrum) -> Option<f32> {
        let is_empty = |filter: usize| levels_db[filter] < EMPTY_DB;
        let is_hiss = |filter: usize| levels_db[filter] < HISS_DB && swings[filter] < STEADY;
        let mut starts = self.plan.filters_within(LOWEST_TOP_HZ..f32::INFINITY);
        starts.find_map(|start| {
            let hz = self.plan.centers_hz()[start];
            let stopband = self.plan.filters_within(hz..STOPBAND * hz);
            if stopband.len() < 3 || !stopband.clone().all(|i| is_empty(i) || is_hiss(i)) {
                return None;
            }
            let passband = self.plan.filters_within(PASSBAND * hz..hz);
            let edge_db = median(&levels_db[passband])? - DROP_DB;
            let stop_db = median(&levels_db[stopband])?;
            let is_edge = stop_db < EMPTY_DB || (hz < HISS_BELOW_HZ && stop_db < edge_db);
            let last = levels_db[..start].iter().rposition(|&db| db > edge_db)?;
            is_edge.then(|| self.boundary_hz(last + 1))
        })
    }

    fn lower_edge(&self, levels_db: &[f32], is_narrow: bool) -> Option<f32> {
        let start = levels_db.iter().position(|&db| db > BASS_DB)?;
        let hz = self.plan.centers_hz()[start];
        if start == 0 || (!is_narrow && hz < HIGHEST_PITCH_HZ) {
            return None;
        }
        let passband = self.plan.filters_within(hz..BASS_PASSBAND * hz);
        let edge_db = median(&levels_db[passband])? - DROP_DB;
        let first = (start..levels_db.len()).find(|&filter| levels_db[filter] > edge_db)?;
        Some(self.boundary_hz(first))
    }

    /// Halfway between a filter's centre and that of the one below it.
    fn boundary_hz(&self, filter: usize) -> f32 {
        let edges_hz = self.plan.edges_hz();
        edges_hz[filter].midpoint(edges_hz[filter + 1])
    }
}

fn median(values: &[f32]) -> Option<f32> {
    let mut values = values.to_vec();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
