//! One mixture, with lanes across its components.

use fearless_simd::prelude::*;

use super::block::{BLOCK, Block, Centre, blocks};
use super::choice::Choice;
use super::packing::{Panels, Parameters};
use super::total;
use crate::dispatch;
use crate::line::{LANES, Vector, row_minima, set_bits, store_part};

/// A mixture packed for scoring.
#[derive(Clone, Debug)]
pub struct Mixture {
    pub(super) panels: Panels,
    pub(super) centre: Centre,
    pub(super) components: usize,
}

impl Mixture {
    /// Packs a mixture.
    pub fn new(parameters: Parameters<'_>) -> Self {
        let centre = parameters.centre();
        Self {
            panels: Panels::of_mixture(parameters, &centre),
            centre: Centre::new(&centre),
            components: parameters.weights.len(),
        }
    }

    /// Writes the natural log density of each frame and, if asked, the posteriors as frames by
    /// components.
    pub fn score(&self, frames: &[f32], log_densities: &mut [f32], posteriors: Option<&mut [f32]>) {
        assert_eq!(frames.len(), log_densities.len() * self.panels.dimensions);
        dispatch!(simd => self.score_with(simd, frames, log_densities, posteriors));
    }

    #[inline(always)]
    fn score_with<S: Simd>(
        &self,
        simd: S,
        frames: &[f32],
        log_densities: &mut [f32],
        posteriors: Option<&mut [f32]>,
    ) {
        let mut block = Block::new(&self.panels);
        let mut posteriors = posteriors.map(|all| all.chunks_mut(self.components));
        let blocks = blocks(frames, self.panels.dimensions);
        for (frames, out) in blocks.zip(log_densities.chunks_mut(BLOCK)) {
            block.score(simd, (&self.panels, &self.centre), frames);
            let totals = block.exponentiate(
                simd,
                #[inline(always)]
                |densities, _, _, line| line.store(densities),
            );
            out.copy_from_slice(&totals.log_densities[..out.len()]);
            for (row, posteriors) in (0..block.rows).zip(posteriors.iter_mut().flatten()) {
                for (lines, out) in block.table.iter().zip(posteriors.chunks_mut(LANES)) {
                    store_part(lines[row].load(simd) * totals.normalizers[row], out);
                }
            }
        }
    }

    /// Writes each frame's `top` best components, best first, and its log density under them alone.
    ///
    /// `top` is from 1 to the number of components.
    pub fn select(&self, frames: &[f32], top: usize, best: &mut [u32], log_densities: &mut [f32]) {
        let choices = self.choose(frames, top, log_densities);
        assert_eq!(best.len(), choices.len());
        for (best, choice) in best.iter_mut().zip(choices) {
            *best = choice.component;
        }
    }

    pub(super) fn choose(
        &self,
        frames: &[f32],
        top: usize,
        log_densities: &mut [f32],
    ) -> Vec<Choice> {
        assert!((1..=self.components).contains(&top));
        assert_eq!(frames.len(), log_densities.len() * self.panels.dimensions);
        let mut choices = Vec::with_capacity(log_densities.len() * top);
        dispatch!(simd => {
            self.choose_with(simd, frames, top, &mut choices);
            total::of_choices(simd, &choices, top, log_densities);
        });
        choices
    }

    #[inline(always)]
    fn choose_with<S: Simd>(&self, simd: S, frames: &[f32], top: usize, out: &mut Vec<Choice>) {
        let mut block = Block::new(&self.panels);
        let mut candidates = Vec::new();
        for frames in blocks(frames, self.panels.dimensions) {
            block.score(simd, (&self.panels, &self.centre), frames);
            for group in 0..block.groups() {
                let bounds = cost_bounds(simd, block.lane_minima(simd, group), top);
                for (row, bound) in (group * LANES..block.rows).zip(bounds) {
                    candidates.clear();
                    for (first, panels) in (0..).step_by(4 * LANES).zip(block.table.chunks(4)) {
                        let mut within = 0;
                        for (panel, lines) in panels.iter().enumerate() {
                            let mask = lines[row].load(simd).simd_le(bound).to_bitmask();
                            within |= mask << (panel * LANES);
                        }
                        for offset in set_bits(within).filter(|bit| first + bit < self.components) {
                            candidates.push(Choice {
                                cost: panels[offset / LANES][row].0[offset % LANES],
                                component: (first + offset) as u32,
                            });
                        }
                    }
                    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
                    // Only a frame that is not finite has too few candidates.
                    candidates.resize(top, Choice::NONE);
                    out.extend_from_slice(&candidates);
                }
            }
        }
    }
}

/// For each frame, a cost that at least `top` components do not exceed, and seldom many more: the
/// `top`-th lowest of its lane minima.
#[inline(always)]
fn cost_bounds<S: Simd>(simd: S, mut minima: [Vector<S>; LANES], top: usize) -> [f32; LANES] {
    if top > LANES {
        return [f32::INFINITY; LANES];
    }
    let infinity = Vector::splat(simd, f32::INFINITY);
    let mut bounds = row_minima(minima).to_array();
    for _ in 1..top {
        for (minima, bound) in minima.iter_mut().zip(bounds) {
            *minima = minima.simd_gt(bound).select(*minima, infinity);
        }
        bounds = row_minima(minima).to_array();
    }
    bounds
}
