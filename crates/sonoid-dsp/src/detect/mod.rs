//! What a stretch of mel energies holds: where the speech is, and which frequencies carry it.

mod activity;
mod bandwidth;
mod series;
mod speech;
mod voice;

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::ops::Range;

use ndarray::ArrayView2;

use crate::MelPlan;
use crate::error::{Result, check_energies, check_size};
use crate::matrix::row_major;
pub use bandwidth::{Bandwidth, BandwidthDetector};
pub use speech::{Speech, SpeechDetector};

/// Above what any samples in range give, and low enough for sums not to overflow.
const MAX_ENERGY: f32 = 1e32;

/// A frame this far below the loudest one, 80 dB, is digital silence and says nothing of the noise.
const SILENCE: f32 = 1e-8;

fn checked_rows(energies: ArrayView2<'_, f32>, filters: usize) -> Result<Cow<'_, [f32]>> {
    check_size("filters", energies.ncols(), filters)?;
    let rows = row_major(energies);
    check_energies(&rows, MAX_ENERGY)?;
    Ok(rows)
}

fn centres_hz(plan: &MelPlan) -> &[f32] {
    &plan.edges_hz()[1..=plan.filters()]
}

/// The filters that peak within a range. There may be none.
fn filters_between(plan: &MelPlan, low_hz: f32, high_hz: f32) -> Range<usize> {
    let below = |hz| centres_hz(plan).partition_point(|&centre| centre < hz);
    below(low_hz)..below(high_hz)
}

/// The power gain of pre-emphasis, kept off zero so that it can be undone.
fn emphasis(coefficient: f32, sample_rate: u32, hz: f32) -> f32 {
    let half_angle = TAU / 2.0 * hz / sample_rate as f32;
    ((1.0 - coefficient).powi(2) + 4.0 * coefficient * half_angle.sin().powi(2)).max(1e-6)
}

/// For each filter, the factor that undoes the plan's pre-emphasis.
pub(crate) fn de_emphasis(plan: &MelPlan) -> impl Iterator<Item = f32> {
    let settings = plan.settings();
    let undo = |&hz| emphasis(settings.pre_emphasis, settings.sample_rate, hz).recip();
    centres_hz(plan).iter().map(undo)
}

/// The detectors' clock. They look at a frame about every 10 ms, whatever the plan's hop.
#[derive(Clone, Copy, Debug)]
struct Clock {
    /// The plan's frames in a step.
    stride: usize,
    step_seconds: f32,
    /// The steps after which two frames share next to no samples.
    apart: usize,
}

impl Clock {
    fn new(plan: &MelPlan) -> Self {
        let stride = ((0.01 / plan.hop_seconds()).round() as usize).max(1);
        let overlap = plan.settings().frame_length as f32 / (stride * plan.settings().hop) as f32;
        Self {
            stride,
            step_seconds: stride as f32 * plan.hop_seconds(),
            apart: (overlap.round() as usize).clamp(1, 16),
        }
    }

    fn steps(self, seconds: f32) -> usize {
        ((seconds / self.step_seconds).round() as usize).max(1)
    }

    /// One of `rows` for each step.
    fn sample(self, rows: &[f32], filters: usize) -> Vec<&[f32]> {
        rows.chunks_exact(filters).step_by(self.stride).collect()
    }

    /// The steps that are not digital silence and share no samples with it, given their energies.
    fn sounding(self, totals: &[f32]) -> Vec<usize> {
        let least = (SILENCE * series::max(totals)).max(1e-30);
        let loud: Vec<bool> = totals.iter().map(|&total| total > least).collect();
        let clear = series::erode(&loud, self.apart);
        (0..totals.len()).filter(|&step| clear[step]).collect()
    }
}
