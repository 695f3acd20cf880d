//! `Gallery::timeline`, on the synthetic conversation and on conversations of real speech.

#![allow(clippy::print_stdout, reason = "the shares are worth reading")]

use std::{
    collections::BTreeSet,
    num::NonZeroUsize,
    ops::{ControlFlow, Range},
};

use rand::{Rng, RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::{
    Audio, Corpus, Error, Gallery, IdentifyOptions, Progress, Recipe, Timeline, TimelineOptions,
    dsp::augment,
};

use crate::common::{
    RATE, SECOND, enrolled, pretrained_pair, read, real_corpus, real_field, sample, samples,
};

type Truth<'a> = (Range<f64>, Option<&'a str>);

/// The turns of `conversation.ogg`.
const TURNS: [Truth<'_>; 6] = [
    (0.30..4.15, Some("linda")),
    (4.45..9.30, Some("john")),
    (9.60..13.65, None),
    (13.95..17.94, Some("linda")),
    (18.24..21.96, None),
    (22.26..26.47, Some("john")),
];

fn sample_conversation() -> Vec<f32> {
    read(&Audio::open(sample("conversation.ogg")).unwrap())
}

fn timeline(gallery: &Gallery, samples: Vec<f32>) -> Timeline {
    let length = samples.len() as f64 / f64::from(RATE);
    let timeline = gallery
        .timeline(&Audio::new(samples, RATE).unwrap())
        .unwrap();
    let turns = timeline.turns().iter().map(|turn| turn.seconds());
    assert!(turns.clone().all(|turn| !turn.is_empty()));
    assert!(
        turns
            .flat_map(|turn| [turn.start, turn.end])
            .chain([length])
            .is_sorted()
    );
    assert!((timeline.seconds() - length).abs() < 1e-3);
    timeline
}

/// The seconds of `truth` that have a label which `counts`, given the right one.
fn seconds(
    timeline: &Timeline,
    truth: &[Truth<'_>],
    counts: impl Fn(Option<&str>, Option<&str>) -> bool,
) -> f64 {
    let mut total = 0.0;
    for (time, speaker) in truth {
        let turns = timeline.turns().iter();
        for turn in turns.filter(|turn| counts(*speaker, turn.speaker())) {
            let found = turn.seconds();
            total += (found.end.min(time.end) - found.start.max(time.start)).max(0.0);
        }
    }
    total
}

fn length<'a>(truth: impl IntoIterator<Item = &'a Truth<'a>>) -> f64 {
    truth
        .into_iter()
        .map(|(time, _)| time.end - time.start)
        .sum()
}

#[test]
fn a_conversation_of_several_blocks_keeps_its_turns() {
    let once = sample_conversation();
    let found = timeline(&pretrained_pair(), once.repeat(10));
    assert_eq!(found.turns().len(), 10 * TURNS.len(), "{found:?}");
    for (index, turn) in found.turns().iter().enumerate() {
        let (time, speaker) = &TURNS[index % TURNS.len()];
        let offset = (index / TURNS.len() * once.len()) as f64 / f64::from(RATE);
        assert_eq!(turn.speaker(), *speaker, "{turn:?}");
        assert_eq!(turn.voice(), [1, 2, 3, 1, 3, 2][index % TURNS.len()]);
        assert!(
            (turn.seconds().start - offset - time.start).abs() < 0.5,
            "{turn:?}"
        );
        assert!(
            (turn.seconds().end - offset - time.end).abs() < 0.5,
            "{turn:?}"
        );
    }
}

#[test]
fn people_who_share_a_voice_keep_their_own_names() {
    let one_voice = TimelineOptions::default().voices(NonZeroUsize::MIN);
    let audio = Audio::new(sample_conversation(), RATE).unwrap();
    let found = pretrained_pair()
        .timeline_with(&audio, one_voice, Progress::SILENT)
        .unwrap();
    assert_eq!(found.voices(), 1);
    let right = seconds(&found, &TURNS, |truth, label| truth == label);
    assert!(right > 0.9 * length(&TURNS), "{found:?}");
}

#[test]
fn a_monologue_is_one_turn_and_a_long_pause_has_no_label() {
    let clip = samples("test/john");
    let monologue = clip.repeat(250 * SECOND / clip.len());
    let end = monologue.len() as f64 / f64::from(RATE);
    let found = timeline(
        &pretrained_pair(),
        [monologue, vec![0.0; 70 * SECOND], clip].concat(),
    );
    let [first, second] = found.turns() else {
        panic!("{found:?}");
    };
    assert_eq!([first.speaker(), second.speaker()], [Some("john"); 2]);
    assert_eq!(found.voices(), 1);
    assert!(first.seconds().start < 0.5 && (first.seconds().end - end).abs() < 0.5);
    assert!((second.seconds().start - end - 70.0).abs() < 0.5);
}

#[test]
fn paper_recipes_follow_the_enrolled_and_name_everybody() {
    // The second works at 8 kHz.
    for recipe in ["clean-subband", "gmm"] {
        let gallery = enrolled(Gallery::from_recipe(&Recipe::preset(recipe).unwrap()).unwrap());
        let found = timeline(&gallery, sample_conversation());
        assert!(found.turns().iter().all(|turn| turn.speaker().is_some()));
        let right = seconds(&found, &TURNS, |truth, label| truth == label);
        let enrolled = length(TURNS.iter().filter(|turn| turn.1.is_some()));
        assert!(right > 0.9 * enrolled, "{recipe}: {found:?}");
    }
}

#[test]
fn audio_without_speech_has_no_turns() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let noise = augment::white_noise(5 * SECOND, rng).unwrap();
    for samples in [
        vec![],
        vec![0.5],
        vec![0.0; 399],
        vec![0.0; 60 * SECOND],
        noise,
    ] {
        assert_eq!(timeline(&pretrained_pair(), samples).turns(), []);
    }
}

#[test]
fn it_can_be_cancelled() {
    let audio = Audio::new(vec![0.0; 61 * SECOND], RATE).unwrap();
    let cancel = Progress::new(&|_| ControlFlow::Break(()));
    let result = pretrained_pair().timeline_with(&audio, IdentifyOptions::default(), cancel);
    assert!(matches!(result, Err(Error::Cancelled)));
}

/// Twelve turns of 2 to 6 enrolled speakers and a stranger. Odd seeds have pauses between them.
fn conversation<'a>(
    [speakers, strangers]: [&'a Corpus; 2],
    turn_seconds: Range<f32>,
    seed: u64,
    rng: &mut impl Rng,
) -> (Vec<f32>, Vec<Truth<'a>>) {
    let mut voices = Vec::new();
    for (corpus, count) in [(speakers, 2 + seed as usize % 5), (strangers, 1)] {
        let mut all: Vec<_> = corpus.speakers().collect();
        all.shuffle(rng);
        for &(name, clips) in &all[..count] {
            let samples = clips.iter().flat_map(read);
            let samples = Vec::from_iter(samples).into_iter().cycle();
            voices.push(((count > 1).then_some(name), samples));
        }
    }
    let (mut samples, mut truth, mut voice) = (Vec::new(), Vec::new(), 0);
    let now = |samples: &[f32]| samples.len() as f64 / f64::from(RATE);
    for _ in 0..12 {
        voice = (voice + rng.random_range(1..voices.len())) % voices.len();
        let (name, speech) = &mut voices[voice];
        let start = now(&samples);
        samples
            .extend(speech.take((rng.random_range(turn_seconds.clone()) * RATE as f32) as usize));
        truth.push((start..now(&samples), *name));
        let pause = (seed % 2) as usize * rng.random_range(SECOND / 5..3 * SECOND / 2);
        samples.resize(samples.len() + pause, 0.0);
    }
    (samples, truth)
}

/// Without the usual collar of 0.25 s, since a change of speaker is seldom placed exactly.
fn strangers_turns<'a>(truth: &[Truth<'a>]) -> Vec<Truth<'a>> {
    let own = truth.iter().filter(|turn| turn.1.is_none());
    own.map(|(time, _)| (time.start + 0.25..time.end - 0.25, None))
        .collect()
}

fn only_those_in(truth: &[Truth<'_>], everybody: &Gallery) -> Gallery {
    let mut gallery = everybody.clone();
    for speaker in everybody.speakers() {
        if truth.iter().all(|turn| turn.1 != Some(speaker.name())) {
            gallery.remove(speaker.name()).unwrap();
        }
    }
    gallery
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn real_conversations_get_the_right_labels() {
    const CROWD: &str = "10 dB, with all 50 in the gallery";
    let root = real_corpus();
    let [same, cross, strangers] =
        ["test-same", "test-cross", "strangers"].map(|name| Corpus::open(root.join(name)).unwrap());
    let noises = sonoid::audio::audio_files(root.join("noise")).unwrap();
    let noises: Vec<_> = noises
        .iter()
        .map(|file| read(&Audio::open(file).unwrap()))
        .collect();
    let mut everybody = Gallery::pretrained().unwrap();
    let enrolment = Corpus::open(root.join("enroll")).unwrap();
    everybody.enroll_all(&enrolment, Progress::SILENT).unwrap();

    // The least share of the turns' whole time, breaths included, that must be labelled rightly.
    for (case, corpus, turn_seconds, snr_db, has_room, least) in [
        ("clean", &same, 3.0..12.0, None, false, 0.94),
        ("10 dB", &same, 3.0..12.0, Some(10.0), false, 0.82),
        (CROWD, &same, 3.0..12.0, Some(10.0), false, 0.85),
        ("test-cross", &cross, 3.0..12.0, None, false, 0.78),
        ("turns of 1 to 3 s", &same, 1.0..3.0, None, false, 0.87),
        (
            "test-cross, short turns and a room",
            &cross,
            1.0..3.0,
            None,
            true,
            0.5,
        ),
    ] {
        let [mut right, mut wrong, mut all, mut named, mut strange] = [0.0; 5];
        let (mut voices, mut people) = (0, 0);
        for seed in 100..110 {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            let (mut samples, truth) =
                conversation([corpus, &strangers], turn_seconds.clone(), seed, rng);
            if has_room {
                samples = augment::room(&samples, RATE, 0.5, 3.0, rng).unwrap();
            }
            if let Some(snr_db) = snr_db {
                let noise = &noises[seed as usize / 2 % noises.len()];
                let noise = augment::excerpt(noise, samples.len(), rng).unwrap();
                samples = augment::mix(&samples, &noise, snr_db).unwrap();
            }
            let gallery = match case {
                CROWD => everybody.clone(),
                _ => only_those_in(&truth, &everybody),
            };
            let found = timeline(&gallery, samples);
            right += seconds(&found, &truth, |truth, label| truth == label);
            wrong += seconds(&found, &truth, |truth, label| {
                label.is_some() && truth != label
            });
            let strangers = strangers_turns(&truth);
            named += seconds(&found, &strangers, |_, label| label.is_some());
            voices += found.voices();
            people += BTreeSet::from_iter(truth.iter().map(|turn| turn.1)).len();
            all += length(&truth);
            strange += length(&strangers);
        }
        let [right, wrong, named] = [right / all, wrong / all, named / strange].map(|x| 100.0 * x);
        println!(
            "{case}: {right:.1}% right, {wrong:.1}% a wrong name; strangers {named:.1}% named; \
             {voices} voices for {people} people"
        );
        assert!(right >= 100.0 * least, "{case}");
        assert!(named <= 5.0 && wrong <= 3.0, "{case}");
    }
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn a_stranger_who_sounds_like_the_others_gets_no_name() {
    let mut shares = Vec::new();
    for set in [
        "children",
        "languages",
        "one-microphone",
        "studio",
        "telephone",
    ] {
        let root = real_field().join("people").join(set);
        let [enrolment, test] = ["enroll", "test"].map(|it| Corpus::open(root.join(it)).unwrap());
        let mut everybody = Gallery::pretrained().unwrap();
        everybody.enroll_all(&enrolment, Progress::SILENT).unwrap();
        let mut names = Vec::from_iter(test.speakers().map(|(name, _)| name));
        let [mut right, mut enrolled, mut named, mut strange] = [0.0; 4];
        for seed in 0..16 {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            names.shuffle(rng);
            let clips = |is_present: bool| -> Corpus {
                let own = test
                    .recordings()
                    .filter(|it| names[..6].contains(&it.0) == is_present);
                own.map(|(name, clip)| (name, clip.clone())).collect()
            };
            let (present, others) = (clips(true), clips(false));
            let (samples, truth) = conversation([&present, &others], 2.0..6.0, seed, rng);
            let found = timeline(&only_those_in(&truth, &everybody), samples);
            right += seconds(&found, &truth, |truth, label| {
                truth.is_some() && truth == label
            });
            enrolled += length(truth.iter().filter(|turn| turn.1.is_some()));
            let strangers = strangers_turns(&truth);
            named += seconds(&found, &strangers, |_, label| label.is_some());
            strange += length(&strangers);
        }
        let [right, named] = [right / enrolled, named / strange].map(|x| 100.0 * x);
        println!("{set}: {right:.1}% of the enrolled named rightly, {named:.1}% of strangers");
        shares.push((right, named));
    }
    let (right, named): (Vec<f64>, Vec<f64>) = shares.into_iter().unzip();
    assert!(right.iter().sum::<f64>() / 5.0 >= 65.0);
    assert!(named.iter().sum::<f64>() / 5.0 <= 2.0 && named.iter().all(|&it| it <= 6.0));
}
