//! BaumWelch, principal axes and nuisance removal, against values worked by hand.

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, array};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::{IncrementalAxes, Nap, PrincipalAxes, Projection, Quantized, Ubm};
use sonoid_gmm::Gmm;
use sonoid_simd::InstructionSet;

fn ubm() -> Ubm {
    let (means, variances) = (
        array![[-1.0, 0.0], [1.0, 100.0]],
        array![[1.0, 4.0], [1.0, 16.0]],
    );
    Ubm::new(Gmm::new(array![0.5, 0.5], means, variances).unwrap(), 1).unwrap()
}

#[test]
fn only_the_aligned_columns_assign_a_frame() {
    // Midway in the first column, so each component gets half, though the second column is far
    // from one of them.
    let frames = Array2::from_shape_fn((1200, 2), |(_, column)| 4.0 * column as f32);
    let statistics = ubm().statistics(frames.view(), 0.0).unwrap();
    assert_abs_diff_eq!(statistics.counts / 600.0, array![1.0, 1.0], epsilon = 1e-4);
    assert_abs_diff_eq!(
        statistics.sums / 600.0,
        array![[1.0, 2.0], [-1.0, -24.0]],
        epsilon = 1e-3
    );
    assert!(ubm().statistics(Array2::zeros((3, 1)).view(), 0.0).is_err());
}

#[test]
fn a_common_shift_is_removed_by_the_share_asked_for() {
    let (ubm, shifted) = (ubm(), array![[-9.0, 8.0], [9.0, 108.0]]);
    for (share, left) in [(0.0, [4.0, 2.0]), (0.75, [1.0, 0.5]), (1.0, [0.0, 0.0])] {
        let statistics = ubm.statistics(shifted.view(), share).unwrap();
        assert_abs_diff_eq!(
            statistics.sums.column(1),
            Array1::from(left.to_vec()),
            epsilon = 1e-4
        );
        assert_abs_diff_eq!(statistics.sums.column(0), array![-8.0, 8.0], epsilon = 1e-4);
    }
}

#[test]
fn fitting_extends_a_model_to_the_other_columns() {
    let aligner = Gmm::new(
        array![0.5, 0.5],
        array![[-20.0], [20.0]],
        array![[1.0], [1.0]],
    )
    .unwrap();
    let frames = array![
        [-23.0, 9001.0],
        [-17.0, 9003.0],
        [17.0, 9010.0],
        [23.0, 9016.0]
    ];
    let ubm = Ubm::fit(&aligner, frames.view()).unwrap();
    let background = ubm.gmm();
    assert_abs_diff_eq!(
        background.means(),
        array![[-20.0, 9002.0], [20.0, 9013.0]],
        epsilon = 1e-2
    );
    assert_abs_diff_eq!(
        background.variances(),
        array![[9.0, 1.0], [9.0, 9.0]],
        epsilon = 1e-2
    );
}

/// The k-th of the orthonormal cosines of this length.
fn cosine(k: usize, length: usize) -> Array1<f32> {
    let angle = |n: usize| std::f64::consts::PI * k as f64 * (n as f64 + 0.5) / length as f64;
    Array1::from_shape_fn(length, |n| {
        ((2.0 / length as f64).sqrt() * angle(n).cos()) as f32
    })
}

/// 60 vectors whose axes are the first `rank` cosines, with variances 100/k².
fn planted(rank: usize) -> Array2<f32> {
    let term = |k| {
        let amounts = cosine(k, 60) * (10.0 / k as f32 * 60_f32.sqrt());
        amounts.insert_axis(ndarray::Axis(1)) * cosine(k, 301)
    };
    (1..=rank).map(term).reduce(|sum, term| sum + term).unwrap()
}

#[test]
fn planted_axes_are_found_with_their_variances() {
    let found = PrincipalAxes::fit(planted(40).view(), 4).unwrap();
    assert_abs_diff_eq!(
        found.variances,
        array![100.0, 25.0, 11.111, 6.25],
        epsilon = 0.01
    );
    for (k, axis) in (1..).zip(found.axes.outer_iter()) {
        assert_abs_diff_eq!(axis.dot(&cosine(k, 301)).abs(), 1.0, epsilon = 1e-3);
    }
}

#[test]
fn blocks_give_the_axes_of_all_their_vectors() {
    let (vectors, mut incremental) = (planted(40), IncrementalAxes::new(4).unwrap());
    assert!(incremental.axes().is_none());
    for block in vectors.axis_chunks_iter(ndarray::Axis(0), 10) {
        incremental.update(block).unwrap();
    }
    assert!(incremental.update(array![[1.0]].view()).is_err());
    let found = incremental.axes().unwrap();
    let expected = array![100.0, 25.0, 11.111, 6.25];
    approx::assert_relative_eq!(found.variances, expected, max_relative = 0.02);
    for (k, axis) in (1..).zip(found.axes.outer_iter()) {
        assert_abs_diff_eq!(axis.dot(&cosine(k, 301)).abs(), 1.0, epsilon = 0.01);
    }
}

#[test]
fn a_projection_counts_deviations_along_the_planted_axes() {
    let vectors = planted(3);
    let rows = vectors
        .outer_iter()
        .map(|row| Quantized::bytes(&row.to_vec()));
    let rows: Vec<_> = rows.collect();
    let projection = Projection::fit(&rows, (43, 7), 8, 2).unwrap();
    // The deviations are 10 and 5, and the third axis is left out.
    let vector = cosine(1, 301) * 20.0 + cosine(2, 301) * 15.0 + cosine(3, 301) * 3.0;
    let matrix = vector.into_shape_with_order((43, 7)).unwrap();
    let short = projection.apply(matrix.view()).unwrap();
    assert_abs_diff_eq!(short.abs(), array![2.0, 3.0], epsilon = 0.15);
    assert!(projection.apply(matrix.t()).is_err());
    assert!(Projection::fit(&rows, (43, 8), 8, 2).is_err());
}

#[test]
fn axes_beyond_the_rank_are_zero() {
    let found = PrincipalAxes::fit(planted(2).view(), 5).unwrap();
    assert_abs_diff_eq!(
        found.variances,
        array![100.0, 25.0, 0.0, 0.0, 0.0],
        epsilon = 0.01
    );
}

#[test]
fn nap_damps_each_axis_by_its_variance_and_can_be_undone() {
    // Square waves are orthonormal, and exact in bytes. 296 values fill no vector evenly.
    let wave = |k: usize| Array1::from_shape_fn(296, |n| [1.0, -1.0][n >> k & 1] / 296_f32.sqrt());
    let axes = [wave(0), wave(1), wave(0) * 0.0].map(|axis| Quantized::bytes(&axis.to_vec()));
    let nap = Nap::new(axes.into(), array![100.0, 25.0, 0.0].view(), 0.3).unwrap();

    let gains = Array2::from_shape_fn((11, 1), |(row, _)| row as f32 / 10.0);
    let mixture = |a: f32, b: f32| &gains * (wave(0) * a + wave(1) * b + wave(2));
    let mut vector = mixture(1.0, 1.0);
    let removed = nap.remove(vector.view_mut()).unwrap();
    assert_abs_diff_eq!(vector, mixture(0.3 * 25.0 / 100.0, 0.3), epsilon = 1e-4);
    nap.restore(vector.view_mut(), removed.view()).unwrap();
    assert_abs_diff_eq!(vector, mixture(1.0, 1.0), epsilon = 1e-5);
}

#[test]
fn unusable_vectors_are_refused() {
    assert!(PrincipalAxes::fit(Array2::zeros((0, 4)).view(), 1).is_err());
    assert!(PrincipalAxes::fit(array![[1.0, f32::NAN]].view(), 1).is_err());
    assert!(PrincipalAxes::fit(array![[1.0]].view(), 0).is_err());
    let nothing = vec![Quantized::bytes(&[0.0; 4])];
    assert!(
        Nap::new(nothing, array![0.0].view(), 0.3)
            .unwrap()
            .remove(Array2::ones((1, 5)).view_mut())
            .is_err()
    );
}

/// Posteriors and sums in `f64`, with nothing left out.
fn naive_statistics(gmm: &Gmm, aligned: usize, frames: &Array2<f32>) -> (Array1<f64>, Array2<f64>) {
    let (means, deviations) = (
        gmm.means().mapv(f64::from),
        gmm.variances().mapv(f64::from).sqrt(),
    );
    let (mut counts, mut sums) = (Array1::zeros(means.nrows()), Array2::zeros(means.dim()));
    for frame in frames.mapv(f64::from).outer_iter() {
        let distances = (&frame - &means) / &deviations;
        let logs = Array1::from_shape_fn(means.nrows(), |k| {
            let term = |d: usize| 0.5 * distances[[k, d]].powi(2) + deviations[[k, d]].ln();
            f64::from(gmm.weights()[k]).ln() - (0..aligned).map(term).sum::<f64>()
        });
        let densities = (&logs - logs.fold(f64::MIN, |best, &log| best.max(log))).exp();
        let posteriors = &densities / densities.sum();
        counts += &posteriors;
        sums += &(distances * posteriors.insert_axis(ndarray::Axis(1)));
    }
    (counts, sums)
}

#[test]
fn statistics_are_within_a_hundredth_on_every_instruction_set() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut normal =
        |shape| Array2::from_shape_simple_fn(shape, || rng.sample::<f32, _>(StandardNormal));
    let sizes = [
        (1, 1, 1, 1),
        (17, 16, 16, 9),
        (50, 33, 17, 130),
        (131, 70, 35, 41),
    ];
    for (components, dimensions, aligned, count) in sizes {
        // A very narrow component is beyond the integers.
        for (spread, narrowest) in [(0.3, 1.0), (2.0, 1.0), (1.0, 1e-6)] {
            let means = normal((components, dimensions)) * spread + 100.0;
            let mut variances = (normal(means.dim()) * 0.3).exp();
            variances[[0, 0]] *= narrowest;
            let rows = Vec::from_iter((0..count).map(|frame| 7 * frame % components));
            let frames = normal((count, dimensions))
                * variances.select(ndarray::Axis(0), &rows).sqrt()
                + means.select(ndarray::Axis(0), &rows);
            let weights = Array1::from_elem(components, 1.0 / components as f32);
            let gmm = Gmm::new(weights, means, variances).unwrap();
            let (counts, sums) = naive_statistics(&gmm, aligned, &frames);
            let ubm = Ubm::new(gmm, aligned).unwrap();
            for set in InstructionSet::available() {
                let found = set.run(|| ubm.statistics(frames.view(), 0.0)).unwrap();
                let errors = [
                    (found.counts.mapv(f64::from) - &counts).pow2().sum() / counts.pow2().sum(),
                    (found.sums.mapv(f64::from) - &sums).pow2().sum() / sums.pow2().sum(),
                ];
                assert!(
                    errors.iter().all(|error| error.sqrt() < 0.01),
                    "{errors:?} on {set}"
                );
                for fault in [f32::NAN, f32::INFINITY, 1e30] {
                    let mut frames = frames.clone();
                    frames[[count - 1, aligned - 1]] = fault;
                    assert!(set.run(|| ubm.statistics(frames.view(), 0.0)).is_err());
                }
            }
        }
    }
}
