//! Sums of frames weighted by their posteriors.
//!
//! Each block takes the cheaper of two ways. Where few posteriors count, as with many components
//! on speech, each is added alone in f64. Otherwise the table is multiplied by the centred frames
//! in f32, unless a frame lies so far from the centre that variances would cancel.

use fearless_simd::{f64x8, prelude::*};

use super::block::{BLOCK, Block};
use super::mixture::Mixture;
use crate::line::{LANES, Line, Vector, is_wide, load_part, set_bits};
use crate::{dispatch, tile};

/// Posteriors below this count as zero in [`Mixture::accumulate`].
pub const NEGLIGIBLE_POSTERIOR: f32 = 1e-5;

/// How many of the smallest deviations a frame may lie from the centre and be summed in f32.
const REACH: f32 = 128.0;
const DOUBLES: usize = 8;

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

impl Mixture {
    /// Adds the moments of `frames` to `moments` and returns the sum of their log densities.
    ///
    /// Some partial sums are f32, so pass no more than about ten thousand frames at once.
    pub fn accumulate(&self, frames: &[f32], mut moments: Moments<'_>) -> f64 {
        let dimensions = self.panels.dimensions;
        let orders = 1 + usize::from(moments.second.is_some());
        let mut sums = Sums {
            mixture: self,
            terms: orders * dimensions + 1,
            block: Block::new(&self.panels),
            kept: vec![[0; BLOCK]; self.panels.count()],
            dense: Vec::new(),
            dense_terms: Vec::new(),
        };
        dispatch!(simd => sums.accumulate(simd, frames, &mut moments))
    }
}

/// A frame's terms are x, then x² if wanted, then 1.
struct Sums<'a> {
    mixture: &'a Mixture,
    terms: usize,
    block: Block,
    /// For each line of the table, a bit for each posterior that counts.
    kept: Vec<[u16; BLOCK]>,
    /// For each panel, a line for each centred term.
    dense: Vec<Line>,
    dense_terms: Vec<f32>,
}

impl Sums<'_> {
    #[inline(always)]
    fn accumulate<S: Simd>(&mut self, simd: S, frames: &[f32], moments: &mut Moments<'_>) -> f64 {
        let Mixture { panels, centre, .. } = self.mixture;
        let sharpness = self.mixture.sharpness.repeat(LANES);
        let mut sparse = Sparse::<S>::default();
        let mut log_densities = [0.0; LANES];
        for frames in frames.chunks(BLOCK * panels.dimensions) {
            self.block.score(simd, (panels, centre), frames);
            let kept = self.normalize(simd, &mut log_densities);
            // Cycles, as measured with AVX-512.
            let sparse_cost = kept * (self.terms / 5 + 6);
            let dense_cost = self.block.rows * panels.count() * self.terms / 2;
            let centred = &self.block.frames[..frames.len().next_multiple_of(LANES)];
            if dense_cost <= sparse_cost && within_reach(simd, centred, &sharpness) {
                self.add_dense(simd);
            } else {
                sparse.add(simd, self, frames);
            }
        }
        self.flush_dense(moments);
        sparse.flush(self, moments);
        log_densities.iter().sum()
    }

    /// Turns the block's costs into posteriors and returns how many count.
    #[inline(always)]
    fn normalize<S: Simd>(&mut self, simd: S, log_densities: &mut [f64; LANES]) -> usize {
        let zero = Vector::splat(simd, 0.0);
        let rows = self.block.rows;
        for group in 0..self.block.groups() {
            let totals = self.block.exponentiate(simd, group);
            let real =
                Vector::from_fn(simd, |row| row as f32).simd_lt((rows - group * LANES) as f32);
            let logs = real.select(totals.log_densities, zero).to_array();
            for (sum, log) in log_densities.iter_mut().zip(logs) {
                *sum += f64::from(log);
            }
            let normalizers = totals.normalizers.to_array();
            for (lines, kept) in self.block.table.iter_mut().zip(&mut self.kept) {
                let lines = &mut lines.as_chunks_mut::<LANES>().0[group];
                let kept = &mut kept.as_chunks_mut::<LANES>().0[group];
                for row in 0..LANES {
                    let posteriors = lines[row].load(simd) * normalizers[row];
                    let counts = posteriors.simd_ge(NEGLIGIBLE_POSTERIOR);
                    lines[row].store(counts.select(posteriors, zero));
                    kept[row] = counts.to_bitmask() as u16;
                }
            }
        }
        let mut count = 0;
        for kept in &mut self.kept {
            if rows < BLOCK {
                kept[rows..].fill(0);
            }
            count += kept.iter().map(|bits| bits.count_ones()).sum::<u32>() as usize;
        }
        count
    }

    #[inline(always)]
    fn add_dense<S: Simd>(&mut self, simd: S) {
        let (dimensions, terms) = (self.mixture.panels.dimensions, self.terms);
        if self.dense.is_empty() {
            self.dense = vec![Line::ZERO; self.block.table.len() * terms];
            self.dense_terms = vec![0.0; BLOCK * terms + LANES];
        }
        // Each store may overrun; what comes next overwrites the excess.
        for row in 0..self.block.rows {
            let frame = &self.block.frames[row * dimensions..];
            let out = &mut self.dense_terms[row * terms..];
            for start in (0..dimensions).step_by(LANES) {
                out[start..start + LANES].copy_from_slice(&frame[start..start + LANES]);
            }
            for start in (0..terms - 1 - dimensions).step_by(LANES) {
                let values = Vector::from_slice(simd, &frame[start..start + LANES]);
                (values * values).store_slice(&mut out[dimensions + start..][..LANES]);
            }
            out[terms - 1] = 1.0;
        }
        let panels = self.block.table.len();
        if const { is_wide::<S>() } {
            self.multiply::<S, 7, 2>(simd, 0..panels / 2 * 2);
            self.multiply::<S, 11, 1>(simd, panels / 2 * 2..panels);
        } else {
            self.multiply::<S, 6, 1>(simd, 0..panels);
        }
    }

    #[inline(always)]
    fn multiply<S: Simd, const R: usize, const N: usize>(
        &mut self,
        simd: S,
        panels: std::ops::Range<usize>,
    ) {
        let (table, terms) = (self.block.table.as_flattened(), self.terms);
        for panel in panels.step_by(N) {
            let posteriors = tile::runs(&table[panel * BLOCK..], BLOCK, self.block.rows);
            for first in (0..terms).step_by(R) {
                let columns = (&self.dense_terms[first..], terms);
                let sums = tile::transposed_product::<S, R, N>(simd, columns, posteriors);
                for (term, sums) in (first..terms).zip(&sums) {
                    for (panel, &sum) in (panel..).zip(sums) {
                        let line = &mut self.dense[panel * terms + term];
                        line.store(line.load(simd) + sum);
                    }
                }
            }
        }
    }

    /// Undoes the centring in f64.
    fn flush_dense(&self, moments: &mut Moments<'_>) {
        let centre = self.mixture.centre.point();
        let dimensions = centre.len();
        for (panel, lines) in self.dense.chunks_exact(self.terms).enumerate() {
            for (lane, component) in (0..LANES).zip(panel * LANES..self.mixture.components) {
                let count = f64::from(lines[self.terms - 1].0[lane]);
                moments.counts[component] += count;
                for (axis, &centre) in centre.iter().enumerate() {
                    let (centre, first) = (f64::from(centre), f64::from(lines[axis].0[lane]));
                    moments.first[component * dimensions + axis] += first + count * centre;
                    if let Some(second) = &mut moments.second {
                        let square = f64::from(lines[dimensions + axis].0[lane]);
                        second[component * dimensions + axis] +=
                            square + centre * (2.0 * first + count * centre);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn within_reach<S: Simd>(simd: S, centred: &[f32], sharpness: &[f32]) -> bool {
    let mut farthest = Vector::splat(simd, 0.0);
    for group in centred.chunks(sharpness.len()) {
        for (values, sharpness) in group.chunks_exact(LANES).zip(sharpness.chunks_exact(LANES)) {
            farthest = farthest.max(load_part(simd, values).abs() * load_part(simd, sharpness));
        }
    }
    farthest.reduce_max() <= REACH
}

/// Rows of uncentred terms in f64: one for each frame of a block, and a sum for each component.
struct Sparse<S: Simd> {
    frames: Vec<f64x8<S>>,
    sums: Vec<f64x8<S>>,
}

impl<S: Simd> Default for Sparse<S> {
    fn default() -> Self {
        Self {
            frames: Vec::new(),
            sums: Vec::new(),
        }
    }
}

impl<S: Simd> Sparse<S> {
    #[inline(always)]
    fn add(&mut self, simd: S, of: &Sums<'_>, frames: &[f32]) {
        let dimensions = of.mixture.panels.dimensions;
        let width = of.terms.div_ceil(DOUBLES);
        if self.sums.is_empty() {
            let zero = f64x8::splat(simd, 0.0);
            self.frames = vec![zero; BLOCK * width];
            self.sums = vec![zero; of.kept.len() * LANES * width];
        }
        let mut terms = vec![0.0; BLOCK * width * DOUBLES];
        for (frame, terms) in frames
            .chunks_exact(dimensions)
            .zip(terms.chunks_mut(width * DOUBLES))
        {
            for (term, &value) in terms.iter_mut().zip(frame) {
                *term = value.into();
            }
            for (term, &value) in terms[dimensions..of.terms - 1].iter_mut().zip(frame) {
                *term = f64::from(value).powi(2);
            }
            terms[of.terms - 1] = 1.0;
        }
        for (vector, terms) in self.frames.iter_mut().zip(terms.as_chunks().0) {
            *vector = f64x8::load_array_ref(simd, terms);
        }
        let panels = of.block.table.iter().zip(&of.kept);
        for ((lines, kept), sums) in panels.zip(self.sums.chunks_exact_mut(LANES * width)) {
            for (first, kept) in (0..).step_by(4).zip(kept.as_chunks::<4>().0) {
                let bits = kept
                    .iter()
                    .rfold(0, |all, &row| all << LANES | u64::from(row));
                for bit in set_bits(bits) {
                    let (row, lane) = (first + bit / LANES, bit % LANES);
                    let posterior = f64::from(lines[row].0[lane]);
                    let frame = &self.frames[row * width..][..width];
                    for (sum, terms) in sums[lane * width..][..width].iter_mut().zip(frame) {
                        *sum = terms.mul_add(posterior, *sum);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn flush(&self, of: &Sums<'_>, moments: &mut Moments<'_>) {
        let dimensions = of.mixture.panels.dimensions;
        let width = of.terms.div_ceil(DOUBLES);
        let mut terms = vec![0.0; width * DOUBLES];
        for (component, sums) in (0..of.mixture.components).zip(self.sums.chunks_exact(width)) {
            for (sum, terms) in sums.iter().zip(terms.as_chunks_mut().0) {
                sum.store_array(terms);
            }
            moments.counts[component] += terms[of.terms - 1];
            let orders = [Some(&mut *moments.first), moments.second.as_deref_mut()];
            for (out, terms) in orders.into_iter().flatten().zip(terms.chunks(dimensions)) {
                for (out, term) in out[component * dimensions..].iter_mut().zip(terms) {
                    *out += term;
                }
            }
        }
    }
}
