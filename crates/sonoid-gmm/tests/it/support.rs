//! Seeded inputs and comparisons.

use ndarray::{Array1, Array2, ArrayRef, Dimension};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_gmm::Gmm;

pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn count(&mut self, most: usize) -> usize {
        self.0.random_range(1..=most)
    }

    pub(crate) fn normal(&mut self, shape: (usize, usize)) -> Array2<f32> {
        Array2::from_shape_simple_fn(shape, || self.0.sample(StandardNormal))
    }

    /// A model whose means lie about `spread` deviations from 3.
    pub(crate) fn gmm(&mut self, shape: (usize, usize), spread: f32) -> Gmm {
        let weights = Array1::from_shape_simple_fn(shape.0, || self.0.random_range(0.1..1.0_f32));
        let variances = Array2::from_shape_simple_fn(shape, || self.0.random_range(0.5..1.5));
        let means = self.normal(shape) * spread + 3.0;
        Gmm::new(&weights / weights.sum(), means, variances).unwrap()
    }

    /// Frames around the means of `gmm`.
    pub(crate) fn frames(&mut self, gmm: &Gmm, count: usize) -> Array2<f32> {
        let mut frames = self.normal((count, gmm.dimensions()));
        for mut frame in frames.rows_mut() {
            frame += &gmm.means().row(self.count(gmm.components()) - 1);
        }
        frames
    }
}

/// Each value may differ by `tolerance` times the larger of 1 and its size.
#[track_caller]
pub(crate) fn assert_close<A: Copy + Into<f64>, B: Copy + Into<f64>, D: Dimension>(
    found: &ArrayRef<A, D>,
    expected: &ArrayRef<B, D>,
    tolerance: f64,
) {
    assert_eq!(found.shape(), expected.shape());
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected): (f64, f64) = (found.into(), expected.into());
        assert!(
            (found - expected).abs() <= tolerance * expected.abs().max(1.0),
            "value {index} is {found}, not {expected}, on {}",
            sonoid_simd::InstructionSet::current(),
        );
    }
}
