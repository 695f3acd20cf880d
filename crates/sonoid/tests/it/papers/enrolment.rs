use std::ops::ControlFlow;

use approx::assert_relative_eq;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::dsp::augment::{colored_noise, white_noise};
use sonoid::papers::{GmmUbm, MultiSnr, MultiSnrRecipe};
use sonoid::{Audio, Corpus, Decision, Error, Gallery, Persistent, Progress, Recognizer};

use super::*;

fn lindas() -> [Audio; 3] {
    [1, 2, 3].map(|clip| audio(&samples(&format!("enroll/linda/{clip}"))))
}

#[test]
fn the_order_of_recordings_does_not_matter_even_when_frames_are_sampled() {
    let [a, b, c] = lindas();
    let (forward, shuffled) = ([a.clone(), b.clone(), c.clone()], [c, a, b]);
    for max_frames in [40_000, 500] {
        let multi = MultiSnr::new(&MultiSnrRecipe {
            max_frames,
            ..Default::default()
        })
        .unwrap();
        assert!(multi.enroll(None, &forward).unwrap() == multi.enroll(None, &shuffled).unwrap());
    }
    let ubm = small_ubm();
    assert!(ubm.enroll(None, &forward).unwrap() == ubm.enroll(None, &shuffled).unwrap());
}

#[cfg(feature = "threads")]
#[test]
fn the_number_of_threads_changes_no_byte() {
    let bytes = |threads| {
        crate::common::on_threads(threads, || {
            [
                enrolled(subband()).to_bytes().unwrap(),
                enrolled(small_ubm()).to_bytes().unwrap(),
            ]
        })
    };
    assert!(bytes(1) == bytes(7));
}

#[test]
fn another_speaker_moves_no_score() {
    fn check<R: Recognizer>(mut gallery: Gallery<R>) {
        let clip = samples("test/john");
        let before = identify(&gallery, &clip);
        gallery
            .enroll("a third", &audio(&samples("test/stranger")))
            .unwrap();
        let after = identify(&gallery, &clip);
        assert!(
            before
                .ranking()
                .iter()
                .all(|one| after.ranking().contains(one))
        );
    }
    check(enrolled(subband()));
    check(enrolled(small_ubm()));
}

/// Linda's score on her test clip after enrolling her first clip, all clips in turn, and all at once.
fn first_later_and_at_once<R: Recognizer>(recognizer: R) -> [f32; 3] {
    let clips = lindas();
    let first = recognizer.enroll(None, &clips[..1]).unwrap();
    let later = recognizer.enroll(Some(&first), &clips[1..]).unwrap();
    let at_once = recognizer.enroll(None, &clips).unwrap();
    let seconds = [&later, &at_once].map(|voiceprint| recognizer.speech_seconds(voiceprint));
    assert_relative_eq!(seconds[0], seconds[1], epsilon = 1e-3);

    let voiceprints = [&first, &later, &at_once];
    let found = crate::common::comparisons(&recognizer, &voiceprints, &samples("test/linda"));
    [0, 1, 2].map(|index| found[index].score)
}

#[test]
fn audio_added_later_counts() {
    let [first, later, at_once] = first_later_and_at_once(small_ubm());
    assert!(later > first);
    assert_relative_eq!(later, at_once, epsilon = 1e-4);

    let [first, later, at_once] = first_later_and_at_once(subband());
    assert!(
        later - first > 0.7 * (at_once - first).abs(),
        "{first} {later} {at_once}"
    );
}

#[test]
fn silence_steady_noise_and_tones_are_no_speech() {
    fn check<R: Recognizer>(mut gallery: Gallery<R>) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let length = 4 * SECOND;
        let tone: Vec<_> = (0..length).map(|n| 0.3 * (n as f32 * 0.17).sin()).collect();
        let white = white_noise(length, &mut random).unwrap();
        let coloured = colored_noise(length, crate::common::RATE, &mut random).unwrap();
        let padded = [&vec![0.0; length][..], &white, &vec![0.0; length]].concat();
        let short = samples("test/john")[SECOND..][..399].to_vec();
        let sounds = [
            vec![0.0; length],
            vec![0.3; length],
            tone,
            white,
            coloured,
            padded,
            vec![0.1],
            short,
        ];
        for (index, sound) in sounds.iter().enumerate() {
            assert_eq!(
                identify(&gallery, sound).decision(),
                Decision::NoSpeech,
                "{index}"
            );
            let error = gallery.enroll("nobody", &audio(sound)).unwrap_err();
            assert!(
                matches!(error, Error::TooLittleSpeech { .. }),
                "{index}: {error}"
            );
        }
    }
    check(enrolled(subband()));
    check(enrolled(small_ubm()));
}

#[test]
fn fewer_frames_than_components_says_how_much_is_needed() {
    let gmm = MultiSnr::new(&MultiSnrRecipe::gmm()).unwrap();
    let second = [audio(&samples("test/john")[SECOND..2 * SECOND])];
    let Err(Error::TooLittleSpeech {
        found_seconds,
        needed_seconds,
        ..
    }) = gmm.enroll(None, &second)
    else {
        panic!("one second has fewer than 128 frames");
    };
    assert!(found_seconds <= 1.0 && (found_seconds..2.0).contains(&needed_seconds));

    let earlier = gmm
        .enroll(None, &[audio(&samples("enroll/john/1"))])
        .unwrap();
    gmm.enroll(Some(&earlier), &second).unwrap();
    assert!(matches!(gmm.enroll(None, &[]), Err(Error::TooFew { .. })));
}

#[test]
fn training_passes_over_silence_and_can_be_cancelled_in_each_stage() {
    let train = |corpus: &Corpus, progress| GmmUbm::train(&small_ubm_recipe(), corpus, progress);
    let silence = || [("nobody", audio(&[0.0; SECOND]))];
    let mut with_silence = corpus();
    with_silence.extend(silence());
    let trained = train(&with_silence, Progress::SILENT).unwrap();
    assert!(trained.background() == small_ubm().background());
    let only_silence = train(&Corpus::from_iter(silence()), Progress::SILENT);
    assert!(matches!(only_silence, Err(Error::TooFew { found: 0, .. })));

    for stage in ["reading", "training"] {
        let stop = |step: sonoid::Step| match step.stage == stage && step.done > 0 {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let result = GmmUbm::train(&small_ubm_recipe(), &corpus(), Progress::new(&stop));
        assert!(matches!(result, Err(Error::Cancelled)));
    }
}

#[test]
fn saving_and_loading_changes_nothing() {
    fn check<R: Persistent>(gallery: Gallery<R>) {
        let bytes = gallery.to_bytes().unwrap();
        let loaded = Gallery::<R>::from_bytes_custom(&bytes).unwrap();
        let clip = samples("test/linda");
        assert_eq!(identify(&loaded, &clip), identify(&gallery, &clip));
        assert!(loaded.to_bytes().unwrap() == bytes);
    }
    check(enrolled(subband()));
    check(enrolled(small_ubm()));
    let mut means_only = small_ubm_recipe();
    means_only.adaptation = Default::default();
    check(enrolled(
        GmmUbm::train(&means_only, &corpus(), Progress::SILENT).unwrap(),
    ));
}

#[test]
fn foreign_and_damaged_voiceprints_are_refused() {
    let (multi, clean) = (
        subband(),
        MultiSnr::new(&MultiSnrRecipe::clean_subband()).unwrap(),
    );
    let voiceprint = clean.enroll(None, &lindas()).unwrap();
    assert!(multi.roster(&[&voiceprint]).is_err());
    assert!(multi.enroll(Some(&voiceprint), &lindas()).is_err());

    let record = clean.voiceprint_to_record(&voiceprint).unwrap();
    let damaged = |result| matches!(result, Err(Error::InvalidGallery { .. }));
    assert!(damaged(multi.voiceprint_from_record(&record)));
    for value in [0.0, -1.0, f32::NAN] {
        let variances = sonoid::ndarray::Array3::from_elem((1, 16, 10), value);
        let record = record.clone().with_copy("2.variances", &variances);
        assert!(damaged(clean.voiceprint_from_record(&record)));
    }

    let ubm = small_ubm();
    let voiceprint = ubm.enroll(None, &lindas()).unwrap();
    let huge = sonoid::ndarray::Array2::from_elem((32, 34), 1e300);
    let record = ubm.voiceprint_to_record(&voiceprint).unwrap();
    assert!(
        ubm.voiceprint_from_record(&record.with_copy("0.first", &huge))
            .is_err()
    );
}

#[test]
fn enrolment_never_gives_a_voiceprint_that_could_not_be_loaded() {
    use sonoid::ndarray::{Array1, Array2};

    // With no counts the huge sums have no effect, until enrolment adds some.
    let ubm = small_ubm();
    let voiceprint = ubm.enroll(None, &lindas()).unwrap();
    let record = ubm.voiceprint_to_record(&voiceprint).unwrap();
    let record = record
        .with_copy("0.counts", &Array1::<f64>::zeros(32))
        .with_copy("0.first", &Array2::from_elem((32, 34), 1e300));
    let dormant = ubm.voiceprint_from_record(&record).unwrap();
    assert!(ubm.enroll(Some(&dormant), &lindas()).is_err());
}
