//! The stages of `sonoid-gmm` and `sonoid-adapt` and the matrix product, on one thread.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use sonoid_adapt::Map;
use sonoid_benches::synthetic::{frames, model, normal};
use sonoid_gmm::{AdaptedBank, Bank, Gmm, Order, Training, kmeans};
use sonoid_simd::{InstructionSet, Matrix, multiply};

const UBM: (usize, usize) = (512, 34);
/// The spreads of means at which many posteriors count, and few.
const DENSE: f32 = 0.4;
const SPARSE: f32 = 1.0;

/// Times `work` on the two widest instruction sets.
fn time<T>(criterion: &mut Criterion, name: &str, items: usize, work: impl Fn() -> T) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(items as u64));
    for set in InstructionSet::available().into_iter().take(2) {
        group.bench_function(set.name(), |bencher| set.run(|| bencher.iter(&work)));
    }
}

fn one_model(criterion: &mut Criterion) {
    for shape in [UBM, (509, 37), (128, 22), (16, 10), (13, 7)] {
        for (kind, spread) in [("dense", DENSE), ("sparse", SPARSE)] {
            let gmm = model(shape, spread, 0);
            let (long, piece) = (frames(&gmm, 10_000), frames(&gmm, 240));
            let name = |stage| format!("{stage}/{}x{}/{kind}", shape.0, shape.1);
            if kind == "dense" {
                let work = || gmm.log_densities(long.view()).unwrap();
                time(criterion, &name("log_densities"), long.nrows(), work);
            }
            let work = || gmm.statistics(long.view(), Order::Second).unwrap();
            time(criterion, &name("statistics"), long.nrows(), work);
            let work = || gmm.statistics(piece.view(), Order::First).unwrap();
            time(
                criterion,
                &name("statistics_of_3_seconds"),
                piece.nrows(),
                work,
            );
        }
    }
}

fn training(criterion: &mut Criterion) {
    let ubm = model(UBM, SPARSE, 0);
    let x = frames(&ubm, 20_000);
    time(criterion, "kmeans/seed", x.nrows(), || {
        kmeans::seed(x.view(), UBM.0, 0).unwrap()
    });
    let work = || kmeans::lloyd(x.view(), ubm.means(), 1).unwrap();
    time(criterion, "kmeans/lloyd_iteration", x.nrows(), work);

    let statistics = ubm.statistics(x.view(), Order::Second).unwrap();
    let map = Map {
        weights: true,
        variances: true,
        ..Map::default()
    };
    criterion.bench_function("map", |bencher| {
        bencher.iter(|| map.adapt(&ubm, &statistics).unwrap())
    });

    let x = frames(&model((16, 10), SPARSE, 0), 4000);
    time(criterion, "train/16x10", x.nrows(), || {
        Training::default().train(&x).unwrap()
    });
}

/// Four hours of speech. One run takes seconds, so this is measured only when named in the filter.
fn background_model(criterion: &mut Criterion) {
    let settings = Training {
        components: UBM.0,
        tolerance: 0.0,
        ..Training::default()
    };
    if std::env::args().any(|argument| argument == "four_hours") {
        let x = frames(&model(UBM, DENSE, 0), 1_100_000);
        criterion.bench_function("train/four_hours", |b| {
            b.iter(|| settings.train(&x).unwrap())
        });
    }
}

fn many_models(criterion: &mut Criterion) {
    for (count, shape) in [(210, (16, 10)), (50, (128, 34)), (37, (13, 7))] {
        let models: Vec<_> = (0..count).map(|seed| model(shape, SPARSE, seed)).collect();
        let (bank, x) = (Bank::new(&models).unwrap(), frames(&models[0], 250));
        let name = format!("bank/{count}_of_{}x{}", shape.0, shape.1);
        time(criterion, &name, x.nrows(), || {
            bank.log_densities(x.view()).unwrap()
        });
    }
    let ubm = model(UBM, SPARSE, 0);
    let x = frames(&ubm, 1000);
    time(criterion, "top_5/selection", x.nrows(), || {
        ubm.top_components(x.view(), 5).unwrap()
    });
    for (kind, change) in [("means_only", 1.0), ("fully_adapted", 0.9)] {
        let speaker = |seed| {
            let means = normal(UBM, seed) * 0.2 + ubm.means();
            Gmm::new(ubm.weights().to_owned(), means, &ubm.variances() * change).unwrap()
        };
        let speakers: Vec<_> = (1..=1000).map(speaker).collect();
        for count in [50, 1000] {
            let bank = AdaptedBank::new(&ubm, &speakers[..count]).unwrap();
            let name = format!("top_5/{count}_{kind}");
            time(criterion, &name, x.nrows(), || {
                bank.score(x.view(), 5).unwrap()
            });
        }
    }
}

/// The throughput counts multiply-adds.
fn matrix_product(criterion: &mut Criterion) {
    for (m, k, n) in [
        (1, 22_528, 64),
        (1, 64, 22_528),
        (100, 22_528, 64),
        (500, 56, 48),
        (257, 255, 253),
    ] {
        let [a, b] = [m * k, k * n].map(|size| normal((1, size), 0).into_raw_vec_and_offset().0);
        let (plain_a, plain_b) = (Matrix::new(&a, m, k), Matrix::new(&b, k, n));
        let (a_t, b_t) = (
            Matrix::new(&a, k, m).transposed(),
            Matrix::new(&b, n, k).transposed(),
        );
        for (form, a, b) in [
            ("AB", plain_a, plain_b),
            ("AtB", a_t, plain_b),
            ("ABt", plain_a, b_t),
        ] {
            time(
                criterion,
                &format!("multiply/{m}x{k}x{n}/{form}"),
                m * k * n,
                || {
                    let mut c = vec![0.0; m * n];
                    multiply(a, b, &mut c);
                    c
                },
            );
        }
    }
}

fn main() -> sonoid_benches::Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for stages in [
        one_model,
        training,
        background_model,
        many_models,
        matrix_product,
    ] {
        stages(&mut criterion);
    }
    criterion.final_summary();
    Ok(())
}
