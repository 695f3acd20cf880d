//! A cache-sized block of frames, and its table of frames by components.

use std::f32::consts::LN_2;

use fearless_simd::prelude::*;

use super::packing::Panels;
use crate::line::{LANES, Line, Vector, load_part, row_minima, row_sums};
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

pub(super) struct Block {
    /// Centred frames, followed by room for a vector to overrun.
    pub(super) frames: Vec<f32>,
    /// For each panel of components, a line for each frame.
    pub(super) table: Vec<[Line; BLOCK]>,
    pub(super) rows: usize,
}

/// What log-sum-exp gives for sixteen frames.
pub(super) struct Totals<S: Simd> {
    pub(super) log_densities: Vector<S>,
    /// Turns the table's entries into posteriors.
    pub(super) normalizers: Vector<S>,
}

impl Block {
    pub(super) fn new(panels: &Panels) -> Self {
        Self {
            frames: vec![0.0; BLOCK * panels.dimensions + LANES],
            table: vec![[Line::ZERO; BLOCK]; panels.count()],
            rows: 0,
        }
    }

    /// Groups of sixteen frames. The last may end in rows that mean nothing.
    pub(super) fn groups(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    /// Takes up to `BLOCK` frames and fills the table with their costs.
    #[inline(always)]
    pub(super) fn score<S: Simd>(
        &mut self,
        simd: S,
        (panels, centre): (&Panels, &Centre),
        frames: &[f32],
    ) {
        self.rows = frames.len() / panels.dimensions;
        centre.subtract(simd, frames, &mut self.frames);
        let rows = self.groups() * LANES;
        for (panel, lines) in self.table.iter_mut().enumerate() {
            panels.write_costs(simd, panel, &self.frames, &mut lines[..rows]);
        }
    }

    /// For each frame of a group, the lowest cost in each lane.
    #[inline(always)]
    pub(super) fn lane_minima<S: Simd>(&self, simd: S, group: usize) -> [Vector<S>; LANES] {
        let mut minima = [Line::INFINITE.load(simd); LANES];
        for lines in &self.table {
            let lines = &lines.as_chunks::<LANES>().0[group];
            for row in 0..LANES {
                minima[row] = minima[row].min(lines[row].load(simd));
            }
        }
        minima
    }

    /// Replaces a group's costs by densities relative to each frame's best component.
    #[inline(always)]
    pub(super) fn exponentiate<S: Simd>(&mut self, simd: S, group: usize) -> Totals<S> {
        let lowest = row_minima(self.lane_minima(simd, group));
        let each_lowest = lowest.to_array();
        let mut sums = [Vector::splat(simd, 0.0); LANES];
        for lines in &mut self.table {
            let lines = &mut lines.as_chunks_mut::<LANES>().0[group];
            for row in 0..LANES {
                let gap = Vector::splat(simd, each_lowest[row]) - lines[row].load(simd);
                let density = exp2(simd, gap);
                lines[row].store(density);
                sums[row] += density;
            }
        }
        let sums = row_sums(sums);
        Totals {
            log_densities: lowest.mul_add(-LN_2, ln(simd, sums)),
            normalizers: sums.recip(),
        }
    }
}
