//! Every instruction set against the naive version, on sizes that fill no vector or tile evenly.

use ndarray::{Array2, Axis};
use sonoid_gmm::{AdaptedBank, Bank, Gmm, Order, kmeans};
use sonoid_simd::InstructionSet;

use crate::naive;
use crate::support::{Random, assert_close};

/// Components, dimensions and frames.
const SIZES: [(usize, usize, usize); 8] = [
    (1, 1, 1),
    (3, 2, 17),
    (16, 10, 80),
    (17, 16, 81),
    (33, 7, 250),
    (70, 35, 163),
    (131, 19, 333),
    (531, 45, 40),
];

/// Overlapping components make posteriors dense, and distant ones make them sparse.
fn for_each_case(test: impl Fn(&mut Random, &Gmm, &Array2<f32>)) {
    for (components, dimensions, frames) in SIZES {
        for spread in [0.3, 1.0, 4.0] {
            let mut random = Random::new(frames as u64);
            let gmm = random.gmm((components, dimensions), spread);
            let frames = random.frames(&gmm, frames);
            test(&mut random, &gmm, &frames);
        }
    }
}

fn on_each_set(test: impl Fn()) {
    for set in InstructionSet::available() {
        set.run(&test);
    }
}

#[test]
fn log_densities_and_posteriors() {
    for_each_case(|_, gmm, frames| {
        let (logs, posteriors) = (
            naive::log_densities(gmm, frames),
            naive::posteriors(gmm, frames),
        );
        on_each_set(|| {
            assert_close(&gmm.log_densities(frames.view()).unwrap(), &logs, 5e-6);
            assert_close(&gmm.posteriors(frames.view()).unwrap(), &posteriors, 2e-5);
        });
    });
}

#[test]
fn statistics() {
    for_each_case(|_, gmm, frames| {
        let x = frames.mapv(f64::from);
        for (order, share) in [(Order::First, 3e-5), (Order::Second, 4e-6)] {
            let mut kept = naive::posteriors(gmm, frames);
            for mut row in kept.rows_mut() {
                let bar = share * row.fold(0.0_f64, |best, &p| best.max(p));
                row.mapv_inplace(|p| if p < bar { 0.0 } else { p });
            }
            let (first, second) = (kept.t().dot(&x), kept.t().dot(&x.pow2()));
            on_each_set(|| {
                let found = gmm.statistics(frames.view(), order).unwrap();
                assert_close(&found.counts(), &kept.sum_axis(Axis(0)), 3e-5);
                assert_close(&found.first(), &first, 1e-4);
                assert_eq!(found.second().is_some(), order == Order::Second);
                if let Some(found) = found.second() {
                    assert_close(&found, &second, 1e-4);
                }
            });
        }
    });
}

#[test]
fn top_components() {
    for_each_case(|_, gmm, frames| {
        let joint = naive::joint(gmm, frames);
        for top in [1, 5, 16, 17, 200].map(|top| gmm.components().min(top)) {
            let mut best = Array2::zeros((frames.nrows(), top));
            for (mut best, logs) in best.outer_iter_mut().zip(joint.outer_iter()) {
                let mut logs = logs.to_vec();
                logs.sort_by(|a, b| b.total_cmp(a));
                best.assign(&ndarray::aview1(&logs[..top]));
            }
            let logs = best.map_axis(Axis(1), naive::log_sum_exp);
            on_each_set(|| {
                let found = gmm.top_components(frames.view(), top).unwrap();
                let log_of = |(t, rank)| joint[[t, found.components[[t, rank]] as usize]];
                assert_close(&Array2::from_shape_fn(best.dim(), log_of), &best, 5e-6);
                assert_close(&found.log_densities, &logs, 5e-6);
            });
        }
    });
}

#[test]
fn bank_of_models_of_mixed_sizes() {
    for_each_case(|random, gmm, frames| {
        let mut models = vec![gmm.clone()];
        for _ in 1..gmm.dimensions() {
            let components = random.count(20);
            models.push(random.gmm((components, gmm.dimensions()), 1.0));
        }
        let expected: Vec<_> = models
            .iter()
            .map(|m| naive::log_densities(m, frames))
            .collect();
        let bank = Bank::new(&models).unwrap();
        on_each_set(|| {
            let found = bank.log_densities(frames.view()).unwrap();
            assert_eq!(found.ncols(), models.len());
            for (found, expected) in found.columns().into_iter().zip(&expected) {
                assert_close(&found, expected, 5e-6);
            }
        });
    });
}

#[test]
fn adapted_speakers_with_and_without_their_own_variances() {
    for_each_case(|random, ubm, frames| {
        let (shape, top) = (ubm.means().dim(), ubm.components().min(5));
        for own_variances in [false, true] {
            let speaker = |_| {
                let other = random.gmm(shape, 1.0);
                let variances = if own_variances { &other } else { ubm }.variances();
                let means = random.normal(shape) * 0.3 + ubm.means();
                Gmm::new(other.weights().to_owned(), means, variances.to_owned()).unwrap()
            };
            // Counts up to 70 fill a tile of four panels and leave one over.
            let count = if shape.0 <= 70 { shape.0 } else { 3 };
            let speakers: Vec<_> = (0..count).map(speaker).collect();
            let bank = AdaptedBank::new(ubm, &speakers).unwrap();
            let chosen = ubm.top_components(frames.view(), top).unwrap().components;
            let expected: Vec<_> = speakers
                .iter()
                .map(|s| naive::selected(s, frames, &chosen))
                .collect();
            on_each_set(|| {
                let found = bank.score(frames.view(), top).unwrap();
                assert_close(
                    &found.background,
                    &naive::selected(ubm, frames, &chosen),
                    5e-6,
                );
                assert_eq!(found.speakers.ncols(), speakers.len());
                for (found, expected) in found.speakers.columns().into_iter().zip(&expected) {
                    assert_close(&found, expected, 1e-5);
                }
            });
        }
    });
}

#[test]
fn lloyd_iteration() {
    for_each_case(|_, gmm, frames| {
        let expected = naive::lloyd(frames, &gmm.means().to_owned());
        on_each_set(|| {
            let found = kmeans::lloyd(frames.view(), gmm.means(), 1).unwrap();
            assert_close(&found, &expected, 1e-6);
        });
    });
}

#[test]
fn components_of_zero_weight_count_for_nothing() {
    let mut random = Random::new(0);
    let live = random.gmm((3, 2), 1.0);
    let frames = random.frames(&live, 20);
    let rows = [0, 0, 1, 2];
    let mut weights = live.weights().select(Axis(0), &rows);
    weights[0] = 0.0;
    let [means, variances] = [live.means(), live.variances()].map(|a| a.select(Axis(0), &rows));
    let gmm = Gmm::new(weights, means, variances).unwrap();
    let expected = naive::log_densities(&live, &frames);
    on_each_set(|| {
        let bank = Bank::new([&gmm])
            .unwrap()
            .log_densities(frames.view())
            .unwrap();
        let adapted = AdaptedBank::new(&gmm, [&gmm])
            .unwrap()
            .score(frames.view(), 4)
            .unwrap();
        assert_close(&gmm.log_densities(frames.view()).unwrap(), &expected, 5e-6);
        assert_close(&bank.column(0), &expected, 5e-6);
        assert_close(&adapted.speakers.column(0), &expected, 5e-6);
        assert_eq!(
            gmm.statistics(frames.view(), Order::First)
                .unwrap()
                .counts()[0],
            0.0
        );
    });
}
