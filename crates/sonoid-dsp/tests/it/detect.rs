//! The speech and bandwidth detectors on synthetic sounds.

use std::f64::consts::TAU;

use ndarray::Array2;
use rand::RngExt;
use sonoid_dsp::augment::{mix, telephone, white_noise};
use sonoid_dsp::{
    BandwidthDetector, DcBlocker, MelPlan, MelSettings, Speech, SpeechDetector, resample,
};

use crate::signals::{CLIP, RATE, Random, assert_near, clip, random, shaped_noise, voice};

pub(crate) const WIDE: (f32, f32) = (50.0, 7_600.0);
pub(crate) const TELEPHONE: (f32, f32) = (300.0, 3_400.0);

pub(crate) struct Detectors {
    plan: MelPlan,
    speech: SpeechDetector,
    bandwidth: BandwidthDetector,
}

impl Detectors {
    pub(crate) fn new(settings: MelSettings) -> Self {
        let plan = MelPlan::new(settings).unwrap();
        Self {
            speech: SpeechDetector::new(&plan),
            bandwidth: BandwidthDetector::new(&plan),
            plan,
        }
    }

    /// The default front end, then those of the two papers' recipes.
    pub(crate) fn all() -> [Self; 3] {
        let usual = MelSettings::default();
        let subband = MelSettings {
            hop: 128,
            filters: 56,
            low_hz: 0.0,
            high_hz: 8_000.0,
            ..usual
        };
        let narrow = MelSettings {
            sample_rate: 8_000,
            frame_length: 192,
            hop: 96,
            fft_size: 256,
            filters: 24,
            low_hz: 300.0,
            high_hz: 3_400.0,
            ..usual
        };
        [usual, subband, narrow].map(Self::new)
    }

    fn energies(&self, samples: &[f32]) -> Array2<f32> {
        let mut samples = samples.to_vec();
        DcBlocker::new(RATE).unwrap().apply(&mut samples).unwrap();
        let samples = resample(&samples, RATE, self.plan.settings().sample_rate).unwrap();
        self.plan.energies(&samples).unwrap()
    }

    pub(crate) fn speech(&self, samples: &[f32]) -> Speech {
        self.speech.detect(self.energies(samples).view()).unwrap()
    }

    pub(crate) fn band(&self, samples: &[f32]) -> (f32, f32) {
        let found = self
            .bandwidth
            .detect(self.energies(samples).view())
            .unwrap();
        (found.low_hz, found.high_hz)
    }
}

pub(crate) fn through_rate(samples: &[f32], rate: u32) -> Vec<f32> {
    resample(&resample(samples, RATE, rate).unwrap(), rate, RATE).unwrap()
}

pub(crate) fn in_white_noise(samples: &[f32], snr_db: f32, rng: &mut Random) -> Vec<f32> {
    mix(samples, &white_noise(samples.len(), rng).unwrap(), snr_db).unwrap()
}

/// The clip between five seconds of zeros, 30 dB quieter, and with an offset.
pub(crate) fn harmless_changes(samples: &[f32]) -> [Vec<f32>; 3] {
    [
        [&[0.0; 80_000][..], samples, &[0.0; 80_000]].concat(),
        samples.iter().map(|x| x * 0.0316).collect(),
        samples.iter().map(|x| x + 0.3).collect(),
    ]
}

/// One random sound of each kind.
fn voiceless(rng: &mut Random) -> Vec<(&'static str, Vec<f32>)> {
    let mut draw = |low: f64, high: f64| rng.random_range(low.ln()..high.ln()).exp();
    let (hz, root, mains) = (draw(100.0, 7_000.0), draw(110.0, 900.0), draw(50.0, 120.0));
    let (on, off, turn) = (draw(0.04, 0.5), draw(0.04, 0.4), draw(0.2, 2.8));
    let (slope, width, gap) = (
        draw(0.1, 1.5) as f32,
        draw(10.0, 500.0) as f32,
        draw(200.0, 16_000.0) as usize,
    );
    let sine = |hz: f64, t: f64| (TAU * hz * t).sin();
    let gate = |t: f64| f64::from(t % (on + off) < on);
    let chord =
        |t| sine(root, t) + sine(1.26 * root, t) + sine(1.498 * root, t) + sine(2.0 * root, t);
    let dial = |t: f64| {
        let key = (t / (on + off)) as usize;
        sine([697.0, 941.0, 770.0, 852.0][key % 4], t)
            + sine([1_209.0, 1_477.0, 1_336.0][key % 3], t)
    };
    let noise = shaped_noise(rng, |hz| (100.0 / hz.max(20.0)).powf(slope));
    let modulated =
        |by: &dyn Fn(f64) -> f64| clip(by).iter().zip(&noise).map(|(a, b)| a * b).collect();
    vec![
        ("zeros", vec![0.0; CLIP]),
        (
            "dither",
            clip(|_| (rng.random::<f64>() - rng.random::<f64>()).round() / 32_768.0),
        ),
        ("white noise", shaped_noise(rng, |_| 1.0)),
        (
            "narrow noise",
            shaped_noise(rng, |f| f32::from((f - hz as f32).abs() < width)),
        ),
        ("noise that starts", modulated(&|t| f64::from(t > turn))),
        ("noise that stops", modulated(&|t| f64::from(t < turn))),
        ("bursts of noise", modulated(&gate)),
        ("gusts", modulated(&|t| 1.0 + 0.8 * sine(turn, t))),
        ("coloured noise", noise.clone()),
        (
            "hum",
            clip(|t| {
                (1..8)
                    .map(|k| sine(mains * f64::from(k), t) / f64::from(k))
                    .sum()
            }),
        ),
        ("tone", clip(|t| sine(hz, t))),
        ("chord", clip(chord)),
        ("gated chord", clip(|t| chord(t) * gate(t))),
        ("beeps", clip(|t| sine(hz, t) * gate(t))),
        ("buzzer", clip(|t| sine(root, t).signum() * gate(t))),
        ("dialling", clip(|t| dial(t) * gate(t))),
        (
            "linear sweep",
            clip(|t| sine(100.0 + 3_500.0 * (t % turn) / turn, t % turn)),
        ),
        ("octave sweep", clip(|t| sine(30.0, (1.6 * t).exp()))),
        (
            "siren",
            clip(|t| sine(900.0, t + 0.05 / turn * sine(turn, t))),
        ),
        (
            "clicks",
            (0..CLIP).map(|n| f32::from(n % gap == 100)).collect(),
        ),
    ]
}

/// The sounds of each seed, alone and over faint noise, that some front end takes for speech.
pub(crate) fn false_alarms(detectors: &[Detectors], seeds: std::ops::Range<u64>) -> Vec<String> {
    let mut alarms = Vec::new();
    for seed in seeds {
        let rng = &mut random(seed);
        for (name, sound) in voiceless(rng) {
            let noisy = in_white_noise(&sound, rng.random_range(15.0..60.0), rng);
            for (setting, sound) in [("alone", sound), ("over noise", noisy)] {
                for detectors in detectors
                    .iter()
                    .filter(|d| d.speech(&sound).seconds() >= 0.25)
                {
                    alarms.push(format!(
                        "{name} {setting}, seed {seed}, {} filters",
                        detectors.plan.filters()
                    ));
                }
            }
        }
    }
    alarms
}

#[test]
fn sounds_without_a_voice_are_not_speech() {
    assert_eq!(false_alarms(&Detectors::all(), 0..6), [""; 0]);
}

#[test]
fn a_synthetic_voice_is_found_in_its_syllables_at_any_level() {
    for (detectors, pitch_hz) in Detectors::all().iter().zip([220.0, 150.0, 100.0]) {
        let rng = &mut random(0);
        let samples = voice(pitch_hz, rng);
        let seconds = detectors.speech(&samples).seconds();
        assert!((2.0..3.0).contains(&seconds), "{seconds}");
        for changed in harmless_changes(&samples) {
            assert_near(detectors.speech(&changed).seconds(), seconds, 0.15);
        }
        assert_near(
            detectors.speech(&samples.repeat(10)).seconds(),
            10.0 * seconds,
            1.5,
        );

        let mut half = samples;
        half[CLIP / 2..].fill(0.0);
        let found = detectors.speech(&in_white_noise(&half, 10.0, rng));
        let flags = found.flags();
        assert!(flags[flags.len() / 30] && found.seconds() > 0.9);
        assert!(flags[flags.len() * 11 / 20..].iter().all(|flag| !flag));
    }
}

#[test]
fn the_snr_of_steady_noise_is_estimated() {
    let (detectors, rng) = (Detectors::new(MelSettings::default()), &mut random(0));
    let samples = voice(160.0, rng);
    for snr_db in [0.0, 10.0, 20.0] {
        assert_near(
            detectors
                .speech(&in_white_noise(&samples, snr_db, rng))
                .snr_db(),
            snr_db,
            2.0,
        );
    }
}

#[test]
fn bandwidth_comes_from_the_audio() {
    let [usual, subband, narrow] = Detectors::all();
    let rng = &mut random(0);
    let samples = voice(110.0, rng);
    let line = telephone(&samples, RATE).unwrap();
    let rumble = shaped_noise(rng, |hz| (100.0 / hz.max(100.0)).powi(2));
    assert_eq!(usual.band(&samples), WIDE);
    assert_eq!(usual.band(&mix(&samples, &rumble, 0.0).unwrap()), WIDE);
    assert_eq!(usual.band(&in_white_noise(&samples, 0.0, rng)), WIDE);
    assert_eq!(usual.band(&through_rate(&samples, 8_000)), (50.0, 4_000.0));
    assert_eq!(usual.band(&through_rate(&samples, 11_025)), (50.0, 5_512.5));
    assert_eq!(subband.band(&samples), (0.0, 8_000.0));
    assert_eq!(narrow.band(&samples), TELEPHONE);
    for line in [in_white_noise(&line, 35.0, rng), line] {
        assert_eq!(subband.band(&line), TELEPHONE);
        for changed in harmless_changes(&line) {
            assert_eq!(usual.band(&changed), TELEPHONE);
        }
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
        let Detectors {
            speech, bandwidth, ..
        } = Detectors::new(settings);
        let (frames, scale) = (
            [0, 1, 20, 500][plans % 4],
            [0.0, 1e-38, 1e-25, 1.0, 1e32][plans % 5],
        );
        let energies = Array2::from_shape_fn((frames, settings.filters), |(t, _)| {
            scale * rng.random::<f32>().powi(1 + (t / 15 % 3 * 40) as i32)
        });
        let found = speech.detect(energies.view()).unwrap();
        assert!(found.flags().len() == frames && found.snr_db().is_finite());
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
            assert!(speech.detect(bad.view()).is_err() && bandwidth.detect(bad.view()).is_err());
        }
    }
}
