//! A cache-sized block of frames, and its table of frames by components.

use std::f32::consts::LN_2;

use fearless_simd::prelude::*;

use super::packing::Panels;
use crate::line::{
    LANES, Line, Vector, load_part, prefetch_part, row_minima, row_sums, store_part,
};
use crate::math::{exp2, ln};

/// Frames in a block. As an odd multiple of sixteen, it spreads the table over all cache sets.
pub(super) const BLOCK: usize = 5 * LANES;

/// A point repeated sixteen times, so that frames of any width are centred a vector at a time.
#[derive(Clone, Debug)]
pub(super) struct Centre(Vec<f32>);

impl Centre {
    pub(super) fn new(point: &[f32]) -> Self {
        Self(point.repeat(LANES))
    }

    pub(super) fn point(&self) -> &[f32] {
        &self.0[..self.0.len() / LANES]
    }

    #[inline(always)]
    pub(super) fn subtract<S: Simd>(&self, simd: S, frames: &[f32], out: &mut [f32]) {
        let centre = self.0.as_chunks::<LANES>().0;
        let groups = frames.chunks(self.0.len());
        for (frames, out) in groups.zip(out.chunks_mut(self.0.len())) {
            let out = out.as_chunks_mut::<LANES>().0;
            for ((values, centre), out) in frames.chunks(LANES).zip(centre).zip(out) {
                (load_part(simd, values) - Vector::load_array_ref(simd, centre)).store_array(out);
            }
        }
    }
}

/// The frames of each block, and those of the next, to prefetch.
pub(super) fn blocks(frames: &[f32], dimensions: usize) -> impl Iterator<Item = (&[f32], &[f32])> {
    let blocks = frames.chunks(BLOCK * dimensions);
    blocks.clone().zip(blocks.skip(1).chain([&[][..]]))
}

/// A line for each frame of a block.
pub(super) type Column = [Line; BLOCK];

pub(super) struct Block {
    /// Centred frames, with a vector's room on either side.
    pub(super) frames: Vec<f32>,
    /// A column for each panel of components.
    pub(super) table: Vec<Column>,
    /// The lowest cost of each frame in each lane.
    minima: Column,
    pub(super) rows: usize,
}

/// What log-sum-exp gives for each frame of a block.
pub(super) struct Totals {
    pub(super) log_densities: [f32; BLOCK],
    /// What turns the table's entries into posteriors.
    pub(super) normalizers: [f32; BLOCK],
}

impl Block {
    pub(super) fn new(panels: &Panels) -> Self {
        Self {
            frames: vec![0.0; BLOCK * panels.dimensions + 2 * LANES],
            table: vec![[Line::ZERO; BLOCK]; panels.count()],
            minima: [Line::INFINITE; BLOCK],
            rows: 0,
        }
    }

    /// Groups of sixteen frames. The last may end in rows that mean nothing.
    pub(super) fn groups(&self) -> usize {
        self.rows.min(BLOCK).div_ceil(LANES)
    }

    /// Takes up to `BLOCK` frames and fills the table with their costs.
    #[inline(always)]
    pub(super) fn score<S: Simd>(
        &mut self,
        simd: S,
        (panels, centre): (&Panels, &Centre),
        (frames, next): (&[f32], &[f32]),
    ) {
        self.rows = frames.len() / panels.dimensions;
        let rows = self.groups() * LANES;
        let centred = &mut self.frames[LANES..];
        centre.subtract(simd, frames, centred);
        self.minima.fill(Line::INFINITE);
        for (panel, lines) in self.table.iter_mut().enumerate() {
            // A single panel is done too soon to hide anything.
            if panel > 0 {
                prefetch_part(next, panel - 1, panels.count() - 1);
            }
            panels.write_costs(simd, panel, centred, (&mut lines[..rows], &mut self.minima));
        }
    }

    /// For each frame of a group, the lowest cost in each lane.
    #[inline(always)]
    pub(super) fn lane_minima<S: Simd>(&self, simd: S, group: usize) -> [Vector<S>; LANES] {
        let mut minima = [Line::INFINITE.load(simd); LANES];
        for (out, line) in minima
            .iter_mut()
            .zip(&self.minima.as_chunks::<LANES>().0[group])
        {
            *out = line.load(simd);
        }
        minima
    }

    /// Sums the densities of each frame, relative to that of its best component. `visit` gets
    /// each vector of them, with its panel, its row and its line of the table.
    #[inline(always)]
    pub(super) fn exponentiate<S: Simd>(
        &mut self,
        simd: S,
        mut visit: impl FnMut(Vector<S>, usize, usize, &mut Line),
    ) -> Totals {
        // Each stage has a long latency, which a loop of its own hides among the groups.
        let groups = self.groups();
        let (mut lowest, mut sums) = ([Line::ZERO; BLOCK / LANES], [Line::ZERO; BLOCK / LANES]);
        for (group, lowest) in lowest[..groups].iter_mut().enumerate() {
            lowest.store(row_minima(self.lane_minima(simd, group)));
        }
        for group in 0..groups {
            let mut lane_sums = [Vector::splat(simd, 0.0); LANES];
            for (panel, lines) in self.table.iter_mut().enumerate() {
                let lines = &mut lines.as_chunks_mut::<LANES>().0[group];
                for row in 0..LANES {
                    let gap = Vector::splat(simd, lowest[group].0[row]) - lines[row].load(simd);
                    let density = exp2(simd, gap);
                    lane_sums[row] += density;
                    visit(density, panel, group * LANES + row, &mut lines[row]);
                }
            }
            sums[group].store(row_sums(lane_sums));
        }
        let (mut log_densities, mut normalizers) = ([0.0; BLOCK], [0.0; BLOCK]);
        for group in 0..groups {
            let (lowest, sums) = (lowest[group].load(simd), sums[group].load(simd));
            let logs = lowest.mul_add(-LN_2, ln(simd, sums));
            store_part(logs, &mut log_densities[group * LANES..]);
            store_part(sums.recip(), &mut normalizers[group * LANES..]);
        }
        Totals {
            log_densities,
            normalizers,
        }
    }
}
