//! The innermost loops. Each keeps a tile of results in registers: `R` rows, whose values are
//! broadcast one at a time, by `N` panels of packed lines.

use fearless_simd::prelude::*;

use crate::line::{Line, Vector};

pub(crate) type Tile<S, const R: usize, const N: usize> = [[Vector<S>; N]; R];

/// `R` runs of `length` items that begin `stride` apart.
#[inline(always)]
pub(crate) fn runs<T, const R: usize>(items: &[T], stride: usize, length: usize) -> [&[T]; R] {
    let mut runs = [items; R];
    for (index, run) in runs.iter_mut().enumerate() {
        *run = &items[index * stride..][..length];
    }
    runs
}

/// Cuts runs to one length, so that the loops over them need no bounds checks.
#[inline(always)]
fn cut<T, const R: usize>(mut runs: [&[T]; R], length: usize) -> [&[T]; R] {
    for run in &mut runs {
        *run = &run[..length];
    }
    runs
}

/// `start + Σ (x·scale + shift)²` for each row x, where a panel holds `[scale, shift]` pairs.
///
/// This costs the same two multiply-adds as a product with `[x, x²]`, and does not cancel.
#[inline(always)]
pub(crate) fn distances<S: Simd, const R: usize>(
    simd: S,
    start: Vector<S>,
    rows: [&[f32]; R],
    panel: &[[Line; 2]],
) -> [Vector<S>; R] {
    let rows = cut(rows, panel.len());
    let mut sums = [start; R];
    for step in 0..panel.len() {
        let (scale, shift) = (panel[step][0].load(simd), panel[step][1].load(simd));
        for (sum, row) in sums.iter_mut().zip(&rows) {
            let distance = Vector::splat(simd, row[step]).mul_add(scale, shift);
            *sum = distance.mul_add(distance, *sum);
        }
    }
    sums
}

/// `sums + rows · panels`.
#[inline(always)]
pub(crate) fn product<S: Simd, const R: usize, const N: usize>(
    simd: S,
    mut sums: Tile<S, R, N>,
    rows: [&[f32]; R],
    panels: [&[Line]; N],
) -> Tile<S, R, N> {
    let depth = panels[0].len();
    let (rows, panels) = (cut(rows, depth), cut(panels, depth));
    for step in 0..depth {
        let lines = lines_at(simd, &panels, step);
        for (sums, row) in sums.iter_mut().zip(&rows) {
            add_scaled(sums, row[step], &lines);
        }
    }
    sums
}

/// `columnsᵀ · panels`, where `columns` gives at least `R` values for each line of a panel.
#[inline(always)]
pub(crate) fn transposed_product<'a, S: Simd, const R: usize, const N: usize>(
    simd: S,
    columns: impl Iterator<Item = &'a [f32]>,
    panels: [&[Line]; N],
) -> Tile<S, R, N> {
    let depth = panels[0].len();
    let panels = cut(panels, depth);
    let mut sums = [[Vector::splat(simd, 0.0); N]; R];
    for (step, factors) in (0..depth).zip(columns) {
        let (lines, factors) = (lines_at(simd, &panels, step), &factors[..R]);
        for row in 0..R {
            add_scaled(&mut sums[row], factors[row], &lines);
        }
    }
    sums
}

#[inline(always)]
pub(crate) fn lines_at<S: Simd, const N: usize>(
    simd: S,
    panels: &[&[Line]; N],
    step: usize,
) -> [Vector<S>; N] {
    let mut lines = [Vector::splat(simd, 0.0); N];
    for (line, panel) in lines.iter_mut().zip(panels) {
        *line = panel[step].load(simd);
    }
    lines
}

#[inline(always)]
fn add_scaled<S: Simd, const N: usize>(
    sums: &mut [Vector<S>; N],
    factor: f32,
    lines: &[Vector<S>; N],
) {
    for (sum, line) in sums.iter_mut().zip(lines) {
        *sum = line.mul_add(factor, *sum);
    }
}
