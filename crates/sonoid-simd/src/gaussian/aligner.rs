//! Baum-Welch statistics of a few seconds of frames.
//!
//! A frame belongs to a few components out of hundreds. So the costs of eight frames are written,
//! the few low ones are listed, and only those are exponentiated and summed.

use std::cell::Cell;

use fearless_simd::{i32x16, prelude::*, u32x16};

use super::packing::{Panels, Parameters};
use super::rounded::{ROWS, Rounded};
use crate::dispatch;
use crate::line::{LANES, Line, Vector, first_lanes, load_part, row_sums, store_part};
use crate::math::exp2;

/// A component counts if it costs less than this much more than the frame's best.
const WIDEST_GAP: f32 = 13.0;
/// Adding 2¹¹ to a gap leaves it in the low sixteen bits, in steps of 2⁻¹².
const FIXED_POINT: f32 = 2048.0;
const GAP_STEP: f32 = FIXED_POINT * f32::EPSILON;

thread_local! {
    /// Allocating and clearing this for each call would take a twentieth of the time.
    static SCRATCH: Cell<Scratch> = Cell::default();
}

#[derive(Default)]
struct Scratch {
    sums: Vec<Line>,
    /// The costs of [`ROWS`] frames for each panel.
    table: Vec<[Line; ROWS]>,
    list: List,
}

/// A mixture whose first few dimensions align frames, packed for gathering statistics.
#[derive(Clone, Debug)]
pub struct Aligner {
    costs: Costs,
    aligned: usize,
    centre: Vec<f32>,
    /// The lines that hold a frame and then a 1, whose sum is the count.
    width: usize,
    /// For each component, so many lines of its centred mean and of one over its deviations.
    axes: Vec<[Line; 2]>,
}

#[derive(Clone, Debug)]
enum Costs {
    Rounded(Rounded),
    Exact(Panels),
}

impl Aligner {
    /// The most components. One's index and its gap share a word.
    pub const MAX_COMPONENTS: usize = 1 << 16;

    /// Packs a mixture, given `whole` and in its `aligned` dimensions.
    pub fn new(whole: Parameters<'_>, aligned: Parameters<'_>) -> Self {
        assert!(whole.weights.len() <= Self::MAX_COMPONENTS);
        let centre = whole.centre();
        let width = (centre.len() + 1).div_ceil(LANES);
        let mut axes = vec![[Line::ZERO; 2]; whole.weights.len() * width];
        for (lines, component) in axes.chunks_mut(width).zip(whole.components()) {
            let values = component.mean.iter().zip(component.variance).zip(&centre);
            for (axis, ((mean, variance), centre)) in values.enumerate() {
                let [means, scales] = &mut lines[axis / LANES];
                means.0[axis % LANES] = mean - centre;
                scales.0[axis % LANES] = variance.sqrt().recip();
            }
        }
        let first = &centre[..aligned.dimensions()];
        let exact = || Costs::Exact(Panels::of_mixture(aligned, first));
        Self {
            costs: Rounded::new(aligned, first).map_or_else(exact, Costs::Rounded),
            aligned: first.len(),
            centre,
            width,
            axes,
        }
    }

    /// Writes Σ p for each component, and Σ p·(x − μ − b)/σ as components by dimensions. b is the
    /// `share` of the one shift of all frames that best explains them.
    ///
    /// Returns whether every frame had a finite cost. The results mean nothing otherwise.
    #[must_use]
    pub fn statistics(
        &self,
        frames: &[f32],
        share: f32,
        counts: &mut [f32],
        sums: &mut [f32],
    ) -> bool {
        assert_eq!(counts.len() * self.width, self.axes.len());
        assert_eq!(counts.len() * self.centre.len(), sums.len());
        assert!(frames.len().is_multiple_of(self.centre.len()));
        let mut scratch = SCRATCH.take();
        scratch.sums.clear();
        scratch.sums.resize(self.axes.len(), Line::ZERO);
        let is_finite = dispatch!(simd => self.accumulate(simd, frames, &mut scratch));
        dispatch!(simd => self.whiten(simd, &mut scratch.sums, share, counts, sums));
        SCRATCH.set(scratch);
        is_finite
    }

    #[inline(always)]
    fn accumulate<S: Simd>(&self, simd: S, frames: &[f32], scratch: &mut Scratch) -> bool {
        let (sums, list) = (&mut scratch.sums[..], &mut scratch.list);
        let (dimensions, aligned) = (self.centre.len(), self.aligned);
        let (panels, mut terms) = match &self.costs {
            Costs::Rounded(rounded) => (rounded.count(), rounded.scratch()),
            Costs::Exact(panels) => (panels.count(), Vec::new()),
        };
        scratch
            .table
            .resize(panels.max(scratch.table.len()), [Line::ZERO; ROWS]);
        let table = &mut scratch.table[..panels];
        let mut centred = vec![0.0; ROWS * aligned + LANES];
        list.make_room(panels);
        for frames in frames.chunks(ROWS * dimensions) {
            for (row, frame) in frames.chunks_exact(dimensions).enumerate() {
                for first in (0..aligned).step_by(LANES) {
                    let values = self.centred(simd, frame, first);
                    store_part(values, &mut centred[row * aligned + first..]);
                }
            }
            let mut minima = [Line::INFINITE; ROWS];
            match &self.costs {
                Costs::Rounded(rounded) => {
                    rounded.write_costs(simd, &centred, &mut terms, (table, &mut minima));
                }
                Costs::Exact(panels) => {
                    for (panel, costs) in table.iter_mut().enumerate() {
                        panels.write_costs(simd, panel, &centred, (costs, &mut minima));
                    }
                }
            }
            list.fill(simd, table, &minima);
            for (row, frame) in frames.chunks_exact(dimensions).enumerate() {
                let (keys, densities) = list.of(row);
                if keys.is_empty() {
                    return false;
                }
                let normalizer = list.normalizers[row];
                for column in (0..self.width).step_by(3) {
                    let (pairs, sums) = ((keys, densities, normalizer), &mut sums[column..]);
                    match self.width - column {
                        1 => self.add::<S, 1>(simd, frame, column, pairs, sums),
                        2 => self.add::<S, 2>(simd, frame, column, pairs, sums),
                        _ => self.add::<S, 3>(simd, frame, column, pairs, sums),
                    }
                }
            }
        }
        true
    }

    /// A frame less the centre, from dimension `first` on, and then zeros.
    #[inline(always)]
    fn centred<S: Simd>(&self, simd: S, frame: &[f32], first: usize) -> Vector<S> {
        load_part(simd, &frame[first..]) - load_part(simd, &self.centre[first..])
    }

    /// Adds `N` lines of a frame, from `column` on, to each of its components.
    #[inline(always)]
    fn add<S: Simd, const N: usize>(
        &self,
        simd: S,
        frame: &[f32],
        column: usize,
        (keys, densities, normalizer): (&[u32], &[f32], f32),
        sums: &mut [Line],
    ) {
        let mut terms = [Vector::splat(simd, normalizer); N];
        for (first, terms) in (column * LANES..).step_by(LANES).zip(&mut terms) {
            let is_count =
                Vector::from_fn(simd, |lane| lane as f32).simd_eq((frame.len() - first) as f32);
            *terms = is_count.select(*terms, *terms * self.centred(simd, frame, first));
        }
        let width = self.width;
        for (&key, &density) in keys.iter().zip(densities) {
            let first = usize::from(key as u16) * width;
            let sums = &mut sums[first..first + N];
            for (sum, terms) in sums.iter_mut().zip(terms) {
                sum.store(terms.mul_add(density, sum.load(simd)));
            }
        }
    }

    #[inline(always)]
    fn whiten<S: Simd>(
        &self,
        simd: S,
        lines: &mut [Line],
        share: f32,
        counts: &mut [f32],
        out: &mut [f32],
    ) {
        let (dimensions, width) = (self.centre.len(), self.width);
        for (count, lines) in counts.iter_mut().zip(lines.chunks_exact(width)) {
            *count = lines[width - 1].0[dimensions % LANES];
        }
        let mut shifts = vec![Line::ZERO; dimensions.div_ceil(LANES)];
        for (column, out) in shifts.iter_mut().enumerate() {
            let mut shift = Vector::splat(simd, 0.0);
            let mut precision = Vector::splat(simd, f32::MIN_POSITIVE);
            let components = lines
                .chunks_exact_mut(width)
                .zip(self.axes.chunks_exact(width));
            for ((lines, axes), &count) in components.zip(&*counts) {
                let (means, scales) = (axes[column][0].load(simd), axes[column][1].load(simd));
                let sums = means.mul_add(-count, lines[column].load(simd)) * scales;
                lines[column].store(sums);
                shift = sums.mul_add(scales, shift);
                precision = (scales * count).mul_add(scales, precision);
            }
            out.store(shift * share / precision);
        }
        let components = lines.chunks_exact(width).zip(self.axes.chunks_exact(width));
        for (index, ((lines, axes), &count)) in components.zip(&*counts).enumerate() {
            for (column, ((sums, [_, scales]), shift)) in
                lines.iter().zip(axes).zip(&shifts).enumerate()
            {
                let sums = (shift.load(simd) * -count).mul_add(scales.load(simd), sums.load(simd));
                // What spills into the next component's row is overwritten in its turn.
                store_part(sums, &mut out[index * dimensions + column * LANES..]);
            }
        }
    }
}

/// The components that count for [`ROWS`] frames.
#[derive(Default)]
struct List {
    /// Each one's gap in the high half and its index in the low half.
    keys: Vec<u32>,
    /// Relative to the frame's best.
    densities: Vec<f32>,
    ends: [usize; ROWS + 1],
    normalizers: [f32; LANES],
}

impl List {
    fn make_room(&mut self, panels: usize) {
        let room = self.keys.len().max((ROWS * panels + 2) * LANES);
        self.keys.resize(room, 0);
        self.densities.resize(room, 0.0);
    }

    /// A frame whose costs are not finite gets no component.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, table: &[[Line; ROWS]], minima: &[Line; ROWS]) {
        let (lanes, keys, mut end) = (S::f32s::LEN, &mut self.keys[..], 0);
        let mut lowest = [0.0; ROWS];
        for row in 0..ROWS {
            lowest[row] = minima[row].load(simd).reduce_min();
        }
        for row in 0..ROWS {
            let mut indices = S::u32s::from_fn(simd, |lane| lane as u32);
            for costs in table {
                for costs in costs[row].0.chunks_exact(lanes) {
                    let gaps = S::f32s::from_slice(simd, costs) - lowest[row];
                    let counts = gaps.simd_lt(WIDEST_GAP);
                    let all = ((gaps + FIXED_POINT).bitcast::<S::u32s>() << 16) | indices;
                    all.compress(counts).store_slice(&mut keys[end..][..lanes]);
                    end += counts.to_bitmask().count_ones() as usize;
                    indices += lanes as u32;
                }
            }
            self.ends[row + 1] = end;
        }
        let lines = keys
            .as_chunks()
            .0
            .iter()
            .zip(self.densities.as_chunks_mut().0);
        for (keys, out) in lines.take(end.div_ceil(LANES)) {
            let steps: i32x16<S> = (u32x16::load_array_ref(simd, keys) >> 16).bitcast();
            exp2(simd, steps.to_float::<Vector<S>>() * -GAP_STEP).store_array(out);
        }
        let mut totals = [Line::ZERO.load(simd); LANES];
        for (total, span) in totals.iter_mut().zip(self.ends.windows(2)) {
            // Most frames take one step, so its loop is seldom mispredicted.
            for first in (span[0]..span[1]).step_by(2 * LANES) {
                for first in [first, first + LANES] {
                    let is_own = first_lanes(simd, span[1].saturating_sub(first));
                    let sum = *total + Vector::from_slice(simd, &self.densities[first..][..LANES]);
                    *total = is_own.select(sum, *total);
                }
            }
        }
        self.normalizers = row_sums(totals).recip().to_array();
    }

    #[inline(always)]
    fn of(&self, row: usize) -> (&[u32], &[f32]) {
        let span = self.ends[row]..self.ends[row + 1];
        (&self.keys[span.clone()], &self.densities[span])
    }
}
