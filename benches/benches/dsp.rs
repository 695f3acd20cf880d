//! Each stage of the front end, on one thread unless its name says otherwise.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_dsp::{
    BandwidthDetector, Compression, DcBlocker, Dct, MelPlan, MelSettings, Mfcc, MfccSettings,
    Resampler, append_deltas, augment, estimate_snr_db, loud_frames, resample, select_frames,
};

const RATE: u32 = 16_000;

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(0)
}

/// Syllables of a gliding sawtooth over faint noise.
fn syllables(seconds: u32, rate: u32) -> Vec<f32> {
    let mut samples = augment::white_noise((seconds * rate) as usize, &mut rng()).unwrap();
    for (n, sample) in samples.iter_mut().enumerate() {
        let t = n as f32 / rate as f32 % 0.3;
        let sawtooth = ((120.0 + 100.0 * t) * t).fract() - 0.5;
        *sample = 1e-3 * *sample + if t < 0.2 { sawtooth } else { 0.0 };
    }
    samples
}

fn mfcc(c: &mut Criterion) {
    let mel = MelSettings {
        hop: 128,
        filters: 56,
        low_hz: 0.0,
        high_hz: 8_000.0,
        ..MelSettings::default()
    };
    let mfcc = Mfcc::new(MfccSettings {
        mel,
        cepstra: 48,
        ..MfccSettings::default()
    })
    .unwrap();
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        for seconds in [3, 60, 600] {
            let samples = syllables(seconds, RATE);
            c.bench_function(&format!("mfcc/{seconds} s/{threads} threads"), |b| {
                b.iter_custom(|times| {
                    pool.install(|| {
                        let start = std::time::Instant::now();
                        (0..times).for_each(|_| drop(black_box(mfcc.cepstra(&samples))));
                        start.elapsed()
                    })
                });
            });
        }
    }
}

fn stages(c: &mut Criterion) {
    let mut samples = syllables(3, RATE);
    let plan = MelPlan::new(MelSettings::default()).unwrap();
    let energies = plan.energies(&samples).unwrap();
    let bandwidth = BandwidthDetector::new(&plan);
    let (full, subband) = (
        Dct::new(0..80, 0..24).unwrap(),
        Dct::new(10..33, 0..14).unwrap(),
    );
    let cepstra = full.apply(energies.view()).unwrap();
    let flags = loud_frames(cepstra.column(0), 0.2).unwrap();

    let mut group = c.benchmark_group("3 s");
    group.bench_function("mel energies", |b| b.iter(|| plan.energies(&samples)));
    group.bench_function("mel energies in 10 ms pieces", |b| {
        let mut stream = plan.stream();
        b.iter(|| {
            samples
                .chunks(160)
                .for_each(|piece| drop(black_box(stream.push(piece))))
        });
    });
    group.bench_function("SNR", |b| {
        b.iter(|| estimate_snr_db(&plan, energies.view()))
    });
    group.bench_function("bandwidth", |b| {
        b.iter(|| bandwidth.detect(energies.view()))
    });
    for (name, compression) in [
        ("log", Compression::default()),
        (
            "power law",
            Compression::Power {
                floor: 1e-5,
                exponent: 0.15,
            },
        ),
    ] {
        group.bench_function(name, |b| {
            b.iter(|| compression.apply(black_box(energies.clone().view_mut()), 1.0))
        });
    }
    group.bench_function("full-band DCT", |b| b.iter(|| full.apply(energies.view())));
    group.bench_function("subband DCT", |b| b.iter(|| subband.apply(energies.view())));
    group.bench_function("deltas", |b| {
        b.iter(|| append_deltas(cepstra.view(), 20, 2))
    });
    group.bench_function("loud frames", |b| {
        b.iter(|| loud_frames(cepstra.column(0), 0.2))
    });
    group.bench_function("select frames", |b| {
        b.iter(|| select_frames(cepstra.view(), &flags))
    });
    let mut blocker = DcBlocker::new(RATE).unwrap();
    group.bench_function("DC blocker", |b| b.iter(|| blocker.apply(&mut samples)));
}

fn resampling(c: &mut Criterion) {
    for from in [8_000, 44_100, 48_000, 35_467, 383_999] {
        let samples = syllables(3, from);
        c.bench_function(&format!("resample/new/{from}"), |b| {
            b.iter(|| Resampler::new(from, RATE))
        });
        c.bench_function(&format!("resample/3 s/{from}"), |b| {
            b.iter(|| resample(&samples, from, RATE))
        });
    }
}

fn augmentation(c: &mut Criterion) {
    let (samples, rng) = (syllables(3, RATE), &mut rng());
    let mut group = c.benchmark_group("augment 3 s");
    group.bench_function("white noise", |b| {
        b.iter(|| augment::white_noise(samples.len(), rng))
    });
    group.bench_function("coloured noise", |b| {
        b.iter(|| augment::colored_noise(samples.len(), RATE, rng))
    });
    group.bench_function("mix", |b| b.iter(|| augment::mix(&samples, &samples, 10.0)));
    group.bench_function("room", |b| {
        b.iter(|| augment::room(&samples, RATE, 0.4, 6.0, rng))
    });
    group.bench_function("microphone", |b| {
        b.iter(|| augment::microphone(&samples, RATE, 3.0, rng))
    });
    group.bench_function("telephone", |b| {
        b.iter(|| augment::telephone(&samples, RATE))
    });
    group.bench_function("speed", |b| {
        b.iter(|| augment::change_speed(&samples, 1.07))
    });
}

criterion_group!(benches, mfcc, stages, resampling, augmentation);
criterion_main!(benches);
