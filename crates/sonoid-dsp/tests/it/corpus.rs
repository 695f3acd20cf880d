//! Bandwidth and SNR on real speech, from the folders that `SONOID_CORPUS` and `SONOID_FIELD` name.
//! Run with `--ignored --nocapture` to see the rates.

#![expect(clippy::print_stdout, reason = "the rates are worth reading")]

use std::path::PathBuf;
use std::sync::LazyLock;

use sonoid_audio::{Audio, audio_files};
use sonoid_dsp::augment::{colored_noise, excerpt, mix, telephone};
use sonoid_dsp::resample;

use crate::estimates::{LINE, SKIRT, WIDE, band, band_pass, in_white_noise, snr_db, through_rate};
use crate::signals::{RATE, Random, difference, power_db, random};

fn corpus(part: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SONOID_CORPUS").expect("SONOID_CORPUS is not set")).join(part)
}

fn read(path: PathBuf) -> Vec<f32> {
    let (samples, rate) = Audio::open(path).unwrap().to_vec().unwrap();
    resample(&samples, rate, RATE).unwrap()
}

fn read_all(part: &str) -> impl Iterator<Item = Vec<f32>> {
    audio_files(corpus(part)).unwrap().into_iter().map(read)
}

static CLIPS: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    ["test-same", "test-cross", "strangers"]
        .into_iter()
        .flat_map(read_all)
        .step_by(3)
        .collect()
});
static NOISES: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| read_all("noise").collect());
static TRAINING_NOISES: LazyLock<Vec<Vec<f32>>> =
    LazyLock::new(|| read_all("noise-train").collect());

fn in_noise(clip: &[f32], noise: &[f32], snr_db: f32, rng: &mut Random) -> Vec<f32> {
    mix(clip, &excerpt(noise, clip.len(), rng).unwrap(), snr_db).unwrap()
}

fn line(clip: &[f32]) -> Vec<f32> {
    telephone(clip, RATE).unwrap()
}

/// Whether the slope of the signal has 30 dB less power above 6.5 kHz than in all.
fn ends_by_6_khz(clip: &[f32]) -> bool {
    let slope: Vec<f32> = clip.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let low = through_rate(&slope, 13_000);
    power_db(&difference(&slope, &low[..slope.len()])) < power_db(&slope) - 30.0
}

/// Collects the conditions that fail too often, so that one run shows them all.
#[derive(Default)]
struct Report(Vec<String>);

impl Report {
    /// `fails` gets each clip, a number from 0 to 4 in turn, and a generator.
    fn check(
        &mut self,
        name: &str,
        most_percent: f32,
        fails: impl Fn(&[f32], usize, &mut Random) -> bool,
    ) {
        let rng = &mut random(0);
        let count = CLIPS
            .iter()
            .enumerate()
            .filter(|(i, clip)| fails(clip, i % 5, rng))
            .count();
        let percent = 100.0 * count as f32 / CLIPS.len() as f32;
        println!("{name}: {count} of {} fail ({percent:.2}%)", CLIPS.len());
        if percent > most_percent {
            self.0.push(name.into());
        }
    }

    fn finish(self) {
        assert_eq!(self.0, [""; 0]);
    }
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn the_snr_in_a_car_is_estimated() {
    let (car, mut report) = (read(corpus("noise/car.flac")), Report::default());
    for expected in [0.0, 10.0] {
        report.check(
            &format!("{expected} dB, within 5 dB"),
            5.0,
            |clip, _, rng| (snr_db(&in_noise(clip, &car, expected, rng)) - expected).abs() > 5.0,
        );
    }
    report.finish();
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn real_wide_bands_stay_wide() {
    let mut report = Report::default();
    // A few of these recordings were once MP3s that end at about 6 kHz.
    report.check("nothing above 6.5 kHz", 10.0, |clip, _, _| {
        ends_by_6_khz(clip)
    });
    let narrowed = |clip: &[f32], samples: &[f32]| match band(samples) {
        WIDE => false,
        (low_hz, high_hz) => low_hz > WIDE.0 || high_hz < 4_800.0 || !ends_by_6_khz(clip),
    };
    report.check("clean", 1.0, |clip, _, _| narrowed(clip, clip));
    report.check("1 s", 2.0, |clip, _, _| {
        narrowed(clip, &clip[16_000..32_000])
    });
    report.check("0 dB", 1.0, |clip, i, rng| {
        narrowed(clip, &in_noise(clip, &NOISES[i], 0.0, rng))
    });
    report.check("0 dB training noise", 1.0, |clip, i, rng| {
        narrowed(clip, &in_noise(clip, &TRAINING_NOISES[i], 0.0, rng))
    });
    report.check("coloured noise", 1.0, |clip, i, rng| {
        let noise = colored_noise(clip.len(), RATE, rng).unwrap();
        narrowed(clip, &mix(clip, &noise, 5.0 * i as f32).unwrap())
    });
    report.check("hiss", 1.0, |clip, i, rng| {
        narrowed(clip, &in_white_noise(clip, 15.0 + 5.0 * i as f32, rng))
    });
    report.finish();
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn the_edges_of_real_speech_are_found() {
    // Within 80 Hz at the bottom, which is two or three filters, and an eighth at the top.
    let misses_top = |samples: &[f32], hz: f32| (band(samples).1 / hz - 1.0).abs() > 0.125;
    let misses = |samples: &[f32], (low_hz, high_hz): (f32, f32)| {
        (band(samples).0 - low_hz).abs() > 80.0 || misses_top(samples, high_hz)
    };
    let mut report = Report::default();
    report.check("8 kHz", 3.0, |clip, _, _| {
        misses_top(&through_rate(clip, 8_000), 4_000.0)
    });
    report.check("11 kHz", 3.0, |clip, _, _| {
        misses_top(&through_rate(clip, 11_025), 5_512.5)
    });
    report.check("intercom", 20.0, |clip, i, _| {
        let low_hz = 450.0 + 37.5 * i as f32;
        misses(
            &band_pass(clip, low_hz, 3_400.0),
            (low_hz / SKIRT, 3_400.0 * SKIRT),
        )
    });
    report.check("telephone", 15.0, |clip, _, _| misses(&line(clip), LINE));
    report.check("telephone, 1 s", 4.0, |clip, _, _| {
        misses_top(&line(&clip[16_000..32_000]), LINE.1)
    });
    report.check("0 dB, then telephone", 5.0, |clip, i, rng| {
        misses(&line(&in_noise(clip, &NOISES[i], 0.0, rng)), LINE)
    });
    report.check("telephone, then hiss", 8.0, |clip, i, rng| {
        misses_top(
            &in_white_noise(&line(clip), 30.0 + 5.0 * i as f32, rng),
            LINE.1,
        )
    });
    report.finish();
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn children_are_wide_band_and_real_calls_are_not() {
    let field = PathBuf::from(std::env::var_os("SONOID_FIELD").expect("SONOID_FIELD is not set"));
    let share = |set: &str, holds: fn((f32, f32)) -> bool| {
        let files = audio_files(field.join("people").join(set).join("test")).unwrap();
        let count = files
            .iter()
            .filter(|&file| holds(band(&read(file.clone()))))
            .count();
        println!("{set}: {count} of {}", files.len());
        count as f32 / files.len() as f32
    };
    assert!(share("children", |band| band == WIDE) > 0.98);
    assert!(share("studio", |band| band == WIDE) > 0.98);
    let is_a_line = |(low_hz, high_hz)| low_hz < 450.0 && (3_000.0..4_100.0).contains(&high_hz);
    assert!(share("telephone", is_a_line) > 0.95);
}
