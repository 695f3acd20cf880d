//! Sums of frames weighted by their posteriors.
//!
//! Most sums are taken in f32 about the mixture's centre. Where that would cancel, for a component
//! or a frame that lies many deviations away, they are taken in f64.

use std::f32::consts::LN_2;

use fearless_simd::prelude::*;

use super::block::{BLOCK, Block, Totals, blocks};
use super::mixture::Mixture;
use super::partial::{Kept, PartialSums};
use crate::dispatch;
use crate::line::{LANES, Vector, set_bits};

/// A posterior below this share of the frame's largest counts as zero. Squares weigh the tails
/// more, so they get a lower bar.
const NEGLIGIBLE: f32 = 3e-5;
const NEGLIGIBLE_WITH_SQUARES: f32 = 4e-6;

/// The cost of a distance of about 32 deviations, up to which f32 keeps three digits of a variance.
const REACH: f32 = 740.0;

/// Where sums are added.
#[derive(Debug)]
pub struct Moments<'a> {
    /// Σ p for each component.
    pub counts: &'a mut [f64],
    /// Σ p·x as components by dimensions.
    pub first: &'a mut [f64],
    /// Σ p·x², if wanted, likewise.
    pub second: Option<&'a mut [f64]>,
}

impl Moments<'_> {
    /// Adds one frame to one component.
    #[inline(always)]
    pub fn add(&mut self, component: usize, weight: f64, frame: &[f32]) {
        let row = component * frame.len()..(component + 1) * frame.len();
        self.counts[component] += weight;
        for (sum, &value) in self.first[row.clone()].iter_mut().zip(frame) {
            *sum += weight * f64::from(value);
        }
        if let Some(second) = &mut self.second {
            for (sum, &value) in second[row].iter_mut().zip(frame) {
                *sum += weight * f64::from(value).powi(2);
            }
        }
    }

    /// Adds sums of x - `centre`, then of its square if wanted, then of 1.
    #[inline(always)]
    pub(super) fn add_centred(&mut self, component: usize, sums: &[f32], centre: &[f32]) {
        let count = f64::from(sums[sums.len() - 1]);
        let row = component * centre.len()..(component + 1) * centre.len();
        let axes = sums.iter().zip(centre);
        self.counts[component] += count;
        for (out, (&sum, &centre)) in self.first[row.clone()].iter_mut().zip(axes.clone()) {
            *out += f64::from(sum) + count * f64::from(centre);
        }
        if let Some(second) = &mut self.second {
            let squares = second[row].iter_mut().zip(&sums[centre.len()..]);
            for ((out, &square), (&sum, &centre)) in squares.zip(axes) {
                let centre = f64::from(centre);
                *out += f64::from(square) + centre * (2.0 * f64::from(sum) + count * centre);
            }
        }
    }
}

impl Mixture {
    /// Adds the moments of `frames` to `moments` and returns the sum of their log densities.
    ///
    /// A posterior below 3 · 10⁻⁵ of the frame's largest counts as zero, or below 4 · 10⁻⁶ if
    /// squares are summed. Partial sums are f32, so pass no more than a few thousand frames
    /// at once.
    pub fn accumulate(&self, frames: &[f32], mut moments: Moments<'_>) -> f64 {
        dispatch!(simd => self.accumulate_with(simd, frames, &mut moments))
    }

    #[inline(always)]
    fn accumulate_with<S: Simd>(&self, simd: S, frames: &[f32], moments: &mut Moments<'_>) -> f64 {
        let (panels, dimensions) = (&self.panels, self.panels.dimensions);
        let mut remote = vec![0; panels.count()];
        for (panel, remote) in remote.iter_mut().enumerate() {
            *remote = panels.beyond(simd, panel, REACH) & self.lanes_of(panel);
        }
        let lowest_log = -LN_2 * (panels.lowest_cost() + REACH + dimensions as f32);
        let mut block = Block::new(panels);
        let mut kept: Vec<Kept> = vec![[0; BLOCK]; panels.count()];
        let squares = moments.second.is_some();
        let bar = if squares {
            NEGLIGIBLE_WITH_SQUARES
        } else {
            NEGLIGIBLE
        };
        let mut partial = PartialSums::new(panels, squares);
        let mut log_sums = [0.0; LANES];

        for (frames, next) in blocks(frames, dimensions) {
            block.score(simd, (panels, &self.centre), (frames, next));
            let totals = prune(simd, &mut block, &mut kept, bar);
            let logs = &totals.log_densities[..block.rows];
            for logs in logs.chunks(LANES) {
                for (sum, &log) in log_sums.iter_mut().zip(logs) {
                    *sum += f64::from(log);
                }
            }
            let near = logs
                .iter()
                .fold(true, |all, &log| all & (log >= lowest_log));
            if near {
                partial.add(simd, &block, &kept, &totals.normalizers);
            }
            for (panel, &remote) in remote.iter().enumerate() {
                let lanes = if near { remote } else { self.lanes_of(panel) };
                if lanes == 0 {
                    continue;
                }
                for (row, frame) in frames.chunks_exact(dimensions).enumerate() {
                    for lane in set_bits((kept[panel][row] & lanes).into()) {
                        let posterior = block.table[panel][row].0[lane] * totals.normalizers[row];
                        moments.add(panel * LANES + lane, posterior.into(), frame);
                    }
                }
            }
        }
        for (panel, remote) in remote.iter().enumerate() {
            for lane in set_bits((self.lanes_of(panel) & !remote).into()) {
                let sums = partial.of(panel, lane);
                moments.add_centred(panel * LANES + lane, sums, self.centre.point());
            }
        }
        log_sums.iter().sum()
    }

    /// A bit for each lane of a panel that holds a component.
    fn lanes_of(&self, panel: usize) -> u16 {
        u16::MAX >> ((panel + 1) * LANES).saturating_sub(self.components)
    }
}

/// Turns the block's costs into relative densities, with zeros for those under `bar`.
#[inline(always)]
fn prune<S: Simd>(simd: S, block: &mut Block, kept: &mut [Kept], bar: f32) -> Totals {
    let totals = block.exponentiate(
        simd,
        #[inline(always)]
        |densities, panel, row, line| {
            let counts = densities.simd_ge(bar);
            line.store(counts.select(densities, Vector::splat(simd, 0.0)));
            kept[panel][row] = counts.to_bitmask() as u16;
        },
    );
    if block.rows < BLOCK {
        kept.iter_mut().for_each(|kept| kept[block.rows..].fill(0));
    }
    totals
}
