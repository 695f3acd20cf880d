//! Gallery files of every format version, which all later releases must read and rank alike.

use std::{collections::BTreeMap, fs, path::PathBuf};

use sonoid::{Audio, Gallery};

use crate::common::*;

pub(crate) const RECOGNIZERS: [&str; 3] = ["robust", "multi-snr", "gmm-ubm"];

pub(crate) fn stored_file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/galleries/v1", name]
        .iter()
        .collect()
}

/// A small gallery of john and linda.
pub(crate) fn stored(recognizer: &str) -> Gallery {
    Gallery::load(stored_file(&format!("{recognizer}.sonoid"))).unwrap()
}

#[test]
fn version_1_gives_about_its_recorded_scores() {
    let recorded = fs::read(stored_file("scores.json")).unwrap();
    let recorded: BTreeMap<String, BTreeMap<String, f32>> =
        serde_json::from_slice(&recorded).unwrap();
    let clip = Audio::open(stored_file("clip.flac")).unwrap();
    for recognizer in RECOGNIZERS {
        let result = stored(recognizer).identify(&clip).unwrap();
        assert_eq!(result.ranking().len(), 2);
        // The voice detector may improve under a stored gallery, which moves scores a little.
        let lead = recorded[recognizer]["john"] - recorded[recognizer]["linda"];
        for (name, &expected) in &recorded[recognizer] {
            approx::assert_abs_diff_eq!(score(&result, name), expected, epsilon = 0.1 * lead);
        }
    }
}

#[test]
fn version_1_takes_more_audio() {
    for recognizer in RECOGNIZERS {
        let mut gallery = stored(recognizer);
        gallery
            .enroll("john", &audio(&samples("test/john")))
            .unwrap();
        for name in ["john", "linda"] {
            let result = identify(&gallery, &samples(&format!("test/{name}")));
            assert_eq!(result.ranking()[0].speaker(), name);
        }
    }
}

#[test]
fn version_1_keeps_out_a_stranger_whom_it_used_to_name() {
    let saved_again = Gallery::from_bytes(&stored("robust").to_bytes().unwrap()).unwrap();
    for gallery in [stored("robust"), saved_again] {
        let answer = |clip| identify(&gallery, &samples(clip));
        assert_eq!(answer("test/john").ranking()[0].speaker(), "john");
        assert_eq!(answer("test/stranger").decision().speaker(), None);
        assert_eq!(
            answer("test/john"),
            identify(&stored("robust"), &samples("test/john"))
        );
    }
}

#[test]
fn version_2_gives_about_its_recorded_score_threshold_and_embedding() {
    let gallery = Gallery::load(stored_file("../v2/robust.sonoid")).unwrap();
    let recorded = fs::read(stored_file("../v2/answers.json")).unwrap();
    let (john, threshold, embedding): (f32, f32, Vec<f32>) =
        serde_json::from_slice(&recorded).unwrap();
    let clip = Audio::open(stored_file("clip.flac")).unwrap();
    let claim = gallery.verify("john", &clip).unwrap();
    approx::assert_relative_eq!(claim.score().unwrap(), john, max_relative = 0.1);
    approx::assert_relative_eq!(claim.threshold(), threshold, max_relative = 0.1);
    let found = gallery.embed(&clip).unwrap();
    assert!(found.iter().zip(embedding).map(|(a, b)| a * b).sum::<f32>() > 0.99);
}
