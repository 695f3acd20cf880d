//! How much a voice varies within a recording.

use ndarray::{Array1, ArrayView2, Axis};

use crate::network::DIMENSIONS;

/// The segments that are averaged, about a second, so that single sounds count little.
const WINDOW_SEGMENTS: usize = 6;
/// The variance of such windows on average. It is 0.14 for digits, and 0.19 in meetings.
const USUAL_VARIANCE: f32 = 0.165;
/// So many windows of that variance are presumed, which steadies the estimate for a short clip.
const PRESUMED_WINDOWS: f32 = 4.0;

/// The pooled variance of d-vectors within clusters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    squares: f32,
    degrees_of_freedom: usize,
}

impl Spread {
    /// Takes the rows of `vectors` that make up one cluster.
    pub(crate) fn add(&mut self, vectors: ArrayView2<'_, f32>, rows: &[usize]) {
        let windows = rows.len() / WINDOW_SEGMENTS;
        if windows < 2 {
            return;
        }
        let (mut sum, mut squares) = (Array1::zeros(DIMENSIONS), 0.0);
        for window in rows.chunks_exact(WINDOW_SEGMENTS) {
            let mean = vectors.select(Axis(0), window).sum_axis(Axis(0)) / WINDOW_SEGMENTS as f32;
            squares += mean.dot(&mean);
            sum += &mean;
        }
        self.squares += (squares - sum.dot(&sum) / windows as f32).max(0.0);
        self.degrees_of_freedom += windows - 1;
    }

    /// The variance, as a multiple of the usual one.
    pub(crate) fn ratio(self) -> f32 {
        (self.squares / USUAL_VARIANCE + PRESUMED_WINDOWS)
            / (self.degrees_of_freedom as f32 + PRESUMED_WINDOWS)
    }
}
