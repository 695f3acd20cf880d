//! Numerical faults that mixture code is prone to.

use std::ops::ControlFlow;

use ndarray::{Array2, Axis, array, concatenate};
use sonoid_gmm::{Floors, Gmm, Order, Training};
use sonoid_simd::InstructionSet;

use crate::support::{Random, assert_close};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

pub(crate) fn training(components: usize) -> Training {
    Training {
        components,
        ..Training::default()
    }
}

#[test]
fn an_offset_does_not_cancel_the_variance() {
    let frames = Array2::from_shape_fn((100, 1), |(t, _)| 9999.5 + (t % 2) as f32);
    for set in InstructionSet::available() {
        let (gmm, _) = set.run(|| training(1).train(&frames)).unwrap();
        assert_close(&gmm.means(), &array![[10_000.0]], 1e-7);
        assert_close(&gmm.variances(), &array![[0.25]], 1e-6);
    }
}

#[test]
fn narrow_clusters_far_apart_keep_their_variances() {
    let value = |(t, _)| (t % 16 * 1000) as f32 + (t / 16 % 2) as f32;
    let floors = Floors {
        relative_variance: 0.0,
        ..Floors::default()
    };
    let frames = Array2::from_shape_fn((640, 1), value);
    let (gmm, _) = Training {
        floors,
        ..training(16)
    }
    .train(&frames)
    .unwrap();
    assert_close(&gmm.variances(), &Array2::from_elem((16, 1), 0.25), 1e-5);
}

#[test]
fn extreme_densities_do_not_overflow() {
    let means = Random::new(0).normal((1, 60)) * 10.0;
    let narrow = Gmm::new(
        array![1.0],
        means.clone(),
        Array2::from_elem((1, 60), 1e-12),
    )
    .unwrap();
    let unit = Gmm::new(array![0.5, 0.5], array![[0.0], [0.0]], array![[1.0], [1.0]]).unwrap();
    for set in InstructionSet::available() {
        for (gmm, frame, log) in [
            (&narrow, &means, 773.7943),
            (&unit, &array![[50.0]], -1250.9189),
        ] {
            set.run(|| {
                assert_close(
                    &gmm.log_densities(frame.view()).unwrap(),
                    &array![log],
                    1e-6,
                );
                let posteriors = gmm.posteriors(frame.view()).unwrap();
                assert_close(&posteriors.sum_axis(Axis(1)), &array![1.0], 1e-6);
            });
        }
    }
}

#[test]
fn equal_frames_meet_a_floor_that_follows_the_data() {
    let unscaled = concatenate![
        Axis(0),
        Array2::ones((500, 4)),
        Random::new(0).normal((500, 4))
    ];
    for scale in [1e-3, 1.0, 1e4] {
        let frames = &unscaled * scale;
        let (gmm, report) = training(8).train(&frames).unwrap();
        let shares = &gmm.variances() / &frames.var_axis(Axis(0), 0.0);
        let smallest = shares.fold_axis(Axis(0), f32::MAX, |a, &b| a.min(b));
        assert_close(&smallest, &array![0.01, 0.01, 0.01, 0.01], 1e-5);
        assert!(report.log_likelihood.is_finite());
    }
}

#[test]
fn dead_components_are_counted_and_left_in_place() {
    let three_points = Array2::from_shape_fn((90, 2), |(t, d)| (t % 3 * d) as f32);
    assert_eq!(
        training(8).train(&three_points).unwrap().1.dead_components,
        5
    );

    let start = Gmm::new(array![0.5, 0.5], array![[0.0], [1e3]], array![[1.0], [2.0]]).unwrap();
    let frames = Random::new(0).normal((100, 1));
    let (gmm, report) = training(2)
        .refine(start, &frames, |_| ControlFlow::Continue(()))
        .unwrap();
    assert_eq!(report.dead_components, 1);
    assert_eq!((gmm.means()[[1, 0]], gmm.variances()[[1, 0]]), (1e3, 2.0));
    assert_eq!(gmm.weights()[1], Floors::default().weight);
}

#[test]
fn the_report_describes_the_returned_model() {
    let frames = Random::new(0).normal((700, 5));
    for max_iterations in [0, 1, 3, 500] {
        let (gmm, report) = Training {
            max_iterations,
            ..training(9)
        }
        .train(&frames)
        .unwrap();
        let rescored = gmm.log_densities(frames.view()).unwrap().mapv(f64::from);
        assert!((report.log_likelihood - rescored.mean().unwrap()).abs() < 1e-10);
        assert_eq!(report.frames, 700);
        assert_eq!(report.converged, max_iterations == 500);
        assert_eq!(report.iterations == max_iterations, !report.converged);
    }
}

#[test]
fn a_million_frames_need_no_table_of_components() {
    let mut random = Random::new(0);
    let (gmm, frames) = (random.gmm((512, 1), 30.0), random.normal((1_000_000, 1)));
    let statistics = gmm.statistics(frames.view(), Order::Second).unwrap();
    assert!((statistics.frames() - 1e6).abs() < 100.0);
    // The table would take 2,000 MB. The limit leaves room for the tests that run alongside.
    assert!(HEAP.peak_usage_as_mb() < 100.0);
}

#[test]
fn frames_far_from_the_model_keep_their_variance() {
    let frames = Array2::from_shape_fn((100, 1), |(t, _)| 9999.5 + (t % 2) as f32);
    let start = Gmm::new(array![1.0], array![[0.0]], array![[1.0]]).unwrap();
    let statistics = start.statistics(frames.view(), Order::Second).unwrap();
    let gmm = sonoid_gmm::em::maximization(&start, &statistics, &Floors::default()).unwrap();
    assert_close(&gmm.variances(), &array![[0.25]], 1e-6);
}

#[test]
fn squares_beyond_f32_are_summed() {
    let frames = Array2::from_shape_fn((100, 1), |(t, _)| [-1e19, 1e19][t % 2]);
    let (gmm, _) = training(1).train(&frames).unwrap();
    assert_close(&gmm.variances(), &array![[1e38]], 1e-6);
}
