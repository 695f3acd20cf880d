//! Two recordings, and lists of pairs.

use std::{fs::File, ops::ControlFlow};

use serde_json::json;
use sonoid::{
    Audio, Error, Gallery, IdentifyOptions, Missing, Progress, Verification, evaluation::Detection,
    papers::Rule,
};

use crate::{common::*, stored::stored};

const CLIPS: [&str; 4] = ["enroll/john/1", "test/john", "test/linda", "test/stranger"];

fn clip(index: usize) -> Audio {
    audio(&samples(CLIPS[index]))
}

#[test]
fn a_comparison_is_the_mean_of_both_claims_in_either_order() {
    let gallery = Gallery::pretrained().unwrap();
    let claim = |enrolled, test| -> Verification {
        let mut alone = gallery.empty();
        alone.enroll("them", &clip(enrolled)).unwrap();
        alone.verify_with("them", &clip(test), 0.02).unwrap()
    };
    for (other, is_same) in [(1, true), (2, false), (3, false)] {
        let result = gallery.compare_with(&clip(0), &clip(other), 0.02).unwrap();
        assert_eq!(
            result,
            gallery.compare_with(&clip(other), &clip(0), 0.02).unwrap()
        );
        assert_eq!(result.is_accepted(), is_same);
        let (there, back) = (claim(0, other), claim(other, 0));
        let mean = (there.score().unwrap() + back.score().unwrap()) / 2.0;
        assert_eq!(result.score(), Some(mean));
        assert_eq!(
            result.threshold(),
            (there.threshold() + back.threshold()) / 2.0
        );
    }
}

#[test]
fn silence_matches_nothing_not_even_silence() {
    let (gallery, silence) = (Gallery::pretrained().unwrap(), audio(&[0.0; 3 * SECOND]));
    for other in [clip(1), silence.clone()] {
        let result = gallery.compare(&silence, &other).unwrap();
        assert_eq!(result, gallery.compare(&other, &silence).unwrap());
        let threshold = result.threshold();
        assert!(threshold.is_finite());
        assert_eq!(
            serde_json::to_value(result).unwrap(),
            json!({ "accepted": false, "score": null, "threshold": threshold, "speech_seconds": 0.0 })
        );
    }
}

#[test]
fn a_decision_says_what_it_lacks() {
    let lacks = |gallery: Gallery, options: IdentifyOptions| match gallery.compare_with(
        &clip(0),
        &clip(1),
        options,
    ) {
        Err(Error::ClosedSet { missing }) => missing,
        other => panic!("{other:?}"),
    };
    let usual = IdentifyOptions::default;
    assert_eq!(lacks(stored("multi-snr"), usual()), Missing::Background);
    assert_eq!(
        lacks(pretrained_pair(), usual().rule(Rule::Sum)),
        Missing::RuleCalibration
    );
}

#[test]
fn a_list_reads_each_recording_once_and_scores_as_compare_does() {
    let gallery = Gallery::pretrained().unwrap();
    // A reader fails if it is read twice.
    let once =
        |name| Audio::from_reader(File::open(sample(&format!("{name}.flac"))).unwrap(), name);
    // Long enough for the first recording to wait out a batch.
    let pairs = [vec![[0, 1]], vec![[2, 3]; 600], vec![[0, 2]]].concat();
    let results = gallery.compare_pairs(&CLIPS.map(once), &pairs, 0.01, Progress::SILENT);
    let results = results.unwrap();
    for index in [0, 300, 601] {
        let [first, second] = pairs[index].map(clip);
        assert_eq!(results[index], gallery.compare(&first, &second).unwrap());
    }
    let labels = pairs.iter().map(|&pair| pair == [0, 1]);
    let detection = Detection::of_trials(results.into_iter().zip(labels)).unwrap();
    assert_eq!(
        (detection.equal_error_rate, detection.target_scores.len()),
        (0.0, 1)
    );
}

#[test]
fn a_list_that_is_wrong_or_too_wide_is_refused_before_any_work() {
    let gallery = Gallery::pretrained().unwrap();
    let recordings = vec![clip(0); 20_002];
    let started = Progress::new(&|_| ControlFlow::Break(()));
    let refusal = |pairs: &[[usize; 2]]| {
        let results = gallery.compare_pairs(&recordings, pairs, 0.01, started);
        results.unwrap_err().to_string()
    };
    let wide: Vec<_> = (0..10_001).map(|pair| [2 * pair, 2 * pair + 1]).collect();
    assert_eq!(refusal(&wide), "cancelled");
    assert!(refusal(&wide.repeat(2)).contains("is 20002, but must be from 0 to 20000"));
    assert!(refusal(&[[0, 20_002]]).contains("an index in a pair is 20002"));
}
