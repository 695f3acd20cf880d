//! Many mixtures, with lanes across them.

use fearless_simd::prelude::*;

use super::packing::{Panels, Parameters};
use super::total::Total;
use crate::dispatch;
use crate::line::{LANES, Line, store_part};

/// Frames and components whose costs are held at once.
const ROWS: usize = 8;
const COMPONENTS: usize = 16;
/// Frames that meet those components while their parameters are in cache.
const TILES: usize = 8;

/// Mixtures of the same dimensions, packed to be scored together.
#[derive(Clone, Debug)]
pub struct Bank {
    /// For each sixteen models, a panel for each component.
    pub(super) panels: Panels,
    components: usize,
    models: usize,
}

impl Bank {
    /// Packs one or more mixtures.
    pub fn new(models: &[Parameters<'_>]) -> Self {
        // A shared centre would make one model's rounding depend on the others.
        Self::centred(models, &vec![0.0; models[0].dimensions()])
    }

    pub(super) fn centred(models: &[Parameters<'_>], centre: &[f32]) -> Self {
        let components = models.iter().fold(0, |most, m| m.weights.len().max(most));
        let mut panels = Panels::new(models.len().div_ceil(LANES) * components, centre.len());
        for (index, model) in models.iter().enumerate() {
            assert_eq!(model.dimensions(), centre.len());
            for (panel, component) in (index / LANES * components..).zip(model.components()) {
                panels.set(panel, index % LANES, component, centre);
            }
        }
        Self {
            panels,
            components,
            models: models.len(),
        }
    }

    /// Writes natural log densities as frames by models.
    pub fn score(&self, frames: &[f32], out: &mut [f32]) {
        let dimensions = self.panels.dimensions;
        assert_eq!(frames.len() * self.models, out.len() * dimensions);
        let mut padded = frames.to_vec();
        padded.resize(frames.len().next_multiple_of(ROWS * dimensions), 0.0);
        dispatch!(simd => self.score_with(simd, &padded, out));
    }

    #[inline(always)]
    fn score_with<S: Simd>(&self, simd: S, frames: &[f32], out: &mut [f32]) {
        let tile_values = ROWS * self.panels.dimensions;
        let mut costs = [[Line::ZERO; ROWS]; COMPONENTS];
        let mut totals = [[Total::new(simd); ROWS]; TILES];
        for first_model in (0..self.models).step_by(LANES) {
            let start = first_model / LANES * self.components;
            let end = start + self.components;
            let outs = out.chunks_mut(TILES * ROWS * self.models);
            for (frames, out) in frames.chunks(TILES * tile_values).zip(outs) {
                for first in (start..end).step_by(COMPONENTS) {
                    let costs = &mut costs[..COMPONENTS.min(end - first)];
                    for (frames, totals) in frames.chunks(tile_values).zip(&mut totals) {
                        let mut minima = [Line::INFINITE; ROWS];
                        for (panel, costs) in (first..).zip(&mut *costs) {
                            self.panels
                                .write_costs(simd, panel, frames, (costs, &mut minima));
                        }
                        let more = Total::of_table(simd, costs, &minima);
                        if first == start {
                            *totals = more;
                        } else {
                            for (total, more) in totals.iter_mut().zip(more) {
                                total.merge(simd, more);
                            }
                        }
                    }
                }
                for (total, out) in totals
                    .as_flattened()
                    .iter()
                    .zip(out.chunks_mut(self.models))
                {
                    store_part(total.log_densities(simd), &mut out[first_model..]);
                }
            }
        }
    }
}
