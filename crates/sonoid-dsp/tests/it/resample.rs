//! The resampler and the DC blocker.

use sonoid_dsp::augment::white_noise;
use sonoid_dsp::{DcBlocker, Resampler, resample};

use crate::signals::{RATE, assert_near, difference, pieces, power_db, random, tone};

const PAIRS: [(u32, u32); 11] = [
    (48_000, 16_000),
    (44_100, 16_000),
    (11_025, 16_000),
    (8_000, 16_000),
    (16_000, 8_000),
    (384_000, 16_000),
    (35_467, 16_000),
    (16_001, 16_000),
    (7_919, 16_000),
    (383_999, 8_000),
    (16_000, 383_999),
];

fn middle(samples: &[f32]) -> &[f32] {
    &samples[samples.len() / 4..3 * samples.len() / 4]
}

#[test]
fn clicks_near_both_ends_keep_their_times() {
    for from in [48_000, 44_100, 35_467] {
        let mut samples = vec![0.0; from as usize];
        (samples[30], samples[from as usize - 30]) = (1.0, 1.0);
        let out = resample(&samples, from, RATE).unwrap();
        assert_eq!(out.len(), 16_000);
        let peak = |range: std::ops::Range<usize>| {
            range.max_by(|&a, &b| out[a].total_cmp(&out[b])).unwrap() as f32
        };
        let inset = 30.0 * 16_000.0 / from as f32;
        assert_near(peak(0..8_000), inset, 0.51);
        assert_near(peak(8_000..16_000), 16_000.0 - inset, 0.51);
    }
}

#[test]
fn tones_keep_their_level_and_phase_up_to_the_edge_of_the_band() {
    for (from, to) in PAIRS {
        for share in [0.1, 0.95] {
            let hz = share * f64::from(from.min(to)) / 2.0;
            let out = resample(&tone(hz, from, from as usize), from, to).unwrap();
            let error_db = power_db(middle(&difference(&out, &tone(hz, to, to as usize))));
            assert!(error_db < -60.0, "{from} to {to} at {hz} Hz: {error_db} dB");
        }
    }
}

#[test]
fn nothing_folds_back() {
    for (from, to) in PAIRS.into_iter().filter(|(from, to)| from / to >= 2) {
        let out = resample(&tone(0.505 * f64::from(to), from, from as usize), from, to).unwrap();
        assert!(
            power_db(middle(&out)) < -75.0,
            "{from} to {to}: {}",
            power_db(middle(&out))
        );
    }
}

#[test]
fn pieces_equal_the_whole_and_a_clone_shows_the_end() {
    for (seed, (from, to)) in (0..).zip(PAIRS) {
        let rng = &mut random(seed);
        let samples = white_noise(from as usize / 3, rng).unwrap();
        let mut resampler = Resampler::new(from, to).unwrap();
        let (mut out, mut taken) = (Vec::new(), 0);
        for (index, piece) in pieces(&samples, from as usize / 40, rng)
            .into_iter()
            .enumerate()
        {
            assert!(resampler.push(&[f32::NAN], &mut out).is_err());
            resampler.push(piece, &mut out).unwrap();
            taken += piece.len();
            if index % 8 == 0 {
                let mut early = out.clone();
                resampler.clone().finish(&mut early);
                assert_eq!(early, resample(&samples[..taken], from, to).unwrap());
            }
        }
        resampler.finish(&mut out);
        assert_eq!(out, resample(&samples, from, to).unwrap());
    }
}

#[test]
fn lengths_are_exact_and_equal_rates_pass_through() {
    for (from, to) in PAIRS
        .into_iter()
        .chain([(1_000, 384_000), (384_000, 1_001)])
    {
        for length in [0, 1, 399] {
            let expected = (length * to as usize).div_ceil(from as usize);
            assert_eq!(
                resample(&vec![1.0; length], from, to).unwrap().len(),
                expected
            );
        }
    }
    assert_eq!(resample(&[0.1, -0.7], RATE, RATE).unwrap(), [0.1, -0.7]);
    assert!(Resampler::new(0, RATE).is_err() && Resampler::new(RATE, u32::MAX).is_err());
}

fn without_dc(mut samples: Vec<f32>) -> Vec<f32> {
    DcBlocker::new(RATE).unwrap().apply(&mut samples).unwrap();
    samples
}

#[test]
fn an_offset_vanishes_from_the_first_sample_and_speech_frequencies_stay() {
    assert_eq!(without_dc(vec![0.3; 100]), [0.0; 100]);
    let samples = tone(100.0, RATE, 16_000);
    let plain = without_dc(samples.clone());
    let offset = without_dc(samples.iter().map(|x| x + 0.5).collect());
    assert!(
        difference(&plain, &offset)
            .iter()
            .all(|error| error.abs() < 1e-5)
    );
    assert_near(power_db(&plain), power_db(&samples), 0.1);
    assert_near(
        power_db(&without_dc(tone(10.0, RATE, 16_000))[8_000..]),
        -6.0,
        0.1,
    );
}

#[test]
fn the_dc_blocker_streams_and_returns_to_silence() {
    let rng = &mut random(0);
    let samples = [white_noise(1_000, rng).unwrap(), vec![0.0; 10_000]].concat();
    let mut blocker = DcBlocker::new(RATE).unwrap();
    let mut out = Vec::new();
    for piece in pieces(&samples, 40, rng) {
        let mut piece = piece.to_vec();
        blocker.apply(&mut piece).unwrap();
        out.extend(piece);
    }
    assert_eq!(out, without_dc(samples));
    assert_eq!(out[10_000..], [0.0; 1_000]);
}
