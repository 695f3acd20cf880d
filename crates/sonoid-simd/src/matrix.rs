//! The matrix product.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::line::{LANES, Line, Vector, is_wide, load_part, store_part, transpose};
use crate::{dispatch, tile};

/// Rows of a register tile.
const TILE: usize = 6;
/// Columns of B that are packed at once; with `DEPTH` rows they fill the first cache level.
const STRIP: usize = 4 * LANES;
const DEPTH: usize = 128;
/// Rows of A that meet one packed strip, chosen to stay in the second cache level.
const HEIGHT: usize = 80 * TILE;

/// A borrowed row-major matrix, or its transpose.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    transposed: bool,
}

impl<'a> Matrix<'a> {
    /// Reads `values` row by row.
    ///
    /// # Panics
    ///
    /// If there are not `rows * columns` values.
    pub fn new(values: &'a [f32], rows: usize, columns: usize) -> Self {
        assert_eq!(Some(values.len()), rows.checked_mul(columns));
        Self {
            values,
            rows,
            columns,
            transposed: false,
        }
    }

    /// The transpose, without a copy.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            transposed: !self.transposed,
        }
    }
}

/// C = A·B, with C row-major.
///
/// ```
/// use sonoid_simd::{Matrix, multiply};
///
/// let a = Matrix::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2, 3);
/// let mut c = [0.0; 4];
/// multiply(a, a.transposed(), &mut c);
/// assert_eq!(c, [14.0, 32.0, 32.0, 77.0]);
/// ```
///
/// A row of C has the same bits whatever the other rows of A are, if there are any. An A of
/// a single row takes a path that packs nothing and rounds differently.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn multiply(a: Matrix<'_>, b: Matrix<'_>, c: &mut [f32]) {
    c.fill(0.0);
    multiply_add(a, b, c);
}

/// C += A·B, with C row-major.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn multiply_add(a: Matrix<'_>, b: Matrix<'_>, c: &mut [f32]) {
    assert_eq!(a.columns, b.rows);
    assert_eq!(Some(c.len()), a.rows.checked_mul(b.columns));
    match (a.rows, b.transposed) {
        _ if c.is_empty() || a.columns == 0 => {}
        (1, false) => dispatch!(simd => add_weighted_rows(simd, a.values, b.values, c)),
        (1, true) => dispatch!(simd => add_dot_products(simd, a.values, b.values, c)),
        _ => dispatch!(simd => add_blocks(simd, a, b, c)),
    }
}

#[inline(always)]
fn add_weighted_rows<S: Simd>(simd: S, weights: &[f32], rows: &[f32], c: &mut [f32]) {
    const TOGETHER: usize = 8;
    let width = c.len();
    for (weights, rows) in weights.chunks(TOGETHER).zip(rows.chunks(TOGETHER * width)) {
        for start in (0..width).step_by(LANES) {
            let mut sum = Vector::splat(simd, 0.0);
            // Lanes past the end of a row read the next one, and are not stored.
            for (row, &weight) in weights.iter().enumerate() {
                sum = load_part(simd, &rows[row * width + start..]).mul_add(weight, sum);
            }
            store_part(sum + load_part(simd, &c[start..]), &mut c[start..]);
        }
    }
}

#[inline(always)]
fn add_dot_products<S: Simd>(simd: S, a: &[f32], rows: &[f32], c: &mut [f32]) {
    let (a_pairs, a_rest) = a.as_chunks::<{ 2 * LANES }>();
    for (out, row) in c.iter_mut().zip(rows.chunks_exact(a.len())) {
        let (pairs, rest) = row.as_chunks::<{ 2 * LANES }>();
        let mut sums = [Vector::splat(simd, 0.0); 2];
        for (x, y) in a_pairs.iter().zip(pairs) {
            for (half, sum) in sums.iter_mut().enumerate() {
                let x = load_part(simd, &x[half * LANES..]);
                *sum = x.mul_add(load_part(simd, &y[half * LANES..]), *sum);
            }
        }
        let tail: f32 = a_rest.iter().zip(rest).map(|(x, y)| x * y).sum();
        *out += (sums[0] + sums[1]).reduce_sum() + tail;
    }
}

fn spans(length: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length)
        .step_by(step)
        .map(move |start| start..length.min(start + step))
}

#[inline(always)]
fn add_blocks<S: Simd>(simd: S, a: Matrix<'_>, b: Matrix<'_>, c: &mut [f32]) {
    let most_panels = b.columns.min(STRIP).div_ceil(LANES);
    let mut strip = vec![Line::ZERO; most_panels * b.rows.min(DEPTH)];
    let mut copy = Vec::new();
    for rows in spans(a.rows, HEIGHT) {
        for steps in spans(a.columns, DEPTH) {
            let left = Left::new(a, &rows, &steps, &mut copy);
            for columns in spans(b.columns, STRIP) {
                let strip = &mut strip[..columns.len().div_ceil(LANES) * steps.len()];
                pack(simd, b, &steps, &columns, strip);
                let c = &mut c[rows.start * b.columns..rows.end * b.columns];
                let out = (c, b.columns, columns.start);
                match strip.len() / steps.len() {
                    4 if is_wide::<S>() => left.add_tiles::<S, 4>(simd, strip, out),
                    3 if is_wide::<S>() => left.add_tiles::<S, 3>(simd, strip, out),
                    2 if is_wide::<S>() => left.add_tiles::<S, 2>(simd, strip, out),
                    _ => left.add_tiles::<S, 1>(simd, strip, out),
                }
            }
        }
    }
}

/// Packs part of B as panels of sixteen columns. Lanes past the last column hold anything.
#[inline(always)]
fn pack<S: Simd>(
    simd: S,
    b: Matrix<'_>,
    steps: &Range<usize>,
    columns: &Range<usize>,
    strip: &mut [Line],
) {
    let panels = strip.chunks_exact_mut(steps.len());
    for (panel, first) in panels.zip(columns.clone().step_by(LANES)) {
        if b.transposed {
            for (lines, step) in panel.chunks_mut(LANES).zip(steps.clone().step_by(LANES)) {
                let mut square = [Line::ZERO.load(simd); LANES];
                for (lane, values) in square.iter_mut().enumerate() {
                    let column = (first + lane).min(columns.end - 1);
                    *values = load_part(simd, &b.values[column * b.rows + step..]);
                }
                for (line, &values) in lines.iter_mut().zip(&transpose(square)) {
                    line.store(values);
                }
            }
        } else {
            for (line, step) in panel.iter_mut().zip(steps.clone()) {
                line.store(load_part(simd, &b.values[step * b.columns + first..]));
            }
        }
    }
}

/// A block of A.
struct Left<'a> {
    values: &'a [f32],
    stride: usize,
    depth: usize,
    transposed: bool,
}

impl<'a> Left<'a> {
    /// A transposed block is copied, because a long stride would map it to few cache sets.
    fn new(
        a: Matrix<'a>,
        rows: &Range<usize>,
        steps: &Range<usize>,
        copy: &'a mut Vec<f32>,
    ) -> Self {
        let (values, stride) = if a.transposed {
            copy.clear();
            for step in steps.clone() {
                copy.extend_from_slice(&a.values[step * a.rows..][rows.clone()]);
            }
            copy.extend([0.0; TILE]);
            (&copy[..], rows.len())
        } else {
            (&a.values[rows.start * a.columns + steps.start..], a.columns)
        };
        Self {
            values,
            stride,
            depth: steps.len(),
            transposed: a.transposed,
        }
    }

    /// Adds this block times `strip` to rows of `width` values, from column `first` on.
    #[inline(always)]
    fn add_tiles<S: Simd, const N: usize>(
        &self,
        simd: S,
        strip: &[Line],
        (c, width, first): (&mut [f32], usize, usize),
    ) {
        let last_row = c.len() / width - 1;
        for (top, c) in (0..).step_by(TILE).zip(c.chunks_mut(TILE * width)) {
            let groups = strip.chunks_exact(N * self.depth);
            for (left, panels) in (first..).step_by(N * LANES).zip(groups) {
                let panels = tile::runs(panels, self.depth, self.depth);
                let sums: tile::Tile<S, TILE, N> = if self.transposed {
                    let columns =
                        (0..self.depth).map(|step| &self.values[top + step * self.stride..]);
                    tile::transposed_product(simd, columns, panels)
                } else {
                    let mut rows = [self.values; TILE];
                    for (index, row) in (top..).zip(&mut rows) {
                        *row = &row[index.min(last_row) * self.stride..];
                    }
                    tile::product(simd, [[Vector::splat(simd, 0.0); N]; TILE], rows, panels)
                };
                for (sums, row) in sums.iter().zip(c.chunks_exact_mut(width)) {
                    for (panel, &sum) in sums.iter().enumerate() {
                        let out = &mut row[left + panel * LANES..];
                        store_part(sum + load_part(simd, out), out);
                    }
                }
            }
        }
    }
}
