//! Weighted sums of centred frames in f32.
//!
//! A frame's *terms* are x, then x² if wanted, then 1. Each block takes the cheaper of two ways to
//! sum them: a dense product with its table, or, where few posteriors count, as with many
//! components on speech, one frame and component at a time.

use std::ops::Range;

use fearless_simd::{mask16x32, prelude::*, u16x32};

use super::block::{BLOCK, Block, Column};
use super::packing::Panels;
use crate::line::{LANES, Line, Vector, is_wide};
use crate::tile;

/// For each line of a column, a bit for each posterior that counts.
pub(super) type Kept = [u16; BLOCK];

/// The most panels whose components are listed at once.
const SPAN: usize = 32;

/// Sixteen terms by sixteen components.
type Square = [Line; LANES];

pub(super) struct PartialSums {
    dimensions: usize,
    terms: usize,
    /// A column for each sixteen terms of the block's frames, scaled by their normalizers.
    columns: Vec<Column>,
    /// For each panel and column, a line for each term. Empty until used.
    dense: Vec<Square>,
    /// For each component, a line for each column. Empty until used.
    sparse: Vec<Line>,
    list: Vec<u16>,
    gathered: Vec<[f32; LANES]>,
}

impl PartialSums {
    pub(super) fn new(panels: &Panels, squares: bool) -> Self {
        let terms = panels.dimensions * (1 + usize::from(squares)) + 1;
        Self {
            dimensions: panels.dimensions,
            terms,
            columns: vec![[Line::ZERO; BLOCK]; terms.div_ceil(LANES)],
            dense: Vec::new(),
            sparse: Vec::new(),
            list: Vec::new(),
            gathered: vec![[0.0; LANES]; terms.div_ceil(LANES)],
        }
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        kept: &[Kept],
        normalizers: &[f32; BLOCK],
    ) {
        let (panels, width) = (kept.len(), self.columns.len());
        let normalizers = &normalizers[..block.rows];
        if panels == 1 {
            self.dense.resize(width, [Line::ZERO; LANES]);
            return if const { is_wide::<S>() } {
                self.add_one_panel::<S, 5>(simd, block, normalizers);
            } else {
                self.add_one_panel::<S, 2>(simd, block, normalizers);
            };
        }
        self.expand(simd, block, normalizers);
        let pairs: u32 = kept
            .as_flattened()
            .iter()
            .map(|bits| bits.count_ones())
            .sum();
        // Half cycles, as measured with AVX-512.
        if block.rows * panels * self.terms <= pairs as usize * (3 * width + 5) {
            self.dense.resize(panels * width, [Line::ZERO; LANES]);
            let paired = if is_wide::<S>() { panels / 2 * 2 } else { 0 };
            if const { is_wide::<S>() } {
                self.add_dense::<S, 2>(simd, block, 0..paired);
            }
            self.add_dense::<S, 1>(simd, block, paired..panels);
        } else {
            self.sparse.resize(panels * LANES * width, Line::ZERO);
            self.list.resize((SPAN * LANES + 2) * LANES, 0);
            self.add_sparse(simd, block, kept);
        }
    }

    /// One component's sum of each term.
    #[inline(always)]
    pub(super) fn of(&mut self, panel: usize, lane: usize) -> &[f32] {
        let width = self.columns.len();
        for (column, out) in self.gathered.iter_mut().enumerate() {
            let sparse = self.sparse.get((panel * LANES + lane) * width + column);
            *out = sparse.unwrap_or(&Line::ZERO).0;
            let dense = self.dense.get(panel * width + column);
            for (out, line) in out.iter_mut().zip(dense.into_iter().flatten()) {
                *out += line.0[lane];
            }
        }
        &self.gathered.as_flattened()[..self.terms]
    }

    /// With a single panel, writing the terms out would cost as much as summing them. So this
    /// reads the frames themselves, `R` dimensions at a time.
    #[inline(always)]
    fn add_one_panel<S: Simd, const R: usize>(
        &mut self,
        simd: S,
        block: &Block,
        normalizers: &[f32],
    ) {
        let (dimensions, zero) = (self.dimensions, Vector::splat(simd, 0.0));
        let lines = self.dense.as_flattened_mut();
        for first in (0..dimensions).step_by(R) {
            let (mut count, mut sums) = (zero, [[zero; 2]; R]);
            let mut at = LANES + first;
            for (densities, &normalizer) in block.table[0].iter().zip(normalizers) {
                let (posteriors, values) =
                    (densities.load(simd) * normalizer, &block.frames[at..][..R]);
                count += posteriors;
                for ([sum, squares], &value) in sums.iter_mut().zip(values) {
                    let weighted = posteriors * value;
                    *sum += weighted;
                    *squares = weighted.mul_add(value, *squares);
                }
                at += dimensions;
            }
            for (axis, sums) in (first..dimensions).zip(sums) {
                for (term, sum) in (axis..self.terms - 1).step_by(dimensions).zip(sums) {
                    lines[term].add(simd, sum);
                }
            }
            if first == 0 {
                lines[self.terms - 1].add(simd, count);
            }
        }
    }

    /// Each line of terms is a blend of two overlapping reads of the frame.
    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S, block: &Block, normalizers: &[f32]) {
        let (dimensions, one) = (self.dimensions, Vector::splat(simd, 1.0));
        for (first, column) in (0..).step_by(LANES).zip(&mut self.columns) {
            let term = Vector::from_fn(simd, |lane| lane as f32);
            let is_value = term.simd_lt(dimensions.saturating_sub(first) as f32);
            let is_square = term.simd_lt((self.terms - 1 - first) as f32) & !is_value;
            let mut value_at = LANES + first.min(dimensions);
            let mut square_at = (LANES + first).saturating_sub(dimensions);
            for (line, &normalizer) in column.iter_mut().zip(normalizers) {
                let values = Vector::from_slice(simd, &block.frames[value_at..value_at + LANES]);
                let roots = Vector::from_slice(simd, &block.frames[square_at..square_at + LANES]);
                let terms = is_value.select(values, is_square.select(roots * roots, one));
                line.store(terms * normalizer);
                (value_at, square_at) = (value_at + dimensions, square_at + dimensions);
            }
        }
    }

    #[inline(always)]
    fn add_dense<S: Simd, const N: usize>(&mut self, simd: S, block: &Block, panels: Range<usize>) {
        let table = block.table.as_flattened();
        for panel in panels.step_by(N) {
            let densities = tile::runs(&table[panel * BLOCK..], BLOCK, block.rows);
            let mut term = 0;
            while term < self.terms {
                term += match self.terms - term {
                    7.. if is_wide::<S>() => self.add_tile::<S, 8, N>(simd, densities, panel, term),
                    6 if is_wide::<S>() => self.add_tile::<S, 6, N>(simd, densities, panel, term),
                    5 if is_wide::<S>() => self.add_tile::<S, 5, N>(simd, densities, panel, term),
                    _ => self.add_tile::<S, 4, N>(simd, densities, panel, term),
                };
            }
        }
    }

    /// Sums `R` terms for `N` panels, and returns `R`.
    #[inline(always)]
    fn add_tile<S: Simd, const R: usize, const N: usize>(
        &mut self,
        simd: S,
        densities: [&[Line]; N],
        panel: usize,
        term: usize,
    ) -> usize {
        let (column, lanes) = (term / LANES, term % LANES..term % LANES + R);
        let terms = self.columns[column].iter();
        let terms = terms.map(|line| &line.0[lanes.clone()]);
        let sums = tile::transposed_product::<S, R, N>(simd, terms, densities);
        for offset in 0..N {
            let square = &mut self.dense[(panel + offset) * self.columns.len() + column];
            for (line, sums) in square[lanes.clone()].iter_mut().zip(&sums) {
                line.add(simd, sums[offset]);
            }
        }
        R
    }

    /// Going frame by frame keeps apart the additions to one component, which wait on each other.
    #[inline(always)]
    fn add_sparse<S: Simd>(&mut self, simd: S, block: &Block, kept: &[Kept]) {
        let width = self.columns.len();
        let spans = block.table.chunks(SPAN).zip(kept.chunks(SPAN));
        for ((table, kept), sums) in spans.zip(self.sparse.chunks_mut(SPAN * LANES * width)) {
            for top in (0..block.groups() * LANES).step_by(LANES) {
                let mut ends = [0; LANES + 1];
                for row in 0..LANES {
                    ends[row + 1] = list_kept(simd, kept, top + row, &mut self.list, ends[row]);
                }
                for (first, columns) in (0..).step_by(5).zip(self.columns.chunks(5)) {
                    let pairs = Pairs {
                        table,
                        top,
                        list: &self.list,
                        ends: &ends,
                    };
                    let sums = (&mut sums[first..], width);
                    match columns.len() {
                        1 => pairs.add::<S, 1>(simd, columns, sums),
                        2 => pairs.add::<S, 2>(simd, columns, sums),
                        3 => pairs.add::<S, 3>(simd, columns, sums),
                        4 => pairs.add::<S, 4>(simd, columns, sums),
                        _ => pairs.add::<S, 5>(simd, columns, sums),
                    }
                }
            }
        }
    }
}

/// Lists the components that count for one frame from `end` on, with no branch to mispredict, and
/// returns the new end.
#[inline(always)]
fn list_kept<S: Simd>(
    simd: S,
    kept: &[Kept],
    row: usize,
    list: &mut [u16],
    mut end: usize,
) -> usize {
    let mut components = u16x32::from_fn(simd, |component| component as u16);
    for panels in kept.chunks(2) {
        let bits = u64::from(panels[0][row])
            | u64::from(panels.get(1).map_or(0, |high| high[row])) << LANES;
        let chosen = components.compress(mask16x32::from_bitmask(simd, bits));
        chosen.store_slice(&mut list[end..end + 2 * LANES]);
        end += bits.count_ones() as usize;
        components += 2 * LANES as u16;
    }
    end
}

/// The components that count for sixteen frames from row `top` on.
struct Pairs<'a> {
    table: &'a [Column],
    top: usize,
    list: &'a [u16],
    ends: &'a [usize; LANES + 1],
}

impl Pairs<'_> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(
        &self,
        simd: S,
        columns: &[Column],
        (sums, width): (&mut [Line], usize),
    ) {
        let columns = tile::runs::<_, N>(columns.as_flattened(), BLOCK, BLOCK);
        for (row, span) in (self.top..BLOCK).zip(self.ends.windows(2)) {
            let terms = tile::lines_at(simd, &columns, row);
            for &component in &self.list[span[0]..span[1]] {
                let component = usize::from(component);
                let density = self.table[component / LANES][row].0[component % LANES];
                for (sum, terms) in sums[component * width..][..N].iter_mut().zip(terms) {
                    sum.store(terms.mul_add(density, sum.load(simd)));
                }
            }
        }
    }
}
