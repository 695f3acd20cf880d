//! Whether a sound that rises above the background is a voice.

use sonoid_simd::spectrum::compress;
use sonoid_simd::{Matrix, multiply};

use super::Clock;
use super::activity::DB;
use super::series::{add_products, mean_row, sum};

/// No filter counts for more than this departure from its usual level.
const LARGEST_DEPARTURE_DB: f32 = 14.0;

/// A voice has moved on to another sound after these times; a machine's drift has not.
const DRIFT_SECONDS: [f32; 2] = [0.15, 0.25];

/// A frame is tonal if less than this share of its energy lies outside its two highest peaks.
const LEAST_SPREAD: f32 = 0.02;

/// Measures how the fine shape of the spectrum moves.
///
/// Harmonics and formants stay for a few frames and then move on. The shape of a noise is new in
/// every frame however its level changes, and that of a chord or a buzzer never moves. So the
/// departure of each frame's shape from the mean shape is correlated with that of the nearest frame
/// that shares no samples with it, less the correlation that remains a syllable later.
#[derive(Clone, Debug)]
pub(super) struct Movement {
    filters: usize,
    clock: Clock,
    /// Takes logarithms to decibels above the mean of the neighbouring filters.
    fine_shape: Vec<f32>,
}

impl Movement {
    pub(super) fn new(filters: usize, clock: Clock) -> Self {
        let reach = (3 * filters / 16).max(1);
        let mut fine_shape = vec![0.0; filters * filters];
        for to in 0..filters {
            fine_shape[to * filters + to] = DB;
            for shifted in to..=to + 2 * reach {
                let from = shifted.saturating_sub(reach).min(filters - 1);
                fine_shape[from * filters + to] -= DB / (2 * reach + 1) as f32;
            }
        }
        Self {
            filters,
            clock,
            fine_shape,
        }
    }

    /// The correlation in dB², times the root of the number of frames that show it. Noise gives
    /// about 0, and three seconds of speech in as much noise seldom less than 15.
    pub(super) fn evidence(&self, masked: &[f32], active: &[bool]) -> f32 {
        let departures = self.departures(masked, active);
        let mut rows = departures.chunks_exact(self.filters);
        let rows: Vec<_> = active
            .iter()
            .map(|&active| if active { rows.next() } else { None })
            .collect();
        let correlate = |lags: &[usize]| {
            let (mut sums, mut pairs) = (vec![0.0; self.filters], 0.0f32);
            for pair in lags
                .iter()
                .flat_map(|&lag| rows.iter().zip(rows.iter().skip(lag)))
            {
                if let (Some(earlier), Some(later)) = pair {
                    add_products(&mut sums, earlier, later);
                    pairs += 1.0;
                }
            }
            (sums, pairs)
        };
        let (mut near, near_pairs) = correlate(&[self.clock.apart]);
        let (far, far_pairs) = correlate(&DRIFT_SECONDS.map(|seconds| self.clock.steps(seconds)));

        // A wandering whine moves a few filters only, so the extremes are left out.
        near.sort_unstable_by(f32::total_cmp);
        let trimmed = &near[self.filters / 18..self.filters - self.filters / 18];
        // The added pairs discount what rests on few frames.
        let drift = (sum(&far) / self.filters as f32 / (far_pairs + 10.0)).max(0.0);
        (sum(trimmed) / trimmed.len() as f32 - drift * near_pairs) / (near_pairs + 20.0).sqrt()
    }

    fn departures(&self, masked: &[f32], active: &[bool]) -> Vec<f32> {
        let filters = self.filters;
        let rows = masked.chunks_exact(filters).zip(active);
        let mut logs = rows
            .filter_map(|(row, &active)| active.then_some(row))
            .collect::<Vec<_>>()
            .concat();
        compress(&mut logs, 1.0, 0.0, None);
        let mut shapes = vec![0.0; logs.len()];
        let fine_shape = Matrix::new(&self.fine_shape, filters, filters);
        multiply(
            Matrix::new(&logs, logs.len() / filters, filters),
            fine_shape,
            &mut shapes,
        );
        let mean = mean_row(shapes.chunks_exact(filters), filters);
        for shape in shapes.chunks_exact_mut(filters) {
            for (value, mean) in shape.iter_mut().zip(&mean) {
                *value = (*value - mean).clamp(-LARGEST_DEPARTURE_DB, LARGEST_DEPARTURE_DB);
            }
        }
        shapes
    }
}

/// Whether a frame is one or two tones, either as it is or once the `background` is taken away.
/// Sweeps, sirens and dialling move as a voice does, but are this simple.
pub(super) fn is_tonal(frame: &[f32], background: &[f32]) -> bool {
    // Noise seldom reaches three times its mean.
    let excess = frame
        .iter()
        .zip(background)
        .map(|(energy, noise)| (energy - 3.0 * noise).max(0.0));
    has_two_peaks_only(frame.to_vec()) || has_two_peaks_only(excess.collect())
}

fn has_two_peaks_only(mut energies: Vec<f32>) -> bool {
    let (total, filters) = (sum(&energies), energies.len());
    let reach = (filters + 20) / 40;
    for _ in 0..2 {
        let peak = (0..filters)
            .max_by(|&a, &b| energies[a].total_cmp(&energies[b]))
            .unwrap_or(0);
        energies[peak.saturating_sub(reach)..filters.min(peak + reach + 1)].fill(0.0);
    }
    sum(&energies) <= LEAST_SPREAD * total
}
