//! The detectors on real speech and noise, from the folder that `SONOID_CORPUS` names. Run with
//! `--ignored --nocapture` to see the rates.

#![expect(clippy::print_stdout, reason = "the rates are worth reading")]

use std::path::PathBuf;
use std::sync::LazyLock;

use sonoid_audio::{Audio, audio_files};
use sonoid_dsp::MelSettings;
use sonoid_dsp::augment::{colored_noise, excerpt, mix, telephone};

use crate::detect::{
    Detectors, TELEPHONE, WIDE, false_alarms, harmless_changes, in_white_noise, through_rate,
};
use crate::signals::{CLIP, RATE, Random, difference, power_db, random};

fn corpus(part: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SONOID_CORPUS").expect("SONOID_CORPUS is not set")).join(part)
}

fn read(path: PathBuf) -> Vec<f32> {
    Audio::open(path).unwrap().to_vec().unwrap().0
}

fn read_all(part: &str) -> impl Iterator<Item = Vec<f32>> {
    audio_files(corpus(part)).unwrap().into_iter().map(read)
}

static CLIPS: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    ["test-same", "test-cross", "strangers"]
        .into_iter()
        .flat_map(read_all)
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
fn real_speech_is_found() {
    let [usual, subband, narrow] = Detectors::all();
    let missed = |samples: &[f32]| usual.speech(samples).seconds() < 0.25;
    let mut report = Report::default();
    report.check("clean", 0.0, |clip, _, _| missed(clip));
    report.check("telephone", 0.0, |clip, _, _| missed(&line(clip)));
    report.check("10 dB", 0.0, |clip, i, rng| {
        missed(&in_noise(clip, &NOISES[i], 10.0, rng))
    });
    for (i, noise) in NOISES.iter().enumerate() {
        report.check(&format!("0 dB, noise {i}"), 0.3, |clip, _, rng| {
            missed(&in_noise(clip, noise, 0.0, rng))
        });
    }
    report.check("0 dB, training noise", 0.6, |clip, i, rng| {
        missed(&in_noise(clip, &TRAINING_NOISES[i], 0.0, rng))
    });
    report.check("0 dB, coloured noise", 2.0, |clip, _, rng| {
        missed(&mix(clip, &colored_noise(clip.len(), RATE, rng).unwrap(), 0.0).unwrap())
    });
    report.check("0 dB, white noise", 1.0, |clip, _, rng| {
        missed(&in_white_noise(clip, 0.0, rng))
    });
    report.check("0 dB, then telephone", 0.3, |clip, i, rng| {
        missed(&line(&in_noise(clip, &NOISES[i], 0.0, rng)))
    });
    // In a few clips the middle second is a pause.
    report.check("1 s", 1.0, |clip, _, _| missed(&clip[16_000..32_000]));
    report.check("1 s, 0 dB", 2.0, |clip, i, rng| {
        missed(&in_noise(&clip[16_000..32_000], &NOISES[i], 0.0, rng))
    });
    for (name, detectors) in [("56 filters", subband), ("24 filters", narrow)] {
        report.check(name, 0.0, |clip, _, _| {
            detectors.speech(clip).seconds() < 0.25
        });
        report.check(&format!("{name}, 0 dB"), 1.0, |clip, i, rng| {
            detectors
                .speech(&in_noise(clip, &NOISES[i], 0.0, rng))
                .seconds()
                < 0.25
        });
    }
    report.check("silence, level and offset", 1.0, |clip, _, _| {
        let seconds = usual.speech(clip).seconds();
        harmless_changes(clip)
            .iter()
            .any(|changed| (usual.speech(changed).seconds() - seconds).abs() > 0.15)
    });
    let car = read(corpus("noise/car.flac"));
    for snr_db in [0.0, 10.0] {
        report.check(
            &format!("SNR in a car at {snr_db} dB, within 5 dB"),
            5.0,
            |clip, _, rng| {
                (usual.speech(&in_noise(clip, &car, snr_db, rng)).snr_db() - snr_db).abs() > 5.0
            },
        );
    }
    report.finish();
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn machines_and_many_synthetic_sounds_are_not_speech() {
    let (usual, rng) = (Detectors::new(MelSettings::default()), &mut random(0));
    let mut alarms = Vec::new();
    for name in [
        "noise/car",
        "noise-train/air-conditioner",
        "noise-train/vacuum",
        "noise-train/train",
        "noise-train/wind",
    ] {
        let noise = read(corpus(&format!("{name}.flac")));
        for length in [CLIP / 3, CLIP] {
            let mut is_speech = || {
                usual
                    .speech(&excerpt(&noise, length, rng).unwrap())
                    .seconds()
                    >= 0.25
            };
            let count = (0..200).filter(|_| is_speech()).count();
            println!("{name}, {length} samples: {count} of 200 pass as speech");
            alarms.push(count);
        }
    }
    let synthetic = false_alarms(&[usual], 100..200);
    println!("of 4000 synthetic sounds, these pass as speech: {synthetic:#?}");
    // The vacuum cleaner knocks into things and changes its whine.
    assert!(alarms.iter().all(|&count| count <= 8) && synthetic.len() <= 4);
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn real_bandwidths_are_told_apart() {
    let usual = Detectors::new(MelSettings::default());
    let mut report = Report::default();
    // A few of these recordings have nothing in the top band, and may be said to end at 5.5 kHz.
    report.check("nothing above 6.5 kHz", 10.0, |clip, _, _| {
        ends_by_6_khz(clip)
    });
    let narrowed = |clip: &[f32], samples: &[f32]| match usual.band(samples) {
        WIDE => false,
        (_, high_hz) => high_hz < 5_000.0 || !ends_by_6_khz(clip),
    };
    report.check("wide, called 8 kHz or telephone", 0.0, |clip, _, _| {
        usual.band(clip).1 < 5_000.0
    });
    report.check("wide", 1.0, |clip, _, _| narrowed(clip, clip));
    report.check("wide, 1 s", 2.0, |clip, _, _| {
        narrowed(clip, &clip[16_000..32_000])
    });
    report.check("wide, 0 dB", 1.0, |clip, i, rng| {
        narrowed(clip, &in_noise(clip, &NOISES[i], 0.0, rng))
    });
    report.check("wide, 0 dB training noise", 1.0, |clip, i, rng| {
        narrowed(clip, &in_noise(clip, &TRAINING_NOISES[i], 0.0, rng))
    });
    report.check("wide, coloured noise", 1.0, |clip, i, rng| {
        narrowed(
            clip,
            &mix(
                clip,
                &colored_noise(clip.len(), RATE, rng).unwrap(),
                5.0 * i as f32,
            )
            .unwrap(),
        )
    });
    report.check("wide, hiss", 1.0, |clip, i, rng| {
        narrowed(clip, &in_white_noise(clip, 15.0 + 5.0 * i as f32, rng))
    });
    report.check("8 kHz", 0.3, |clip, _, _| {
        usual.band(&through_rate(clip, 8_000)).1 > 4_000.0
    });
    report.check("8 kHz, not telephone", 8.0, |clip, _, _| {
        usual.band(&through_rate(clip, 8_000)) == TELEPHONE
    });
    report.check("11 kHz", 2.0, |clip, _, _| {
        usual.band(&through_rate(clip, 11_025)).1 != 5_512.5
    });
    let not_telephone = |samples: &[f32]| usual.band(samples) != TELEPHONE;
    report.check("telephone", 1.0, |clip, _, _| not_telephone(&line(clip)));
    report.check("telephone, 1 s", 3.0, |clip, _, _| {
        not_telephone(&line(&clip[16_000..32_000]))
    });
    report.check("0 dB, then telephone", 1.0, |clip, i, rng| {
        not_telephone(&line(&in_noise(clip, &NOISES[i], 0.0, rng)))
    });
    report.check("telephone, then hiss", 2.0, |clip, i, rng| {
        not_telephone(&in_white_noise(&line(clip), 30.0 + 5.0 * i as f32, rng))
    });
    report.finish();
}
