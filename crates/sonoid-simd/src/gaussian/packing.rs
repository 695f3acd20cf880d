//! From weights, means and variances to panels.

use std::f64::consts::{LOG2_E, TAU};

use fearless_simd::prelude::*;

use crate::line::{LANES, Line, Vector, is_wide};
use crate::tile;

/// A mixture of at least one component and one dimension.
#[derive(Clone, Copy, Debug)]
pub struct Parameters<'a> {
    /// One weight for each component.
    pub weights: &'a [f32],
    /// Components by dimensions, row-major.
    pub means: &'a [f32],
    /// Positive, and laid out as the means are.
    pub variances: &'a [f32],
}

impl<'a> Parameters<'a> {
    pub(super) fn dimensions(self) -> usize {
        self.means.len() / self.weights.len()
    }

    pub(super) fn components(self) -> impl Iterator<Item = Component<'a>> {
        let means = self.means.chunks_exact(self.dimensions());
        let variances = self.variances.chunks_exact(self.dimensions());
        let parts = self.weights.iter().zip(means).zip(variances);
        parts.map(|((&weight, mean), variance)| Component {
            weight,
            mean,
            variance,
        })
    }

    /// The point nearest to all means in units of their deviations. Subtracting it from frames
    /// keeps the most bits where the narrowest components need them.
    pub(super) fn centre(self) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.dimensions()];
        for component in self.components() {
            for (sum, (mean, variance)) in sums.iter_mut().zip(component.axes()) {
                let precision = variance.recip();
                *sum = (sum.0 + mean * precision, sum.1 + precision);
            }
        }
        sums.iter().map(|sum| (sum.0 / sum.1) as f32).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Component<'a> {
    pub(super) weight: f32,
    pub(super) mean: &'a [f32],
    pub(super) variance: &'a [f32],
}

impl Component<'_> {
    /// The mean and variance of each dimension.
    pub(super) fn axes(self) -> impl Iterator<Item = (f64, f64)> {
        let pairs = self.mean.iter().zip(self.variance);
        pairs.map(|(&mean, &variance)| (mean.into(), variance.into()))
    }

    pub(super) fn cost_at_mean(self) -> f64 {
        // A product of seven f32 values cannot leave the range of f64.
        let products = self.variance.chunks(7);
        let products = products.map(|part| part.iter().map(|&v| TAU * f64::from(v)).product());
        0.5 * products.map(f64::log2).sum::<f64>() - f64::from(self.weight).log2()
    }
}

/// What a squared distance from the mean costs.
pub(super) fn cost_per_square(variance: f64) -> f64 {
    0.5 * LOG2_E / variance
}

/// Gaussians, sixteen to a panel. A lane that was never set has an infinite cost.
#[derive(Clone, Debug)]
pub(super) struct Panels {
    costs_at_mean: Vec<Line>,
    pub(super) axes: Vec<[Line; 2]>,
    pub(super) dimensions: usize,
}

impl Panels {
    pub(super) fn new(count: usize, dimensions: usize) -> Self {
        Self {
            costs_at_mean: vec![Line::INFINITE; count],
            axes: vec![[Line::ZERO; 2]; count * dimensions],
            dimensions,
        }
    }

    /// A mixture's components, for frames from which `centre` was subtracted.
    pub(super) fn of_mixture(parameters: Parameters<'_>, centre: &[f32]) -> Self {
        let mut panels = Self::new(parameters.weights.len().div_ceil(LANES), centre.len());
        for (index, component) in parameters.components().enumerate() {
            panels.set(index / LANES, index % LANES, component, centre);
        }
        panels
    }

    pub(super) fn count(&self) -> usize {
        self.costs_at_mean.len()
    }

    /// Places a component that will meet frames from which `centre` was subtracted.
    pub(super) fn set(&mut self, panel: usize, lane: usize, of: Component<'_>, centre: &[f32]) {
        self.costs_at_mean[panel].0[lane] = of.cost_at_mean() as f32;
        let lines = &mut self.axes[panel * self.dimensions..][..self.dimensions];
        for ((lines, (mean, variance)), &centre) in lines.iter_mut().zip(of.axes()).zip(centre) {
            let scale = (cost_per_square(variance) as f32).sqrt();
            lines[0].0[lane] = scale;
            lines[1].0[lane] = (centre - mean as f32) * scale;
        }
    }

    /// The lowest cost that any frame can have.
    pub(super) fn lowest_cost(&self) -> f32 {
        let costs = self.costs_at_mean.iter().flat_map(|line| line.0);
        costs.fold(f32::INFINITY, f32::min)
    }

    /// A bit for each component that, in some dimension, has a mean over `cost` from the centre
    /// or a spread whose square is near the limits of f32.
    #[inline(always)]
    pub(super) fn beyond<S: Simd>(&self, simd: S, panel: usize, cost: f32) -> u16 {
        let mut bits = 0;
        for [scale, shift] in self.panel(simd, panel).1 {
            let (scale, shift) = (scale.load(simd), shift.load(simd));
            let is_extreme = scale.simd_lt(1e-12) | scale.simd_gt(1e12);
            bits |= (is_extreme | (shift * shift).simd_gt(cost)).to_bitmask();
        }
        bits as u16
    }

    /// A panel's costs at the means, and its scale and shift for each dimension.
    #[inline(always)]
    pub(super) fn panel<S: Simd>(&self, simd: S, panel: usize) -> (Vector<S>, &[[Line; 2]]) {
        let axes = &self.axes[panel * self.dimensions..][..self.dimensions];
        (self.costs_at_mean[panel].load(simd), axes)
    }

    /// Writes a line of `costs` for each frame, and lowers its line of `minima` to match. The
    /// number of frames is a multiple of eight.
    #[inline(always)]
    pub(super) fn write_costs<S: Simd>(
        &self,
        simd: S,
        panel: usize,
        frames: &[f32],
        (costs, minima): (&mut [Line], &mut [Line]),
    ) {
        if const { is_wide::<S>() } {
            self.write_tiles::<S, 8>(simd, panel, frames, (costs, minima));
        } else {
            self.write_tiles::<S, 4>(simd, panel, frames, (costs, minima));
        }
    }

    #[inline(always)]
    fn write_tiles<S: Simd, const R: usize>(
        &self,
        simd: S,
        panel: usize,
        frames: &[f32],
        (costs, minima): (&mut [Line], &mut [Line]),
    ) {
        let (start, axes) = self.panel(simd, panel);
        let tiles = costs.as_chunks_mut::<R>().0.iter_mut();
        for (index, (out, minima)) in tiles.zip(minima.as_chunks_mut::<R>().0).enumerate() {
            let rows = tile::runs(&frames[index * R * axes.len()..], axes.len(), axes.len());
            let costs = tile::distances::<S, R>(simd, start, rows, axes);
            for row in 0..R {
                out[row].store(costs[row]);
                minima[row].store(minima[row].load(simd).min(costs[row]));
            }
        }
    }
}
