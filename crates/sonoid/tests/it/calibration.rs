//! Calibrating a gallery that has a calibration, on real people and with the slips that users make.

#![allow(clippy::print_stdout, reason = "the counts are worth reading")]

use std::sync::LazyLock;

use sonoid::{Audio, Corpus, Gallery, Progress, Warning};

use crate::common::real_corpus;

fn open(part: &str) -> Corpus {
    Corpus::open(real_corpus().join(part)).unwrap()
}

/// The recordings whose speaker `rename` gives a name, under that name.
fn select(corpus: &Corpus, rename: impl Fn(&str) -> Option<String>) -> Corpus {
    let renamed = |(name, clip): (&str, &Audio)| Some((rename(name)?, clip.clone()));
    corpus.recordings().filter_map(renamed).collect()
}

fn among(corpus: &Corpus, names: &[String]) -> Corpus {
    select(corpus, |name| names.iter().find(|it| *it == name).cloned())
}

fn enrolled(corpus: &Corpus) -> Gallery {
    let mut gallery = Gallery::pretrained().unwrap();
    gallery.enroll_all(corpus, Progress::SILENT).unwrap();
    gallery
}

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let all = open("enroll");
    Vec::from_iter(all.speakers().take(10).map(|(name, _)| name.into()))
});
static TEN: LazyLock<Gallery> = LazyLock::new(|| enrolled(&among(&open("enroll"), &NAMES)));

/// The clips that get their own name, and those that get another.
fn named(gallery: &Gallery, corpus: &Corpus) -> [usize; 2] {
    let mut counts = [0; 2];
    for (truth, clip) in corpus.recordings() {
        if let Some(name) = gallery.identify(clip).unwrap().decision().speaker() {
            counts[usize::from(name != truth)] += 1;
        }
    }
    counts
}

/// On clips that no calibration here has seen.
#[track_caller]
fn assert_no_worse(gallery: &Gallery) {
    let (own, strangers) = (among(&open("test-cross"), &NAMES), open("strangers"));
    let [before, after] = [&*TEN, gallery].map(|it| (named(it, &own)[0], named(it, &strangers)[1]));
    println!("named and strangers: {before:?} before, {after:?} after");
    assert!(after.0 * 10 >= before.0 * 9, "{before:?} to {after:?}");
    assert!(after.1 <= before.1.max(2), "{before:?} to {after:?}");
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn ten_voices_do_not_spoil_the_calibration_and_there_is_a_way_back() {
    let mut gallery = TEN.clone();
    let report = gallery
        .calibrate(&among(&open("test-same"), &NAMES), Progress::SILENT)
        .unwrap();
    println!("{report:?}");
    assert_eq!(report.warnings, []);
    assert_no_worse(&gallery);

    assert!(report.is_applied);
    let mut stored = Gallery::from_bytes(&gallery.to_bytes().unwrap()).unwrap();
    assert!(stored.undo_calibration() && !stored.undo_calibration());
    assert!(stored.to_bytes().unwrap() == TEN.to_bytes().unwrap());
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn swapped_folders_and_enrolled_clips_are_named_and_left_out() {
    let mut fresh = select(&open("test-same"), |name| {
        let index = NAMES.iter().position(|it| it == name)?;
        Some(match index {
            0 | 1 => NAMES[1 - index].clone(),
            3 => "a visitor".into(),
            _ => name.into(),
        })
    });
    let enrollment = among(&open("enroll"), &NAMES[5..6]);
    let (name, clip) = enrollment.recordings().next().unwrap();
    fresh.extend([(name, clip.clone())]);

    let mut gallery = TEN.clone();
    let report = gallery.calibrate(&fresh, Progress::SILENT).unwrap();
    let mut found = Vec::from_iter(report.warnings.iter().map(|warning| match warning {
        Warning::Mislabelled { speaker, other, .. } => (&**speaker, &**other),
        Warning::Enrolled { recording, .. } => (&**recording, "enrolled"),
        other => panic!("{other}"),
    }));
    let mut expected = [
        (&*NAMES[0], &*NAMES[1]),
        (&NAMES[1], &NAMES[0]),
        ("a visitor", &NAMES[3]),
        (clip.name(), "enrolled"),
    ];
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    assert_eq!((report.speakers, report.strangers), (7, 0));
    assert_no_worse(&gallery);
}
