//! Log-sum-exp over costs that arrive a few at a time.

use std::f32::consts::LN_2;

use fearless_simd::prelude::*;

use super::choice::Choice;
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

    /// The total of `costs[component][row]` for each row, given their minima.
    #[inline(always)]
    pub(super) fn of_table<const R: usize>(
        simd: S,
        costs: &[[Line; R]],
        minima: &[Line; R],
    ) -> [Self; R] {
        let mut totals = [Self::new(simd); R];
        for (total, minimum) in totals.iter_mut().zip(minima) {
            total.lowest = total.lowest.min(minimum.load(simd));
        }
        for costs in costs {
            for (total, cost) in totals.iter_mut().zip(costs) {
                total.sum += exp2(simd, total.lowest - cost.load(simd));
            }
        }
        totals
    }

    #[inline(always)]
    pub(super) fn add(&mut self, simd: S, cost: Vector<S>) {
        self.merge(
            simd,
            Self {
                lowest: cost,
                sum: Vector::splat(simd, 1.0),
            },
        );
    }

    #[inline(always)]
    pub(super) fn merge(&mut self, simd: S, other: Self) {
        let ratio = exp2(simd, -(other.lowest - self.lowest).abs());
        let is_lower = other.lowest.simd_lt(self.lowest);
        self.sum = is_lower.select(
            self.sum.mul_add(ratio, other.sum),
            other.sum.mul_add(ratio, self.sum),
        );
        self.lowest = self.lowest.min(other.lowest);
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
