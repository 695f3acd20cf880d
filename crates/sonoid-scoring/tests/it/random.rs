//! Seeded inputs for the property tests.

use ndarray::Array3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A table whose sides are at least 1 and at most those given.
pub(crate) fn table(a: usize, b: usize, c: usize) -> impl Strategy<Value = Array3<f32>> {
    (1..=a, 1..=b, 1..=c).prop_flat_map(|(a, b, c)| {
        prop::collection::vec(-20.0..0.0_f32, a * b * c)
            .prop_map(move |values| Array3::from_shape_vec((a, b, c), values).unwrap())
    })
}
