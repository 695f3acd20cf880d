//! Training and calibrating a background model of one's own.

use std::{ops::ControlFlow, sync::LazyLock};

use ndarray::Array2;
use sonoid::{
    Augmentation, Corpus, Decision, Error, Gallery, Progress, Recipe, Recognizer, Result,
    TrainingReport, Transform, dsp::augment, robust::RobustRecipe,
};

use crate::common::*;

static BACKGROUND: LazyLock<Corpus> = LazyLock::new(|| crowd(0.0..2.5));

fn train(recipe: RobustRecipe, corpus: &Corpus) -> Result<Gallery> {
    Gallery::train(&Recipe::Robust(recipe), corpus, &[], Progress::SILENT)
}

fn train_and_report(corpus: &Corpus, augmentation: &Augmentation) -> (Gallery, TrainingReport) {
    let recipe = Recipe::Robust(small_robust_recipe());
    let trained = Gallery::train_with(&recipe, corpus, augmentation, Progress::SILENT);
    let (gallery, report) = trained.unwrap();
    (gallery, report.unwrap())
}

fn first_voices(corpus: &Corpus, count: usize) -> Corpus {
    let recordings = corpus.recordings().take(3 * count);
    recordings
        .map(|(name, clip)| (name, clip.clone()))
        .collect()
}

#[test]
fn a_trained_gallery_is_closed_set_until_it_is_calibrated() {
    let mut gallery = enrolled(train(small_robust_recipe(), &BACKGROUND).unwrap());
    let clip = audio(&samples("test/john"));
    let decision = gallery.identify(&clip).unwrap();
    assert!(matches!(decision.decision(), Decision::ClosedSet(who) if who.speaker() == "john"));
    let message = gallery.verify("john", &clip).unwrap_err().to_string();
    assert!(message.contains("not calibrated"), "{message}");

    let fresh = crowd(2.5..4.5);
    let too_few = |gallery: &mut Gallery, corpus| match gallery.calibrate(corpus, Progress::SILENT)
    {
        Err(Error::TooFew { found, needed, .. }) => (found, needed),
        other => panic!("{other:?}"),
    };
    let nine = first_voices(&fresh, 9);
    assert_eq!(too_few(&mut gallery, &nine), (9, 10));
    assert_eq!(too_few(&mut gallery, &fresh), (0, 20));
    assert!(!gallery.is_open_set());

    gallery
        .enroll_all(&first_voices(&BACKGROUND, 8), Progress::SILENT)
        .unwrap();
    let report = gallery.calibrate(&fresh, Progress::SILENT).unwrap();
    assert_eq!((report.speakers, report.strangers), (8, 4));
    assert!(report.held_out.is_none());
    assert!(report.cllr < 0.9 && gallery.is_open_set(), "{report:?}");
    let stranger = audio(&samples("test/stranger"));
    for speaker in gallery.speakers() {
        let claim = gallery.verify(speaker.name(), &stranger).unwrap();
        assert!(!claim.is_accepted(), "{}", speaker.name());
    }
    assert_eq!(
        identify(&gallery, &samples("test/stranger")).decision(),
        Decision::Unknown
    );
}

#[test]
fn a_recipe_with_no_background_cannot_be_calibrated_or_trained() {
    let recipe = Recipe::preset("gmm").unwrap();
    let calibrated = Gallery::from_recipe(&recipe)
        .unwrap()
        .calibrate(&BACKGROUND, Progress::SILENT);
    assert!(
        calibrated
            .unwrap_err()
            .to_string()
            .contains("no background model")
    );
    assert!(Gallery::train(&recipe, &BACKGROUND, &[], Progress::SILENT).is_err());
    let untrained = Gallery::from_recipe(&Recipe::preset("gmm-ubm").unwrap());
    assert!(matches!(untrained, Err(Error::NeedsTraining)));
}

#[cfg(feature = "threads")]
#[test]
fn the_number_of_threads_changes_no_byte_of_a_model() {
    let corpus = &*BACKGROUND;
    let bytes = || {
        train(small_robust_recipe(), corpus)
            .unwrap()
            .to_bytes()
            .unwrap()
    };
    assert!(on_threads(1, bytes) == on_threads(7, bytes));
}

#[test]
fn telephone_speech_trains_the_bands_that_it_has() {
    let call = |clip| audio(&augment::telephone(&read(clip), RATE).unwrap());
    let calls = BACKGROUND
        .recordings()
        .map(|(name, clip)| (name, call(clip)))
        .collect();
    let (trained, report) = train_and_report(&calls, &Augmentation::default());
    assert_eq!(report.bands_left_out, 1);
    let gallery = Gallery::from_bytes(&trained.to_bytes().unwrap()).unwrap();
    let mut expected = small_robust_recipe();
    expected.bands.remove(0);
    expected.bands[0].weight = expected.bands[0].fallback_weight;
    assert_eq!(gallery.recognizer().recipe(), Recipe::Robust(expected));
    assert_names_both(&enrolled(gallery));
}

#[test]
fn all_speech_is_used_however_many_speakers_and_however_long_their_files() {
    let mut corpus = BACKGROUND.clone();
    let word = audio(&samples("test/john")[..SECOND]);
    corpus.extend((0..500).map(|index| (format!("visitor {index}"), word.clone())));
    corpus.extend([
        ("lecturer", audio(&samples("test/linda").repeat(20))),
        ("nobody", audio(&[0.0; SECOND])),
    ]);
    let (gallery, report) = train_and_report(&corpus, &Augmentation::default());
    let pieces = |(_, clip)| gallery.recognizer().segmenter().read(clip).unwrap();
    let pieces = corpus.recordings().flat_map(pieces);
    let seconds: f32 = pieces.map(|piece| piece.unwrap().speech_seconds()).sum();
    assert_eq!((report.speakers, report.recordings), (513, 537));
    approx::assert_relative_eq!(report.speech_seconds as f32, seconds, max_relative = 1e-4);
}

#[test]
fn measured_rooms_and_recorded_noise_each_change_the_model() {
    let fingerprint = |rooms: &[_], noise: &[_]| {
        let mut augmentation = Augmentation::from(noise);
        augmentation.rooms = rooms.to_vec();
        train_and_report(&BACKGROUND, &augmentation)
            .0
            .fingerprint()
            .unwrap()
    };
    let (echo, silence) = ([audio(&[1.0, 0.0, 0.5])], [audio(&[0.0; 100])]);
    let plain = fingerprint(&[], &[]);
    assert_eq!(fingerprint(&silence, &silence), plain);
    assert_ne!(fingerprint(&echo, &[]), plain);
    assert_ne!(fingerprint(&[], &[audio(&samples("test/stranger"))]), plain);
}

#[test]
fn a_band_carries_its_transform() {
    let mut recipe = small_robust_recipe();
    let first_twenty = Array2::from_shape_fn((24, 20), |(row, column)| f32::from(row == column));
    recipe.bands[0].transform = Some(Transform::new(first_twenty).unwrap());
    let bytes = enrolled(train(recipe.clone(), &BACKGROUND).unwrap())
        .to_bytes()
        .unwrap();
    let gallery = Gallery::from_bytes(&bytes).unwrap();
    assert_eq!(gallery.recognizer().recipe(), Recipe::Robust(recipe));
    assert_names_both(&gallery);
}

#[test]
fn bad_settings_and_too_few_speakers_are_named() {
    type Change = fn(&mut RobustRecipe);
    let faults: [(Change, &str); 7] = [
        (|recipe| recipe.bands.clear(), "number of bands is 0"),
        (|recipe| recipe.bands[0].filters = 70..81, "filters is 81"),
        (|recipe| recipe.bands[0].cepstra[1] = 17, "deltas is 17"),
        (
            |recipe| recipe.bands[1].components = usize::MAX,
            "components is",
        ),
        (|recipe| recipe.relevance = f32::NAN, "relevance is NaN"),
        (|recipe| recipe.mel.fft_size = 256, "256"),
        (
            |recipe| recipe.bands[1].transform = Transform::new(Array2::eye(5)).ok(),
            "rows is 5",
        ),
    ];
    for (change, expected) in faults {
        let mut recipe = small_robust_recipe();
        change(&mut recipe);
        let message = train(recipe, &BACKGROUND).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let message = train(small_robust_recipe(), &corpus())
        .unwrap_err()
        .to_string();
    assert!(message.contains("found 2, but at least 10"), "{message}");
}

#[test]
fn training_can_be_cancelled_in_each_stage() {
    for stage in [
        "reading speech",
        "training mixtures",
        "training subspaces",
        "training cohorts",
    ] {
        let stop = |step: sonoid::Step| match step.stage == stage && step.done > 0 {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let recipe = Recipe::Robust(small_robust_recipe());
        let outcome = Gallery::train(&recipe, &BACKGROUND, &[], Progress::new(&stop));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{stage}");
    }
}
