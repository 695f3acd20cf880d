//! The nearest of many points.

use fearless_simd::prelude::*;

use super::block::{BLOCK, Centre, blocks};
use crate::line::{LANES, Line, Vector, is_wide, prefetch_part, row_minima};
use crate::{dispatch, tile};

/// Up to 2²⁴ points, packed for finding the nearest by ½‖c‖² - x·c about their mean.
#[derive(Clone, Debug)]
pub struct Centres {
    /// For each sixteen points, -c for each dimension and then ½‖c‖².
    lines: Vec<Line>,
    mean: Centre,
}

impl Centres {
    /// Packs one or more row-major points.
    pub fn new(points: &[f32], dimensions: usize) -> Self {
        let count = points.len() / dimensions;
        let mean_of = |axis| {
            let values = points[axis..].iter().step_by(dimensions);
            (values.map(|&v| f64::from(v)).sum::<f64>() / count as f64) as f32
        };
        let mean: Vec<f32> = (0..dimensions).map(mean_of).collect();
        let mut empty = vec![Line::ZERO; dimensions];
        empty.push(Line::INFINITE);
        let mut lines = empty.repeat(count.div_ceil(LANES).next_multiple_of(2));
        for (index, point) in points.chunks_exact(dimensions).enumerate() {
            let panel = &mut lines[index / LANES * (dimensions + 1)..];
            let mut square = 0.0;
            for ((line, value), mean) in panel.iter_mut().zip(point).zip(&mean) {
                line.0[index % LANES] = mean - value;
                square += f64::from(mean - value).powi(2);
            }
            panel[dimensions].0[index % LANES] = (0.5 * square) as f32;
        }
        let mean = Centre::new(&mean);
        Self { lines, mean }
    }

    /// Writes the index of the point nearest to each frame: the first if several are, and any if
    /// the distances are not finite.
    pub fn nearest(&self, frames: &[f32], out: &mut [u32]) {
        assert_eq!(frames.len(), out.len() * self.mean.point().len());
        dispatch!(simd => self.nearest_with(simd, frames, out));
    }

    #[inline(always)]
    fn nearest_with<S: Simd>(&self, simd: S, frames: &[f32], out: &mut [u32]) {
        let dimensions = self.mean.point().len();
        let mut centred = vec![0.0; BLOCK * dimensions];
        let lanes = Vector::from_fn(simd, |lane| lane as f32);
        let infinity = Line::INFINITE.load(simd);
        for ((frames, next), out) in blocks(frames, dimensions).zip(out.chunks_mut(BLOCK)) {
            self.mean.subtract(simd, frames, &mut centred);
            let mut best = [[infinity, Vector::splat(simd, 0.0)]; BLOCK];
            let best = &mut best[..out.len().next_multiple_of(LANES)];
            if const { is_wide::<S>() } {
                self.search::<S, 8, 2>(simd, (&centred, next), best);
            } else {
                self.search::<S, 4, 1>(simd, (&centred, next), best);
            }
            for (best, out) in best
                .as_chunks::<LANES>()
                .0
                .iter()
                .zip(out.chunks_mut(LANES))
            {
                let mut rows = [infinity; LANES];
                for row in 0..LANES {
                    rows[row] = best[row][0];
                }
                let lowest = row_minima(rows).to_array();
                for row in 0..LANES {
                    let [costs, firsts] = best[row];
                    rows[row] = costs.simd_gt(lowest[row]).select(infinity, firsts + lanes);
                }
                for (out, index) in out.iter_mut().zip(row_minima(rows).to_array()) {
                    *out = index as u32;
                }
            }
        }
    }

    /// Keeps for each frame and lane the lowest cost, and the first index of its panel.
    #[inline(always)]
    fn search<S: Simd, const R: usize, const N: usize>(
        &self,
        simd: S,
        (frames, next): (&[f32], &[f32]),
        best: &mut [[Vector<S>; 2]],
    ) {
        let dimensions = self.mean.point().len();
        let size = dimensions + 1;
        for (first, lines) in (0..).step_by(N).zip(self.lines.chunks_exact(N * size)) {
            prefetch_part(next, first / N, self.lines.len() / (N * size));
            let squares = tile::lines_at(simd, &tile::runs(lines, size, size), dimensions);
            let panels = tile::runs(lines, size, dimensions);
            for (index, best) in best.as_chunks_mut::<R>().0.iter_mut().enumerate() {
                let rows = tile::runs(&frames[index * R * dimensions..], dimensions, dimensions);
                let costs = tile::product::<S, R, N>(simd, [squares; R], rows, panels);
                for row in 0..R {
                    let [mut lowest, mut place] = best[row];
                    for (panel, cost) in (first..).zip(costs[row]) {
                        let closer = cost.simd_lt(lowest);
                        lowest = closer.select(cost, lowest);
                        place = closer.select(Vector::splat(simd, (panel * LANES) as f32), place);
                    }
                    best[row] = [lowest, place];
                }
            }
        }
    }
}
