//! Mel energies and MFCCs.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, Axis};
use rand::RngExt;
use sonoid_dsp::augment::white_noise;
use sonoid_dsp::{
    Compression, Dct, Error, MAX_SAMPLE, MelPlan, MelSettings, Mfcc, MfccSettings, Window,
};
use sonoid_simd::InstructionSet;

use crate::signals::{assert_near, outside, pieces, random, stored_signal};

fn sized(frame_length: usize, hop: usize, fft_size: usize, filters: usize) -> MelSettings {
    MelSettings {
        frame_length,
        hop,
        fft_size,
        filters,
        ..MelSettings::default()
    }
}

#[test]
fn energies_and_cepstra_match_kaldi() {
    #[derive(serde::Deserialize)]
    struct Case {
        mel: MelSettings,
        energies: Vec<Vec<f32>>,
        cepstra: Vec<Vec<f32>>,
    }
    for Case {
        mel,
        energies,
        mut cepstra,
    } in outside::<Vec<Case>>("kaldi")
    {
        let samples = stored_signal(mel.frame_length + 2 * mel.hop);
        let settings = MfccSettings {
            mel,
            cepstra: cepstra[0].len(),
            ..MfccSettings::default()
        };
        // Kaldi's DCT is orthonormal.
        cepstra.iter_mut().for_each(|row| row[0] *= 2f32.sqrt());
        for set in InstructionSet::available() {
            let found = set.run(|| MelPlan::new(mel)?.energies(&samples)).unwrap();
            assert_eq!(found.dim(), (3, mel.filters));
            for (&found, expected) in found.iter().zip(energies.concat()) {
                assert_near(found / expected, 1.0, 1e-3);
            }
            let found = set.run(|| Mfcc::new(settings)?.cepstra(&samples)).unwrap();
            assert_eq!(found.dim(), (3, settings.cepstra));
            for (&found, expected) in found.iter().zip(cepstra.concat()) {
                assert_near(found, expected, 1e-3);
            }
        }
    }
}

#[test]
fn the_kaldi_settings_give_its_default_filterbank_to_the_ends_of_a_clip() {
    #[derive(serde::Deserialize)]
    struct Case {
        sample_rate: u32,
        length: usize,
        log_energies: Vec<Vec<f32>>,
    }
    for case in outside::<Vec<Case>>("fbank") {
        let plan = MelPlan::new(MelSettings::kaldi(case.sample_rate)).unwrap();
        let samples = Vec::from_iter(stored_signal(case.length).iter().map(|x| x + 0.3));
        let found = plan.centered_energies(&samples).unwrap();
        assert_eq!(found.dim(), (case.log_energies.len(), 80));
        for (&found, expected) in found.iter().zip(case.log_energies.concat()) {
            assert_near(found.ln(), expected, 2e-3);
        }
        assert_eq!(plan.centered_energies(&[]).unwrap().nrows(), 0);
    }
}

/// The definition, in f64 and with a plain DFT.
fn naive_energies(settings: MelSettings, samples: &[f32]) -> Vec<f64> {
    let MelSettings {
        frame_length,
        hop,
        fft_size,
        filters,
        ..
    } = settings;
    let mel = |hz: f64| 2595.0 * (1.0 + hz / 700.0).log10();
    let (low, high) = (mel(settings.low_hz.into()), mel(settings.high_hz.into()));
    let edge = |i: usize| low + (high - low) * i as f64 / (filters + 1) as f64;
    let turns: Vec<_> = (0..fft_size)
        .map(|n| (TAU * n as f64 / fft_size as f64).sin_cos())
        .collect();
    let mut out = Vec::new();
    for start in (0..=samples.len() - frame_length).step_by(hop) {
        let windowed = |n: usize| {
            let before = (start + n)
                .checked_sub(1)
                .map_or(0.0, |i| f64::from(samples[i]));
            let hamming = 0.54 - 0.46 * (2.0 * PI * n as f64 / (frame_length - 1) as f64).cos();
            let weight = if settings.window == Window::Hamming {
                hamming
            } else {
                1.0
            };
            weight * (f64::from(samples[start + n]) - f64::from(settings.pre_emphasis) * before)
        };
        let frame: Vec<f64> = (0..frame_length).map(windowed).collect();
        let mut energies = vec![0.0; filters];
        for bin in 0..=fft_size / 2 {
            let (mut re, mut im) = (0.0, 0.0);
            for (n, x) in frame.iter().enumerate() {
                let (sine, cosine) = turns[n * bin % fft_size];
                (re, im) = (re + x * cosine, im - x * sine);
            }
            let m = mel(bin as f64 * f64::from(settings.sample_rate) / fft_size as f64);
            for (i, energy) in energies.iter_mut().enumerate() {
                let rise = (m - edge(i)) / (edge(i + 1) - edge(i));
                let fall = (edge(i + 2) - m) / (edge(i + 2) - edge(i + 1));
                *energy += rise.min(fall).max(0.0) * (re * re + im * im);
            }
        }
        out.extend(energies);
    }
    out
}

#[test]
fn every_instruction_set_matches_the_definition_at_awkward_sizes() {
    let plain = MelSettings {
        low_hz: 0.0,
        high_hz: 8_000.0,
        window: Window::Rectangular,
        ..sized(64, 64, 64, 1)
    };
    for settings in [
        sized(512, 160, 512, 80),
        sized(400, 160, 400, 23),
        sized(61, 7, 66, 5),
        sized(101, 33, 254, 17),
        plain,
    ] {
        let samples = white_noise(
            settings.frame_length + 18 * settings.hop + 3,
            &mut random(1),
        )
        .unwrap();
        let expected = naive_energies(settings, &samples);
        for set in InstructionSet::available() {
            let found = set
                .run(|| MelPlan::new(settings)?.energies(&samples))
                .unwrap();
            assert_eq!(found.len(), expected.len());
            for (&found, &expected) in found.iter().zip(&expected) {
                assert_near(found / expected as f32, 1.0, 2e-4);
            }
        }
    }
}

#[test]
fn pieces_equal_the_whole() {
    for seed in 0..40 {
        let rng = &mut random(seed);
        let frame_length = rng.random_range(2..=256);
        let plan = MelPlan::new(sized(
            frame_length,
            rng.random_range(1..=frame_length),
            256,
            19,
        ))
        .unwrap();
        let samples = white_noise(rng.random_range(0..6_000), rng).unwrap();
        let (mut stream, mut joined) = (plan.stream(), Array2::zeros((0, 19)));
        for piece in pieces(&samples, 1 << (seed % 12), rng) {
            assert!(stream.push(&[0.0, f32::NAN]).is_err());
            joined
                .append(Axis(0), stream.push(piece).unwrap().view())
                .unwrap();
        }
        assert_eq!(joined, plan.energies(&samples).unwrap());
    }
}

#[test]
fn mfcc_is_its_three_stages() {
    let compression = Compression::Power {
        floor: 1e-3,
        exponent: 0.15,
    };
    let settings = MfccSettings {
        compression,
        first_cepstrum: 1,
        cepstra: 13,
        ..MfccSettings::default()
    };
    let samples = white_noise(50_000, &mut random(2)).unwrap();
    let mut energies = MelPlan::new(settings.mel)
        .unwrap()
        .energies(&samples)
        .unwrap();
    compression.apply(energies.view_mut(), 1.0).unwrap();
    let staged = Dct::new(0..80, 1..14)
        .unwrap()
        .apply(energies.view())
        .unwrap();
    assert_eq!(
        Mfcc::new(settings).unwrap().cepstra(&samples).unwrap(),
        staged
    );
}

#[cfg(feature = "threads")]
#[test]
fn threads_change_nothing() {
    let mel = sized(64, 8, 64, 9);
    let mfcc = Mfcc::new(MfccSettings {
        mel,
        cepstra: 7,
        ..MfccSettings::default()
    })
    .unwrap();
    let mut samples = white_noise(100_000, &mut random(3)).unwrap();
    let on = |threads, samples: &[f32]| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| mfcc.cepstra(samples))
    };
    assert_eq!(on(1, &samples).unwrap(), on(7, &samples).unwrap());
    (samples[40_000], samples[90_000]) = (f32::INFINITY, f32::INFINITY);
    assert_eq!(
        on(7, &samples),
        Err(Error::BadSample {
            index: 40_000,
            value: f32::INFINITY
        })
    );
}

#[test]
fn empty_filters_and_absurd_sizes_are_refused() {
    let refusal = |settings| MelPlan::new(settings).unwrap_err();
    assert!(matches!(
        refusal(sized(256, 128, 256, 128)),
        Error::EmptyFilter { .. }
    ));
    assert_eq!(
        refusal(sized(513, 160, 512, 80)).to_string(),
        "frame_length is 513, but must be from 2 to 512"
    );
    assert_eq!(
        refusal(sized(400, 160, 401, 40)),
        Error::OddFftSize { size: 401 }
    );
    let usual = MelSettings::default();
    for settings in [
        sized(512, 0, 512, 80),
        sized(512, 160, usize::MAX, 80),
        sized(512, 160, 512, usize::MAX),
        sized(512, 160, 512, 0),
        MelSettings {
            sample_rate: 0,
            ..usual
        },
        MelSettings {
            high_hz: 8_001.0,
            ..usual
        },
        MelSettings {
            low_hz: 7_600.0,
            ..usual
        },
        MelSettings {
            pre_emphasis: f32::NAN,
            ..usual
        },
    ] {
        assert!(
            matches!(refusal(settings), Error::OutOfRange { .. }),
            "{settings:?}"
        );
    }
}

#[test]
fn a_bad_sample_is_named_wherever_it_is() {
    let plan = MelPlan::new(MelSettings::default()).unwrap();
    for (length, index) in [
        (1, 0),
        (399, 398),
        (30_000, 0),
        (30_000, 21_000),
        (30_000, 29_999),
    ] {
        let mut samples = vec![0.0; length];
        samples[index] = 2e10;
        assert_eq!(
            plan.energies(&samples),
            Err(Error::BadSample { index, value: 2e10 })
        );
    }
    let loudest: Vec<f32> = (0..2_000).map(|n| MAX_SAMPLE * (-1f32).powi(n)).collect();
    assert!(
        plan.energies(&loudest)
            .unwrap()
            .iter()
            .all(|energy| energy.is_finite())
    );
    assert_eq!(plan.energies(&[]).unwrap().dim(), (0, 80));
}

#[test]
fn edges_are_even_on_the_mel_scale() {
    let plan = MelPlan::new(MelSettings {
        low_hz: 0.0,
        high_hz: 4_900.0,
        filters: 2,
        ..MelSettings::default()
    });
    // 700 + f doubles from each edge to the next.
    for (&found, expected) in plan
        .unwrap()
        .edges_hz()
        .iter()
        .zip([0.0, 700.0, 2_100.0, 4_900.0])
    {
        assert_near(found, expected, 0.01);
    }
}
