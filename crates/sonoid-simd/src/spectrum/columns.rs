//! Kernels on a few neighbouring columns of a row-major matrix, whose rows are too short for the
//! compiler's own vector loops.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::elementwise::Curve;
use crate::dispatch;
use crate::line::{LANES, Line, Vector, first_lanes, is_wide, load_part, row_sums, store_part};
use crate::math::ln;

/// The rows that are compressed and then transformed together.
const ROWS: usize = 8;

/// Some columns of a matrix. Its methods panic if they, or their output, do not fit.
#[derive(Clone, Debug)]
pub struct Strip<'a> {
    /// The whole matrix.
    pub values: &'a [f32],
    /// The length of its rows, which is not 0.
    pub width: usize,
    /// The columns.
    pub columns: Range<usize>,
}

/// A matrix of few columns, packed for [`Strip::cepstra`].
#[derive(Clone, Debug)]
pub struct Basis {
    /// For each sixteen columns, a line for each row.
    panels: Vec<Vec<Line>>,
}

impl Basis {
    /// Packs the rows of `values`, of so many `columns`.
    pub fn new(values: &[f32], columns: usize) -> Self {
        let line = |row: &[f32]| Line(std::array::from_fn(|lane| *row.get(lane).unwrap_or(&0.0)));
        let panel = |first| {
            values
                .chunks(columns)
                .map(|row| line(&row[first..]))
                .collect()
        };
        Self {
            panels: (0..columns).step_by(LANES).map(panel).collect(),
        }
    }

    /// Its columns, and the zeros that pad them.
    pub fn width(&self) -> usize {
        self.panels.len() * LANES
    }
}

impl Strip<'_> {
    /// Copies the `rows` of these indices to `out`, one every `stride` values.
    pub fn copy(&self, rows: &[usize], out: &mut [f32], stride: usize) {
        dispatch!(simd => for first in self.columns.clone().step_by(LANES) {
            let (length, offset) = (LANES.min(self.columns.end - first), first - self.columns.start);
            for (index, row) in rows.iter().enumerate() {
                let values = load_part(simd, &self.values[row * self.width + first..]);
                store_part(values, &mut out[index * stride + offset..][..length]);
            }
        });
    }

    /// As [`copy`](Self::copy), but for row t it writes Σ wₙ (xₜ₊ₙ − xₜ₋ₙ), with `weights` from n = 1
    /// on. The first and last rows are repeated past the ends.
    pub fn differences(&self, weights: &[f32], rows: &[usize], out: &mut [f32], stride: usize) {
        let (values, width) = (self.values, self.width);
        let last = (values.len() / width).saturating_sub(1);
        dispatch!(simd => for first in self.columns.clone().step_by(LANES) {
            let (length, offset) = (LANES.min(self.columns.end - first), first - self.columns.start);
            for (index, &row) in rows.iter().enumerate() {
                let mut sum = Line::ZERO.load(simd);
                for (n, &weight) in (1..).zip(weights) {
                    let later = load_part(simd, &values[last.min(row + n) * width + first..]);
                    let earlier = load_part(simd, &values[row.saturating_sub(n) * width + first..]);
                    sum += (later - earlier) * weight;
                }
                store_part(sum, &mut out[index * stride + offset..][..length]);
            }
        });
    }

    /// The sum of all its values, or NaN if one is negative.
    pub fn total(&self) -> f32 {
        dispatch!(simd => {
            let mut total = 0.0;
            for first in self.columns.clone().step_by(LANES) {
                let (mut sums, mut lowest) = (Line::ZERO.load(simd), Line::ZERO.load(simd));
                for start in (first..self.values.len()).step_by(self.width) {
                    let values = load_part(simd, &self.values[start..]);
                    (sums, lowest) = (sums + values, lowest.min(values));
                }
                let sums = lowest.simd_lt(0.0).select(Vector::splat(simd, f32::NAN), sums);
                let is_inside = first_lanes(simd, self.columns.end - first);
                total += is_inside.select(sums, Line::ZERO.load(simd)).reduce_sum();
            }
            total
        })
    }

    /// The sum of ln(x · gain + floor) in each row. Four of those are one logarithm of a product,
    /// so each x · gain + floor must be from 10⁻⁹ to 4 · 10⁹.
    pub fn log_sums(&self, gain: f32, floor: f32) -> Vec<f32> {
        let mut out = vec![0.0; self.values.len() / self.width];
        dispatch!(simd => for (group, out) in out.chunks_mut(LANES).enumerate() {
            let mut sums = [Line::ZERO.load(simd); LANES];
            for start in self.columns.clone().step_by(4 * LANES) {
                let mut products = [Vector::splat(simd, 1.0); LANES];
                for first in (start..self.columns.end).step_by(LANES).take(4) {
                    let is_inside = first_lanes(simd, self.columns.end - first);
                    for (row, product) in products.iter_mut().enumerate() {
                        let row = group * LANES + row.min(out.len() - 1);
                        let x = load_part(simd, &self.values[row * self.width + first..]);
                        *product = is_inside.select(*product * x.mul_add(gain, floor), *product);
                    }
                }
                for (sum, &product) in sums.iter_mut().zip(&products) {
                    *sum += ln(simd, product);
                }
            }
            store_part(row_sums(sums), out);
        });
        out
    }

    /// Each row after `curve`, times `basis`, in rows of [its width](Basis::width). `None` if a value
    /// is not from 0 to `limit`.
    pub fn cepstra(&self, limit: f32, curve: Curve, basis: &Basis) -> Option<Vec<f32>> {
        let (rows, width) = (self.values.len() / self.width, basis.width());
        let mut out = vec![0.0; rows.next_multiple_of(ROWS) * width];
        let mut terms = vec![[Line::ZERO; ROWS]; self.columns.len().div_ceil(LANES)];
        let (values, stride) = (self.values, self.width);
        dispatch!(simd => {
            for (tile, out) in out.chunks_exact_mut(ROWS * width).enumerate() {
                for (terms, first) in terms.iter_mut().zip(self.columns.clone().step_by(LANES)) {
                    let mut lines = [Line::ZERO.load(simd); ROWS];
                    let mut is_valid = first_lanes(simd, LANES);
                    for (row, line) in lines.iter_mut().enumerate() {
                        let row = (tile * ROWS + row).min(rows - 1);
                        *line = load_part(simd, &values[row * stride + first..]);
                        is_valid &= line.simd_ge(0.0) & line.simd_le(limit);
                    }
                    if (first_lanes(simd, self.columns.end - first) & !is_valid).any_true() {
                        return None;
                    }
                    curve.apply_to(simd, &mut lines);
                    for (out, &line) in terms.iter_mut().zip(&lines) {
                        out.store(line);
                    }
                }
                transform(simd, &terms, basis, out);
            }
            Some(())
        })?;
        out.truncate(rows * width);
        Some(out)
    }
}

#[inline(always)]
fn transform<S: Simd>(simd: S, terms: &[[Line; ROWS]], basis: &Basis, out: &mut [f32]) {
    let (mut rest, width) = (&basis.panels[..], basis.width());
    while let [first, others @ ..] = rest {
        let out = &mut out[width - rest.len() * LANES..];
        rest = match others {
            [second, others @ ..] if is_wide::<S>() => {
                write_tiles::<S, ROWS, 2>(simd, terms, [first, second], out, width);
                others
            }
            _ if is_wide::<S>() => {
                write_tiles::<S, ROWS, 1>(simd, terms, [first], out, width);
                others
            }
            _ => {
                write_tiles::<S, 4, 1>(simd, terms, [first], out, width);
                others
            }
        };
    }
}

#[inline(always)]
fn write_tiles<S: Simd, const R: usize, const N: usize>(
    simd: S,
    terms: &[[Line; ROWS]],
    panels: [&[Line]; N],
    out: &mut [f32],
    width: usize,
) {
    for top in (0..ROWS / R).map(|tile| tile * R) {
        let mut sums = [[Line::ZERO.load(simd); N]; R];
        for (first, terms) in (0..).step_by(LANES).zip(terms) {
            let depth = LANES.min(panels[0].len() - first);
            let (mut rows, mut lines) = ([&[][..]; R], panels);
            for (row, terms) in rows.iter_mut().zip(&terms[top..]) {
                *row = &terms.0[..];
            }
            lines.iter_mut().for_each(|it| *it = &it[first..][..depth]);
            sums = crate::tile::product(simd, sums, rows, lines);
        }
        for (row, sums) in (top..).zip(&sums) {
            for (at, sum) in (row * width..).step_by(LANES).zip(sums) {
                sum.store_slice(&mut out[at..at + LANES]);
            }
        }
    }
}
