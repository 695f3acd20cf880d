//! Log-sum-exp over costs that arrive a few at a time.

use std::f32::consts::LN_2;

use fearless_simd::prelude::*;

use super::mixture::Choice;
use crate::line::{LANES, Line, Vector, store_part};
use crate::math::{exp2, ln};

/// In each lane, a sum of densities held as `sum · 2^-lowest`, so that it cannot underflow.
#[derive(Clone, Copy)]
pub(super) struct Total<S: Simd> {
    lowest: Vector<S>,
    sum: Vector<S>,
}

impl<S: Simd> Total<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            // Finite, so that its difference from an infinite cost is a number.
            lowest: Vector::splat(simd, f32::MAX),
            sum: Vector::splat(simd, 0.0),
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, simd: S, cost: Vector<S>) {
        let ratio = exp2(simd, -(cost - self.lowest).abs());
        let is_best = cost.simd_lt(self.lowest);
        self.sum = is_best.select(self.sum.mul_add(ratio, 1.0), self.sum + ratio);
        self.lowest = self.lowest.min(cost);
    }

    /// Adds `costs[component][row]` to `totals[row]`.
    #[inline(always)]
    pub(super) fn add_table<const R: usize>(simd: S, totals: &mut [Self; R], costs: &[[Line; R]]) {
        let mut lowest = [totals[0].lowest; R];
        for row in 0..R {
            lowest[row] = totals[row].lowest;
        }
        for costs in costs {
            for row in 0..R {
                lowest[row] = lowest[row].min(costs[row].load(simd));
            }
        }
        let mut sums = lowest;
        for row in 0..R {
            sums[row] = totals[row].sum * exp2(simd, lowest[row] - totals[row].lowest);
        }
        for costs in costs {
            for row in 0..R {
                sums[row] += exp2(simd, lowest[row] - costs[row].load(simd));
            }
        }
        for row in 0..R {
            (totals[row].lowest, totals[row].sum) = (lowest[row], sums[row]);
        }
    }

    #[inline(always)]
    pub(super) fn log_densities(&self, simd: S) -> Vector<S> {
        let logs = self.lowest.mul_add(-LN_2, ln(simd, self.sum));
        let none = Vector::splat(simd, f32::NEG_INFINITY);
        self.lowest.simd_lt(f32::MAX).select(logs, none)
    }
}

/// The log density of each frame under its `top` choices.
#[inline(always)]
pub(super) fn of_choices<S: Simd>(simd: S, choices: &[Choice], top: usize, out: &mut [f32]) {
    for (choices, out) in choices.chunks(LANES * top).zip(out.chunks_mut(LANES)) {
        let mut total = Total::new(simd);
        for rank in 0..top {
            let mut costs = Line::ZERO;
            for (cost, choices) in costs.0.iter_mut().zip(choices.chunks_exact(top)) {
                *cost = choices[rank].cost;
            }
            total.add(simd, costs.load(simd));
        }
        store_part(total.log_densities(simd), out);
    }
}
