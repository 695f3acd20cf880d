//! The embedded model's answers, as recorded in `tests/pinned.json`.
//!
//! A change that is meant to move them replaces that file with the one that a failure names.

use std::{collections::BTreeMap, fs, path::Path};

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::dsp::augment;

use crate::common::*;

/// Instruction sets round differently, which moves a score by about this much.
const TOLERANCE: f32 = 0.05;

fn under(condition: &str, clip: Vec<f32>) -> Vec<f32> {
    match condition {
        "noisy" => {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
            let noise = augment::colored_noise(clip.len(), RATE, rng).unwrap();
            augment::mix(&clip, &noise, 10.0).unwrap()
        }
        "telephone" => augment::telephone(&clip, RATE).unwrap(),
        _ => clip,
    }
}

fn answers() -> BTreeMap<String, f32> {
    let mut answers = BTreeMap::new();
    let mut gallery = pretrained_pair();
    let call = under("telephone", samples("enroll/john/1"));
    gallery.enroll("john by phone", &audio(&call)).unwrap();
    for speaker in gallery.speakers() {
        let key = format!("enrolment of {}: seconds", speaker.name());
        answers.insert(key, speaker.speech_seconds());
    }
    for name in ["test/john", "test/stranger", "enroll/linda/2"] {
        for condition in ["clean", "noisy", "telephone"] {
            let clip = under(condition, samples(name));
            let mut record = |what: &str, value| {
                answers.insert(format!("{name}, {condition}: {what}"), value);
            };
            let result = identify(&gallery, &clip);
            record("seconds", result.speech_seconds());
            record("threshold", result.threshold().unwrap());
            for (rank, who) in (1..).zip(result.ranking()) {
                record(&format!("{rank}. {}", who.speaker()), who.score());
            }
            let claim = gallery.verify("john", &audio(&clip)).unwrap();
            record("threshold to verify john", claim.threshold());
        }
    }
    answers
}

#[test]
fn the_embedded_model_gives_its_recorded_answers() {
    let found = answers();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pinned.json");
    fs::write(&path, serde_json::to_string_pretty(&found).unwrap() + "\n").unwrap();

    let recorded: BTreeMap<String, f32> =
        serde_json::from_str(include_str!("../pinned.json")).unwrap();
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= TOLERANCE;
    assert!(
        found.keys().eq(recorded.keys()) && found.values().zip(recorded.values()).all(is_close),
        "the answers have moved to those in {}",
        path.display()
    );
}
