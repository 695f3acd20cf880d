//! The default recogniser with its embedded model, on synthetic speech.

use std::f32::consts::TAU;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::{
    Audio, Corpus, Decision, Error, Gallery, IdentifyOptions, Persistent, Progress, Recipe,
    Recognizer,
    dsp::{augment, resample},
    papers::Rule,
};

use crate::common::*;

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

/// The default gallery with every enrolment clip changed.
fn enrolled_through(change: impl Fn(Vec<f32>) -> Vec<Audio>) -> Gallery {
    let mut changed = Corpus::default();
    for (name, clip) in corpus().recordings() {
        changed.extend(change(read(clip)).into_iter().map(|clip| (name, clip)));
    }
    let mut gallery = Gallery::pretrained().unwrap();
    gallery.enroll_all(&changed, Progress::SILENT).unwrap();
    gallery
}

fn telephone(samples: &[f32]) -> Vec<f32> {
    augment::telephone(samples, RATE).unwrap()
}

#[test]
fn a_stranger_is_unknown_however_few_are_enrolled() {
    let mut gallery = pretrained_pair();
    assert_names_both(&gallery);
    let result = identify(&gallery, &samples("test/stranger"));
    assert_eq!(
        (result.decision(), result.ranking().len()),
        (Decision::Unknown, 2)
    );

    gallery.remove("john").unwrap();
    for stranger in ["test/stranger", "test/john"] {
        assert_eq!(
            identify(&gallery, &samples(stranger)).decision(),
            Decision::Unknown
        );
    }
}

#[test]
fn verify_accepts_only_the_true_claim_and_scores_as_identify_does() {
    let gallery = pretrained_pair();
    for voice in ["john", "linda", "stranger"] {
        let clip = samples(&format!("test/{voice}"));
        let verification = gallery.verify("linda", &audio(&clip)).unwrap();
        assert_eq!(verification.is_accepted(), voice == "linda");
        let alone = identify(&gallery, &clip).among(&["linda"]).unwrap();
        assert_eq!(Some(verification.threshold()), alone.threshold());
        assert_eq!(
            verification.score(),
            Some(score(&identify(&gallery, &clip), "linda"))
        );
    }
}

#[test]
fn the_threshold_rises_with_strictness() {
    let (gallery, clip) = (pretrained_pair(), audio(&samples("test/john")));
    let threshold = |gallery: &Gallery, rate| {
        let options = IdentifyOptions::default().false_accept(rate);
        Ok::<_, Error>(gallery.identify_with(&clip, &options)?.threshold().unwrap())
    };
    assert!(threshold(&gallery, 0.001).unwrap() > threshold(&gallery, 0.01).unwrap());
    for rate in [0.0, 1.0, -0.1, f64::NAN] {
        assert!(matches!(
            threshold(&gallery, rate),
            Err(Error::InvalidSetting { .. })
        ));
    }
}

#[test]
fn an_answer_among_some_speakers_is_that_of_a_gallery_of_those() {
    let (mut gallery, clip) = (pretrained_pair(), samples("test/john"));
    let both = identify(&gallery, &clip);
    gallery.remove("john").unwrap();
    assert_eq!(
        both.among(&["linda", "nobody"]),
        Some(identify(&gallery, &clip))
    );
    assert_eq!(both.among(&["nobody"]), None);
}

#[test]
fn a_speaker_who_is_enrolled_twice_is_still_named() {
    let mut gallery = pretrained_pair();
    let corpus = corpus();
    let johns = corpus.recordings().filter(|(name, _)| *name == "john");
    gallery
        .enroll_all(
            &johns
                .map(|(_, clip)| ("john again", clip.clone()))
                .collect(),
            Progress::SILENT,
        )
        .unwrap();
    assert_names_both(&gallery);
}

#[test]
fn silence_level_and_offset_change_little() {
    let (gallery, clip) = (pretrained_pair(), samples("test/linda"));
    let plain = identify(&gallery, &clip);
    let zeros = vec![0.0; 5 * SECOND];
    let changes = [
        ("padded", [&zeros[..], &clip, &zeros].concat(), 0.15),
        ("quiet", clip.iter().map(|x| x * 0.0316).collect(), 0.001),
        ("offset", clip.iter().map(|x| x + 0.2).collect(), 0.001),
    ];
    for (name, changed, tolerance) in changes {
        let result = identify(&gallery, &changed);
        assert_eq!(result.decision().speaker(), Some("linda"), "{name}");
        let seconds = result.speech_seconds() / plain.speech_seconds();
        let score = score(&result, "linda") / score(&plain, "linda");
        assert!(
            (seconds - 1.0).abs() < 0.1 && (score - 1.0).abs() < tolerance,
            "{name}: {seconds} {score}"
        );
    }
}

#[test]
fn what_is_no_voice_is_never_named_or_enrolled() {
    let mut gallery = pretrained_pair();
    let tone = (0..5 * SECOND).map(|n| (TAU * (n % 40) as f32 / 40.0).sin());
    let speech = samples("test/john");
    let sounds = [
        vec![0.0; 5 * SECOND],
        augment::white_noise(5 * SECOND, &mut rng()).unwrap(),
        augment::colored_noise(5 * SECOND, RATE, &mut rng()).unwrap(),
        tone.collect(),
        Vec::new(),
        speech[SECOND..][..1].to_vec(),
        speech[SECOND..][..399].to_vec(),
    ];
    for sound in sounds {
        let result = identify(&gallery, &sound);
        assert_eq!(
            (result.decision(), result.ranking()),
            (Decision::NoSpeech, &[][..])
        );
        assert!(
            !gallery
                .verify("john", &audio(&sound))
                .unwrap()
                .is_accepted()
        );
        let message = gallery
            .enroll("john", &audio(&sound))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("found 0.00 s") && message.contains("0.20 s is needed"),
            "{message}"
        );
    }
}

#[test]
fn the_enrolment_may_have_another_rate() {
    assert_names_both(&enrolled_through(|clip| {
        vec![Audio::new(resample(&clip, RATE, 44_100).unwrap(), 44_100).unwrap()]
    }));
}

#[test]
fn one_second_clips_make_an_enrolment() {
    let seconds = |clip: Vec<f32>| clip.chunks(SECOND).skip(1).take(4).map(audio).collect();
    assert_names_both(&enrolled_through(seconds));
}

#[test]
fn telephone_audio_works_on_either_side() {
    let (wide, narrow) = (
        pretrained_pair(),
        enrolled_through(|clip| vec![audio(&telephone(&clip))]),
    );
    // A telephone band holds less evidence, so one clip may be too little for a name.
    for (gallery, is_call) in [(&wide, true), (&narrow, false), (&narrow, true)] {
        for name in ["john", "linda", "stranger"] {
            let clip = samples(&format!("test/{name}"));
            let clip = if is_call { telephone(&clip) } else { clip };
            let saved = Audio::new(resample(&clip, RATE, 48_000).unwrap(), 48_000).unwrap();
            let result = gallery.identify(&saved).unwrap();
            let best = &result.ranking()[0];
            match name {
                "john" => assert_eq!(result.decision().speaker(), Some(name)),
                "linda" => assert!(best.speaker() == name && best.score() > 1.0, "{best:?}"),
                _ => assert_eq!(result.decision(), Decision::Unknown),
            }
        }
    }
}

#[test]
fn only_the_bands_that_both_sides_have_are_scored() {
    let gallery = Gallery::pretrained().unwrap();
    let (recognizer, wide) = (gallery.recognizer(), samples("test/john"));
    let bandwidth = |enrolment: &[f32], test: &[f32]| {
        let voiceprint = recognizer.enroll(None, &[audio(enrolment)]).unwrap();
        comparisons(recognizer, &[&voiceprint], test)[0].bandwidth
    };
    let narrow = telephone(&wide);
    let shared = bandwidth(&narrow, &narrow);
    assert_eq!(bandwidth(&wide, &wide), 1.0);
    assert!(0.0 < shared && shared < 0.5);
    assert_eq!(
        [bandwidth(&wide, &narrow), bandwidth(&narrow, &wide)],
        [shared; 2]
    );
}

#[test]
fn the_order_of_files_and_the_number_of_threads_change_no_byte() {
    let expected = pretrained_pair().to_bytes().unwrap();
    let corpus = corpus();
    let mut recordings: Vec<_> = corpus
        .recordings()
        .map(|(name, clip)| (name, clip.clone()))
        .collect();
    recordings.reverse();
    let reversed = || {
        let mut gallery = Gallery::pretrained().unwrap();
        gallery
            .enroll_all(&recordings.iter().cloned().collect(), Progress::SILENT)
            .unwrap();
        gallery.to_bytes().unwrap()
    };
    assert!(reversed() == expected);
    #[cfg(feature = "threads")]
    assert!(
        [1, 7]
            .iter()
            .all(|&threads| on_threads(threads, reversed) == expected)
    );
}

#[test]
fn another_speaker_moves_no_score() {
    let (mut gallery, clip) = (pretrained_pair(), samples("test/john"));
    let before = identify(&gallery, &clip);
    gallery
        .enroll("cori", &audio(&telephone(&samples("test/stranger"))))
        .unwrap();
    let after = identify(&gallery, &clip);
    for name in ["john", "linda"] {
        assert_eq!(score(&after, name), score(&before, name));
    }
}

#[test]
fn audio_added_later_counts_as_if_it_came_at_once() {
    let mut gallery = Gallery::pretrained().unwrap();
    let mut enough = Vec::new();
    for (name, clip) in corpus().recordings().filter(|(name, _)| *name == "john") {
        enough.push(gallery.enroll(name, clip).unwrap().has_enough_speech());
        gallery = Gallery::from_bytes(&gallery.to_bytes().unwrap()).unwrap();
    }
    assert_eq!((enough[0], enough[2]), (false, true));
    let (at_once, clip) = (pretrained_pair(), samples("test/john"));
    let seconds = |gallery: &Gallery| gallery.speaker("john").unwrap().speech_seconds();
    approx::assert_relative_eq!(seconds(&gallery), seconds(&at_once), max_relative = 1e-5);
    let score = |gallery| score(&identify(gallery, &clip), "john");
    approx::assert_relative_eq!(score(&gallery), score(&at_once), max_relative = 0.01);
}

#[test]
fn a_score_rule_is_refused() {
    let options = IdentifyOptions::default().rule(Rule::Blocks { frames: 1 });
    let error = pretrained_pair().identify_with(&audio(&samples("test/john")), &options);
    assert!(error.unwrap_err().to_string().contains("no frame scores"));
}

#[test]
fn the_embedded_model_has_the_default_recipe_and_no_speakers() {
    let gallery = Gallery::pretrained().unwrap();
    assert_eq!(gallery.recognizer().recipe().preset_name(), Some("robust"));
    assert_eq!((gallery.speakers().len(), gallery.is_open_set()), (0, true));
}

#[test]
fn enrolment_never_gives_a_voiceprint_that_could_not_be_loaded() {
    let (gallery, clip) = (pretrained_pair(), [audio(&samples("test/john"))]);
    let (model, Recipe::Robust(recipe)) = (gallery.recognizer(), Recipe::default()) else {
        panic!("the default is robust");
    };
    let voiceprint = model.enroll(None, &clip).unwrap();
    let record = model.voiceprint_to_record(&voiceprint).unwrap();
    let axes: usize = recipe.bands.iter().map(|band| band.nuisance_rank).sum();
    let huge = ndarray::Array1::from_elem(axes, 1e12_f32);
    let extreme = model.voiceprint_from_record(&record.with_copy("nuisance", &huge));
    assert!(model.enroll(Some(&extreme.unwrap()), &clip).is_err());
}
