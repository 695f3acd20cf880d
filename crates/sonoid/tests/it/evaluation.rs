//! `Gallery::evaluate`, mostly on a recogniser of tones whose every answer can be worked by hand.

use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use sonoid::{
    Audio, Corpus, Error, Gallery, Progress,
    evaluation::{Evaluation, Protocol},
};

use crate::{
    common::{RATE, audio},
    tones::{ADA, BO, CY, Tones, chord, clip, gallery_of, voice},
};

fn hum(hz: f32, level: f32, sample_rate: u32) -> Audio {
    Audio::new(chord(&[(hz, level)], sample_rate), sample_rate).unwrap()
}

fn gallery() -> Gallery<Tones> {
    gallery_of([("ada", ADA), ("bo", BO), ("cy", CY)])
}

fn cells(result: &Evaluation) -> Vec<(&str, Option<&str>, usize)> {
    let cells = result.confusions.iter();
    Vec::from_iter(cells.map(|cell| (&*cell.speaker, cell.ranked_first.as_deref(), cell.clips)))
}

#[test]
fn figures_match_a_worked_case() {
    let corpus = Corpus::from_iter([
        ("ada", clip(&[(ADA, 0.8), (BO, 0.1)])),
        ("ada", clip(&[(ADA, 0.7), (BO, 0.2)])),
        ("bo", clip(&[(ADA, 0.4), (BO, 0.3)])),
        ("bo", audio(&[0.0; 100])),
    ]);
    let gallery = gallery_of([("ada", ADA), ("bo", BO)]);
    let results = gallery.evaluate(&corpus, &Protocol::default(), Progress::SILENT);
    let [result] = &results.unwrap()[..] else {
        panic!("there is one condition");
    };
    assert_eq!((result.error.count, result.error.trials), (2, 4));
    let expected = [
        ("ada", Some("ada"), 2),
        ("bo", None, 1),
        ("bo", Some("ada"), 1),
    ];
    assert_eq!(cells(result), expected);
    assert_eq!(
        (result.snr_db, result.threshold, result.open_set),
        (None, None, None)
    );

    // Targets are 0.8, 0.7, 0.3 and none; non-targets are 0.4, 0.2, 0.1 and none.
    let detection = result.detection.as_ref().unwrap();
    assert_eq!(detection.equal_error_rate, 0.25);
    assert_abs_diff_eq!(detection.min_detection_cost, 0.5, epsilon = 1e-9);
    assert_eq!(detection.cllr, None);
    assert_eq!(detection.target_scores[3], f32::NEG_INFINITY);
    assert_eq!(detection.non_target_scores.len(), 4);
}

#[test]
fn each_clip_gets_its_noise_at_each_snr_whatever_the_rates() {
    let corpus = Corpus::from_iter((0..3).map(|_| ("ada", clip(&[(ADA, 0.1)]))));
    let protocol = Protocol {
        strangers: Corpus::from_iter([("di", voice(&[], 32_000))]),
        noises: vec![hum(BO, 90.0, 44_100), hum(CY, 0.1, RATE)],
        snrs_db: vec![60.0, 33.9794],
        ..Protocol::default()
    };
    let mut seen = Vec::new();
    let results = gallery().evaluate_each(&corpus, &protocol, Progress::SILENT, |answer| {
        let noise = ["bo", "cy"][answer.clip % 2];
        let ranking = answer.identification.ranking();
        let level = ranking
            .iter()
            .find(|c| c.speaker() == noise)
            .unwrap()
            .score();
        let expected = answer
            .snr_db
            .map_or(0.0, |db| 10.0 * 10_f32.powf(-db / 20.0));
        assert_abs_diff_eq!(level, expected, epsilon = 0.004);
        seen.push((answer.clip, answer.is_stranger, answer.snr_db));
        Ok(())
    });
    let conditions = [None, Some(60.0), Some(33.9794)];
    let order = (0..4).flat_map(|clip| conditions.map(|snr_db| (clip, clip == 3, snr_db)));
    assert_eq!(seen, Vec::from_iter(order));

    let results = results.unwrap();
    assert_eq!(
        Vec::from_iter(results.iter().map(|r| r.error.count)),
        [0, 0, 3]
    );
    assert_eq!(
        cells(&results[2]),
        [("ada", Some("bo"), 2), ("ada", Some("cy"), 1)]
    );
    let detection = results[0].detection.as_ref().unwrap();
    assert_eq!(detection.non_target_scores.len(), 3 * 2 + 3);
}

#[test]
fn the_seed_decides_the_noise_offsets() {
    let halves = [BO, CY].map(|hz| chord(&[(hz, 1.0)], RATE));
    let corpus = Corpus::from_iter([("ada", clip(&[(ADA, 0.1)]))]);
    let run = |seed| {
        let protocol = Protocol {
            noises: vec![Audio::new(halves.concat(), RATE).unwrap()],
            snrs_db: vec![30.0],
            seed,
            ..Protocol::default()
        };
        gallery()
            .evaluate(&corpus, &protocol, Progress::SILENT)
            .unwrap()
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn a_large_gallery_keeps_an_even_sample_of_its_non_targets() {
    // A tenth of the speakers score high for every clip.
    let hz = |index| if index % 10 == 0 { BO } else { CY };
    let gallery = gallery_of((0..1_000).map(|index| (index.to_string(), hz(index))));
    let only = clip(&[(BO, 1.0)]);
    let corpus = Corpus::from_iter((0..2_100).map(|_| ("1", only.clone())));
    let results = gallery.evaluate(&corpus, &Protocol::default(), Progress::SILENT);
    let kept = results
        .unwrap()
        .remove(0)
        .detection
        .unwrap()
        .non_target_scores;
    assert!((500_000..=1_000_000).contains(&kept.len()));
    let high = kept.iter().filter(|&&score| score > 0.5).count();
    assert_abs_diff_eq!(high as f64 / kept.len() as f64, 0.1, epsilon = 0.001);
}

#[test]
fn one_speaker_alone_has_no_detection_figures() {
    let corpus = Corpus::from_iter([("ada", clip(&[(ADA, 0.1)]))]);
    let gallery = gallery_of([("ada", ADA)]);
    let results = gallery.evaluate(&corpus, &Protocol::default(), Progress::SILENT);
    assert_eq!(results.unwrap()[0].detection, None);
}

#[test]
fn mistakes_are_named() {
    let one = |name| Corpus::from_iter([(name, clip(&[(ADA, 0.1)]))]);
    let noisy = |noises: &[Audio], snrs_db: &[f32]| Protocol {
        noises: noises.into(),
        snrs_db: snrs_db.into(),
        ..Protocol::default()
    };
    let hum = [hum(BO, 0.1, RATE)];
    let known = Protocol {
        strangers: one("bo"),
        ..Protocol::default()
    };
    for (corpus, protocol, expected) in [
        (one("di"), Protocol::default(), "no speaker named \"di\""),
        (Corpus::default(), Protocol::default(), "too few recordings"),
        (one("ada"), known, "a stranger's name is \"bo\""),
        (one("ada"), noisy(&[], &[0.0]), "too few noises"),
        (one("ada"), noisy(&hum, &[]), "the number of SNRs is 0"),
        (one("ada"), noisy(&hum, &[f32::NAN]), "an SNR is NaN"),
        (
            one("ada"),
            noisy(&[audio(&[0.0; 100])], &[0.0]),
            "a noise is silent",
        ),
    ] {
        let result = gallery().evaluate(&corpus, &protocol, Progress::SILENT);
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let cancel = Progress::new(&|step| match step.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let result = gallery().evaluate(&one("ada"), &Protocol::default(), cancel);
    assert!(matches!(result, Err(Error::Cancelled)));
}
