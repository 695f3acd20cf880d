//! What holds for any input, on seeded draws.

use std::ops::ControlFlow;

use ndarray::{Array2, Axis, ShapeBuilder, array};
use sonoid_gmm::{AdaptedBank, Bank, Floors, Gmm, Order, Statistics, Training, em, kmeans};

use crate::faults::training;
use crate::support::{Random, assert_close};

fn for_each_draw(test: impl Fn(&mut Random, Gmm, Array2<f32>)) {
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let (shape, count) = ((random.count(70), random.count(24)), 70 + random.count(500));
        let gmm = random.gmm(shape, [0.3, 1.0, 3.0][seed as usize % 3]);
        let frames = random.frames(&gmm, count);
        test(&mut random, gmm, frames);
    }
}

#[test]
fn merged_statistics_equal_one_pass() {
    for_each_draw(|random, gmm, frames| {
        let (head, tail) = frames
            .view()
            .split_at(Axis(0), random.count(frames.nrows()));
        let mut merged = gmm.statistics(head, Order::Second).unwrap();
        merged
            .merge(&gmm.statistics(tail, Order::Second).unwrap())
            .unwrap();
        let parts = em::expectation(&gmm, &vec![head, tail]).unwrap().statistics;
        let whole = gmm.statistics(frames.view(), Order::Second).unwrap();
        assert_eq!(parts, merged);
        assert_close(&merged.counts(), &whole.counts(), 1e-6);
        assert_close(&merged.first(), &whole.first(), 2e-5);
        assert_close(&merged.second().unwrap(), &whole.second().unwrap(), 5e-5);
    });
}

#[test]
fn em_never_lowers_the_likelihood() {
    for_each_draw(|_, gmm, frames| {
        let settings = Training {
            tolerance: 0.0,
            max_iterations: 12,
            ..training(gmm.components())
        };
        let mut history = Vec::new();
        let start = settings.start(&frames).unwrap();
        let record = |report: &sonoid_gmm::Report| {
            history.push(report.log_likelihood);
            ControlFlow::Continue(())
        };
        settings.refine(start, &frames, record).unwrap();
        assert_eq!(history.len(), 13);
        assert!(
            history.windows(2).all(|pair| pair[1] > pair[0] - 1e-5),
            "{history:?}"
        );
    });
}

#[test]
fn a_model_is_the_best_fit_of_its_own_statistics() {
    let floors = Floors {
        relative_variance: 0.0,
        ..Floors::default()
    };
    for_each_draw(|random, gmm, _| {
        let statistics = Statistics::from_model(&gmm, 1000.0).unwrap();
        assert!((statistics.frames() - 1000.0).abs() < 1e-3);
        let other = random.gmm(gmm.means().dim(), 1.0);
        let fitted = em::maximization(&other, &statistics, &floors).unwrap();
        assert_close(&fitted.weights(), &gmm.weights(), 1e-6);
        assert_close(&fitted.means(), &gmm.means(), 1e-6);
        assert_close(&fitted.variances(), &gmm.variances(), 1e-6);
    });
}

#[test]
fn scores_depend_on_neither_layout_nor_other_frames_nor_other_models() {
    for_each_draw(|random, gmm, frames| {
        let shape = gmm.means().dim();
        let speaker = |_| {
            let (weights, variances) = (gmm.weights().to_owned(), gmm.variances().to_owned());
            Gmm::new(weights, random.normal(shape) + gmm.means(), variances).unwrap()
        };
        let models: Vec<_> = (0..70).map(speaker).collect();
        let all_scores = |models: &[Gmm], frames: ndarray::ArrayView2<'_, f32>| {
            let bank = Bank::new(models).unwrap().log_densities(frames).unwrap();
            let adapted = AdaptedBank::new(&gmm, models)
                .unwrap()
                .score(frames, shape.0.min(3));
            let alone = models[0].log_densities(frames).unwrap();
            ndarray::stack![
                Axis(1),
                alone,
                bank.column(0),
                adapted.unwrap().speakers.column(0)
            ]
        };
        let mut by_column = Array2::zeros(frames.dim().f());
        by_column.assign(&frames);
        let cut = random.count(frames.nrows() - 1);
        let whole = all_scores(&models, frames.view());
        let tail = all_scores(&models[..1], by_column.view().split_at(Axis(0), cut).1);
        assert_eq!(tail, whole.view().split_at(Axis(0), cut).1);
    });
}

#[test]
fn threads_change_no_bit() {
    let mut random = Random::new(0);
    let truth = random.gmm((200, 24), 1.0);
    let frames = random.frames(&truth, 21_000);
    let parts: Vec<_> = frames.axis_chunks_iter(Axis(0), 1900).collect();
    let settings = Training {
        kmeans_iterations: 1,
        max_iterations: 1,
        ..training(200)
    };
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            let (gmm, report) = settings.train(&parts).unwrap();
            let statistics = gmm.statistics(frames.view(), Order::Second).unwrap();
            let bank = Bank::new([&gmm]).unwrap().log_densities(parts[0]).unwrap();
            let adapted = AdaptedBank::new(&truth, [&gmm])
                .unwrap()
                .score(parts[0], 5)
                .unwrap();
            (
                gmm.log_densities(frames.view()).unwrap(),
                statistics,
                bank,
                adapted,
                gmm,
                report,
            )
        })
    });
    assert!(one == two && one == seven);
}

#[test]
fn training_on_a_small_sample_of_parts_finds_the_clusters() {
    let means = array![[-20.0], [0.0], [20.0]];
    let mut random = Random::new(0);
    let parts: Vec<_> = (0..3)
        .map(|k| random.normal((1000 * (k + 1), 1)) * 2.0 + means.row(k))
        .collect();
    let (gmm, report) = Training {
        sample_frames: 30,
        ..training(3)
    }
    .train(&parts)
    .unwrap();
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| gmm.weights()[a].total_cmp(&gmm.weights()[b]));
    assert_close(
        &gmm.weights().select(Axis(0), &order),
        &(array![1.0, 2.0, 3.0] / 6.0),
        1e-4,
    );
    assert_close(&gmm.means().select(Axis(0), &order), &means, 0.15);
    assert_close(&gmm.variances(), &Array2::from_elem((3, 1), 4.0), 0.15);
    assert_eq!(report.frames, 6000);
}

/// After 0 and 10, the points 1, 4 and 9 are at squared distances 1, 16 and 1.
#[test]
fn seeding_draws_by_squared_distance() {
    let points = [0.0, 10.0, 1.0, 4.0, 9.0];
    // With many copies, the third draw goes by rejection and not by a fresh pass.
    let frames = Array2::from_shape_fn((200, 1), |(t, _)| points[t % 5]);
    let picks = (0..12_000).map(|seed| kmeans::seed(frames.view(), 3, seed).unwrap());
    let after_ends =
        picks.filter(|p| p[[0, 0]] + p[[1, 0]] == 10.0 && p[[0, 0]] * p[[1, 0]] == 0.0);
    let thirds: Vec<f32> = after_ends.map(|picks| picks[[2, 0]]).collect();
    let share = thirds.iter().filter(|&&third| third == 4.0).count() as f64 / thirds.len() as f64;
    assert!((thirds.len() as f64 - 2400.0 * (100.0 / 198.0 + 100.0 / 218.0)).abs() < 150.0);
    assert!((share - 16.0 / 18.0).abs() < 0.025, "{share}");
}

#[test]
fn serialising_is_the_identity() {
    fn round_trip<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
    }
    for_each_draw(|_, gmm, frames| {
        let statistics = gmm.statistics(frames.view(), Order::Second).unwrap();
        assert_eq!(round_trip(&statistics), statistics);
        assert_eq!(round_trip(&gmm), gmm);
    });
}
