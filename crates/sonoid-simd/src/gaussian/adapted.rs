//! Many mixtures adapted from one, scored on the components that it selects for each frame.
//!
//! Frames are grouped by selected component, so each speaker's parameters are read once.

use fearless_simd::prelude::*;

use super::bank::Bank;
use super::choice::Choice;
use super::mixture::Mixture;
use super::packing::{Parameters, cost_per_square};
use super::total::Total;
use crate::line::{LANES, Line, Vector, is_wide, prefetch_part, store_part};
use crate::{dispatch, tile};

/// Frames of a register tile. A component is selected for few frames, so more would be wasted.
const ROWS: usize = 4;

/// A background mixture and speakers with the same components and dimensions.
#[derive(Clone, Debug)]
pub struct Adapted {
    background: Mixture,
    packed: Speakers,
    speakers: usize,
}

#[derive(Clone, Debug)]
enum Speakers {
    /// With the background's variances, a speaker's cost is the background's plus a linear
    /// function of the frame. For each sixteen speakers and each component: slopes, then offset.
    Linear(Vec<Line>),
    Full(Bank),
}

impl Adapted {
    /// Packs speakers, at half the size if all have the variances of `background`.
    pub fn new(background: Parameters<'_>, speakers: &[Parameters<'_>]) -> Self {
        let mixture = Mixture::new(background);
        let centre = mixture.centre.point();
        let components = mixture.components;
        assert!(speakers.iter().all(|s| s.weights.len() == components));
        let linear = background.weights.iter().all(|&weight| weight > 0.0)
            && speakers.iter().all(|s| s.variances == background.variances);
        let packed = if linear {
            Speakers::Linear(pack_linear(background, speakers, centre))
        } else {
            Speakers::Full(Bank::centred(speakers, centre))
        };
        Self {
            background: mixture,
            packed,
            speakers: speakers.len(),
        }
    }

    /// Writes natural log densities under each frame's `top` components: the background's, and
    /// the speakers' as frames by speakers. Scratch memory grows with the number of frames.
    pub fn score(&self, frames: &[f32], top: usize, background: &mut [f32], out: &mut [f32]) {
        assert_eq!(out.len(), background.len() * self.speakers);
        let choices = self.background.choose(frames, top, background);
        let work = Work::new(&self.background, &choices, top);
        let mut centred = vec![0.0; frames.len().next_multiple_of(LANES)];
        dispatch!(simd => {
            self.background.centre.subtract(simd, frames, &mut centred);
            self.score_with(simd, &work, &centred, out);
        });
    }

    #[inline(always)]
    fn score_with<S: Simd>(&self, simd: S, work: &Work, frames: &[f32], out: &mut [f32]) {
        let panels = self.speakers.div_ceil(LANES);
        let together = match self.packed {
            Speakers::Linear(_) if is_wide::<S>() => panels / 4 * 4,
            _ => 0,
        };
        if const { is_wide::<S>() } {
            self.score_panels::<S, 4>(simd, work, frames, 0..together, out);
        }
        self.score_panels::<S, 1>(simd, work, frames, together..panels, out);
    }

    #[inline(always)]
    fn score_panels<S: Simd, const N: usize>(
        &self,
        simd: S,
        work: &Work,
        frames: &[f32],
        panels: std::ops::Range<usize>,
        out: &mut [f32],
    ) {
        let components = self.background.components;
        let mut totals = Vec::new();
        for panel in panels.step_by(N) {
            totals.clear();
            totals.resize(out.len() / self.speakers, [Total::new(simd); N]);
            for (component, span) in work.starts.windows(2).enumerate() {
                let index = panel * components + component;
                let tiles = work.pairs[span[0]..span[1]].chunks(ROWS);
                let count = tiles.len();
                for (part, pairs) in tiles.enumerate() {
                    // A large gallery would otherwise stall each component's first tile.
                    for column in 0..N {
                        prefetch_part(self.lines(index + column * components + 1), part, count);
                    }
                    let costs = self.costs::<S, N>(simd, index, frames, pairs);
                    for (&(frame, _), costs) in pairs.iter().zip(&costs) {
                        for (total, &cost) in totals[frame as usize].iter_mut().zip(costs) {
                            total.add(simd, cost);
                        }
                    }
                }
            }
            for (totals, out) in totals.iter().zip(out.chunks_mut(self.speakers)) {
                for (panel, total) in (panel..).zip(totals) {
                    store_part(total.log_densities(simd), &mut out[panel * LANES..]);
                }
            }
        }
    }

    /// The parameters of one component for sixteen speakers. There are none past the last.
    #[inline(always)]
    fn lines(&self, index: usize) -> &[Line] {
        let dimensions = self.background.panels.dimensions;
        let (lines, size) = match &self.packed {
            Speakers::Linear(lines) => (&lines[..], dimensions + 1),
            Speakers::Full(bank) => (bank.panels.axes.as_flattened(), 2 * dimensions),
        };
        lines
            .get(index * size..(index + 1) * size)
            .unwrap_or_default()
    }

    /// One component's costs for up to `ROWS` frames and `N` panels of speakers.
    #[inline(always)]
    fn costs<S: Simd, const N: usize>(
        &self,
        simd: S,
        index: usize,
        frames: &[f32],
        pairs: &[(u32, f32)],
    ) -> tile::Tile<S, ROWS, N> {
        let (components, dimensions) = (
            self.background.components,
            self.background.panels.dimensions,
        );
        let mut rows = [frames; ROWS];
        let mut costs = [[Vector::splat(simd, 0.0); N]; ROWS];
        for row in 0..ROWS {
            let (frame, cost) = pairs[row.min(pairs.len() - 1)];
            rows[row] = &frames[frame as usize * dimensions..];
            costs[row] = [Vector::splat(simd, cost); N];
        }
        match &self.packed {
            Speakers::Linear(lines) => {
                let size = dimensions + 1;
                let (lines, stride) = (&lines[index * size..], components * size);
                costs = tile::product(simd, costs, rows, tile::runs(lines, stride, dimensions));
                for column in 0..N {
                    let offset = lines[column * stride + dimensions].load(simd);
                    for costs in &mut costs {
                        costs[column] += offset;
                    }
                }
            }
            Speakers::Full(bank) => {
                for column in 0..N {
                    let (start, axes) = bank.panels.panel(simd, index + column * components);
                    let full = tile::distances(simd, start, rows, axes);
                    for (costs, cost) in costs.iter_mut().zip(full) {
                        costs[column] = cost;
                    }
                }
            }
        }
        costs
    }
}

/// With m = μ - centre and δ = μ′ - μ, (x - m - δ)² = (x - m)² - 2δx + δ(2m + δ).
fn pack_linear(
    background: Parameters<'_>,
    speakers: &[Parameters<'_>],
    centre: &[f32],
) -> Vec<Line> {
    let size = centre.len() + 1;
    let panel_size = background.weights.len() * size;
    let mut lines = vec![Line::ZERO; speakers.len().div_ceil(LANES) * panel_size];
    for (panel, speakers) in lines.chunks_mut(panel_size).zip(speakers.chunks(LANES)) {
        for (lane, speaker) in speakers.iter().enumerate() {
            let pairs = background.components().zip(speaker.components());
            for (lines, (from, to)) in panel.chunks_mut(size).zip(pairs) {
                let mut offset = (f64::from(from.weight) / f64::from(to.weight)).log2();
                for (axis, (mean, variance)) in from.axes().enumerate() {
                    let shift = f64::from(to.mean[axis]) - mean;
                    let pull = shift * cost_per_square(variance);
                    lines[axis].0[lane] = (-2.0 * pull) as f32;
                    offset += pull * (2.0 * (mean - f64::from(centre[axis])) + shift);
                }
                lines[size - 1].0[lane] = offset as f32;
            }
        }
    }
    lines
}

/// The frames that selected each component, with the background's cost.
struct Work {
    pairs: Vec<(u32, f32)>,
    starts: Vec<usize>,
}

impl Work {
    fn new(background: &Mixture, choices: &[Choice], top: usize) -> Self {
        let mut starts = vec![0; background.components + 1];
        for choice in choices {
            starts[choice.component as usize] += 1;
        }
        for component in 1..starts.len() {
            starts[component] += starts[component - 1];
        }
        // Filling each group from its end turns the ends into starts.
        let mut pairs = vec![(0, 0.0); choices.len()];
        for (frame, choices) in choices.chunks(top).enumerate().rev() {
            for choice in choices {
                let start = &mut starts[choice.component as usize];
                *start -= 1;
                pairs[*start] = (frame as u32, choice.cost);
            }
        }
        Self { pairs, starts }
    }
}
