//! A first-order high-pass filter on short runs of samples, with a run in each lane.

use crate::dispatch;
use crate::line::{LANES, Line, load_part, store_part, transpose};

/// The samples after which the recursion restarts.
pub const RUN: usize = LANES;

/// Replaces each run by yₙ = (xₙ − xₙ₋₁) + `decay` · yₙ₋₁, with y starting from 0 and `previous`
/// before the first sample. No step is fused, so the bits are those of a plain loop.
pub fn high_pass_runs(mut previous: f32, decay: f32, squares: &mut [[[f32; RUN]; RUN]]) {
    dispatch!(simd => for square in squares {
        let (mut runs, mut before) = ([Line::ZERO.load(simd); RUN], Line::ZERO);
        for ((run, before), samples) in runs.iter_mut().zip(&mut before.0).zip(&*square) {
            (*run, *before) = (load_part(simd, samples), previous);
            previous = samples[RUN - 1];
        }
        let mut steps = transpose(runs);
        let (mut before, mut response) = (before.load(simd), Line::ZERO.load(simd));
        for step in &mut steps {
            response = (*step - before) + response * decay;
            (before, *step) = (*step, response);
        }
        for (samples, &run) in square.iter_mut().zip(&transpose(steps)) {
            store_part(run, samples);
        }
    });
}
