//! Bandwidth and SNR, on synthetic sounds.

use ndarray::Array2;
use rand::RngExt;
use realfft::RealFftPlanner;
use sonoid_dsp::augment::{mix, telephone, white_noise};
use sonoid_dsp::{BandwidthDetector, MelPlan, MelSettings, estimate_snr_db, resample};

use crate::signals::{RATE, Random, assert_near, random, shaped_noise, voice};

pub(crate) const WIDE: (f32, f32) = (50.0, 7_600.0);
/// Where `telephone` has fallen by 9 dB.
pub(crate) const LINE: (f32, f32) = (260.0, 3_750.0);
/// `band_pass` has fallen by 9 dB at this factor outside a corner.
pub(crate) const SKIRT: f32 = 1.084;

fn plan() -> MelPlan {
    let settings = MelSettings {
        frame_length: 640,
        fft_size: 1_024,
        ..MelSettings::default()
    };
    MelPlan::new(settings).unwrap()
}

pub(crate) fn band(samples: &[f32]) -> (f32, f32) {
    let plan = plan();
    let energies = plan.energies(samples).unwrap();
    let found = BandwidthDetector::new(&plan)
        .detect(energies.view())
        .unwrap();
    (found.low_hz, found.high_hz)
}

pub(crate) fn snr_db(samples: &[f32]) -> f32 {
    let plan = plan();
    estimate_snr_db(&plan, plan.energies(samples).unwrap().view()).unwrap()
}

pub(crate) fn through_rate(samples: &[f32], rate: u32) -> Vec<f32> {
    resample(&resample(samples, RATE, rate).unwrap(), rate, RATE).unwrap()
}

/// Applies the gain of a Butterworth filter of order 12 at each edge.
pub(crate) fn band_pass(samples: &[f32], low_hz: f32, high_hz: f32) -> Vec<f32> {
    let (mut planner, mut samples) = (RealFftPlanner::new(), samples.to_vec());
    let (forward, length) = (
        planner.plan_fft_forward(samples.len()),
        samples.len() as f32,
    );
    let mut spectrum = forward.make_output_vec();
    forward.process(&mut samples, &mut spectrum).unwrap();
    for (bin, value) in spectrum.iter_mut().enumerate() {
        let hz = bin as f32 * RATE as f32 / length;
        *value /= length * (1.0 + (low_hz / hz).powi(24) + (hz / high_hz).powi(24)).sqrt();
    }
    planner
        .plan_fft_inverse(samples.len())
        .process(&mut spectrum, &mut samples)
        .unwrap();
    samples
}

pub(crate) fn in_white_noise(samples: &[f32], snr_db: f32, rng: &mut Random) -> Vec<f32> {
    mix(samples, &white_noise(samples.len(), rng).unwrap(), snr_db).unwrap()
}

#[test]
fn a_gap_below_a_whistle_is_no_upper_edge() {
    let plan = plan();
    let energy = |(_, filter): (usize, usize)| match plan.edges_hz()[filter + 1] {
        ..2_000.0 => 1e-5,
        3_200.0.. => 1.0,
        _ => 0.0,
    };
    let energies = Array2::from_shape_fn((50, plan.filters()), energy);
    let found = BandwidthDetector::new(&plan).detect(energies.view());
    let found = found.unwrap();
    assert_near(found.low_hz, 3_200.0, 100.0);
    assert_eq!(found.high_hz, WIDE.1);
}

#[test]
fn the_snr_of_steady_noise_is_estimated() {
    let rng = &mut random(0);
    let samples = voice(160.0, rng);
    for expected in [0.0, 10.0, 20.0] {
        assert_near(
            snr_db(&in_white_noise(&samples, expected, rng)),
            expected,
            2.0,
        );
    }
}

#[test]
fn a_wide_band_stays_wide_for_any_pitch_and_in_noise() {
    let rng = &mut random(0);
    let rumble = shaped_noise(rng, |hz| (100.0 / hz.max(100.0)).powi(2));
    for pitch_hz in [110.0, 330.0] {
        let samples = voice(pitch_hz, rng);
        assert_eq!(band(&samples), WIDE);
        assert_eq!(band(&mix(&samples, &rumble, 0.0).unwrap()), WIDE);
        assert_eq!(band(&in_white_noise(&samples, 0.0, rng)), WIDE);
    }
}

#[test]
fn edges_are_found_wherever_they_lie() {
    let rng = &mut random(0);
    let samples = voice(110.0, rng);
    let intercom = band_pass(&samples, 600.0, 3_400.0);
    for (changed, low_hz, high_hz) in [
        (through_rate(&samples, 11_025), 50.0, 5_512.5),
        (through_rate(&samples, 13_000), 50.0, 6_500.0),
        (telephone(&samples, RATE).unwrap(), LINE.0, LINE.1),
        (
            band_pass(&samples, 450.0, 2_700.0),
            450.0 / SKIRT,
            2_700.0 * SKIRT,
        ),
        (band_pass(&samples, 700.0, 9_000.0), 700.0 / SKIRT, 7_600.0),
        (
            in_white_noise(&intercom, 35.0, rng),
            600.0 / SKIRT,
            3_400.0 * SKIRT,
        ),
        (intercom, 600.0 / SKIRT, 3_400.0 * SKIRT),
    ] {
        let found = band(&changed);
        assert_near(found.0, low_hz, 0.2 * low_hz);
        assert_near(found.1, high_hz, 0.2 * high_hz);
    }
}

#[test]
fn any_plan_and_any_energies_give_an_answer_or_an_error() {
    let rng = &mut random(0);
    let mut plans = 0;
    while plans < 200 {
        let sample_rate = [1_000, 8_000, 16_000, 384_000][rng.random_range(0..4)];
        let frame_length = rng.random_range(2..=1_024);
        let settings = MelSettings {
            sample_rate,
            frame_length,
            hop: rng.random_range(1..=frame_length),
            fft_size: 1_024,
            filters: rng.random_range(1..40),
            low_hz: rng.random::<f32>().powi(4) * sample_rate as f32 / 4.0,
            high_hz: sample_rate as f32 / 2.0,
            pre_emphasis: rng.random_range(0..3) as f32 / 2.0,
            ..MelSettings::default()
        };
        if MelPlan::new(settings).is_err() {
            continue;
        }
        plans += 1;
        let plan = MelPlan::new(settings).unwrap();
        let bandwidth = BandwidthDetector::new(&plan);
        let (frames, scale) = (
            [0, 1, 20, 500][plans % 4],
            [0.0, 1e-38, 1e-25, 1.0, 1e32][plans % 5],
        );
        let energies = Array2::from_shape_fn((frames, settings.filters), |(t, _)| {
            scale * rng.random::<f32>().powi(1 + (t / 15 % 3 * 40) as i32)
        });
        let snr_db = estimate_snr_db(&plan, energies.view()).unwrap();
        assert!((-20.0..=60.0).contains(&snr_db));
        let found = bandwidth.detect(energies.view()).unwrap();
        assert!(
            settings.low_hz <= found.low_hz
                && found.low_hz < found.high_hz
                && found.high_hz <= settings.high_hz
        );
        for bad in [
            Array2::zeros((1, settings.filters + 1)),
            Array2::from_elem((1, settings.filters), f32::NAN),
        ] {
            assert!(estimate_snr_db(&plan, bad.view()).is_err());
            assert!(bandwidth.detect(bad.view()).is_err());
        }
    }
}
