//! Seeded models and frames.

use ndarray::{Array1, Array2};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_gmm::Gmm;

/// Standard normal values.
pub fn normal(shape: (usize, usize), seed: u64) -> Array2<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Array2::from_shape_simple_fn(shape, || random.sample(StandardNormal))
}

/// A model of equal weights and variances near 1, whose means have the deviation `spread`.
pub fn model(shape: (usize, usize), spread: f32, seed: u64) -> Gmm {
    let weights = Array1::from_elem(shape.0, (shape.0 as f32).recip());
    let variances = (normal(shape, !seed) * 0.3).exp();
    Gmm::new(weights, normal(shape, seed) * spread, variances).expect("a valid model")
}

/// Frames around each of the model's means in turn.
pub fn frames(gmm: &Gmm, count: usize) -> Array2<f32> {
    let mut frames = normal((count, gmm.dimensions()), count as u64);
    for (index, mut frame) in frames.outer_iter_mut().enumerate() {
        frame += &gmm.means().row(index % gmm.components());
    }
    frames
}
