//! The figures of `docs/diarization.md`, on real speech with nobody enrolled.

#![allow(clippy::print_stdout, reason = "the figures are worth reading")]

use std::{fs, ops::Range, path::PathBuf};

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid::{
    Audio, Corpus, Gallery, Reference, Timeline, Warning,
    audio::audio_files,
    dsp::augment,
    scoring::metrics::{DerOptions, DiarizationError},
};

use crate::common::{RATE, SECOND, audio, read, real_corpus, real_field};

fn diarized(audio: &Audio) -> Timeline {
    static EMPTY: std::sync::LazyLock<Gallery> =
        std::sync::LazyLock::new(|| Gallery::pretrained().unwrap());
    EMPTY.timeline(audio).unwrap()
}

fn sounds(folder: PathBuf) -> Vec<Vec<f32>> {
    let files = audio_files(folder).unwrap().into_iter();
    files.map(|it| read(&Audio::open(it).unwrap())).collect()
}

/// Each audiobook reader's clips, joined.
fn readers(part: &str) -> Vec<Vec<f32>> {
    let corpus = Corpus::open(real_corpus().join(part)).unwrap();
    let joined = |(_, clips): (&str, &[Audio])| clips.iter().flat_map(read).collect();
    corpus.speakers().map(joined).collect()
}

fn has_several(warnings: &[Warning]) -> bool {
    let is_several = |it: &Warning| matches!(it, Warning::SeveralVoices { .. });
    warnings.iter().any(is_several)
}

#[test]
#[ignore = "needs SONOID_FIELD"]
fn real_meetings_are_diarised() {
    let mut options = DerOptions::default();
    options.skips_overlap = true;
    let error = |file: PathBuf| {
        let rttm = fs::read_to_string(file.with_extension("rttm")).unwrap();
        let timeline = diarized(&Audio::open(file).unwrap());
        let reference = Reference::from_rttm(&rttm, "").unwrap();
        reference.score(&timeline, options).unwrap()
    };
    let files = audio_files(real_field().join("meetings")).unwrap();
    let total: DiarizationError = files.into_iter().map(error).sum();
    println!("meetings: DER {:.3}, {total:.1?}", total.rate());
    assert!(total.speech > 190.0 && total.rate() < 0.22);
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn joined_readers_are_told_apart_and_counted() {
    let (mut readers, noises) = (readers("enroll"), sounds(real_corpus().join("noise")));
    let cases: [(Range<f64>, _, _, _); 3] = [
        (2.0..8.0, None, 0.04, 13),
        (1.0..2.0, None, 0.12, 11),
        (2.0..8.0, Some(10.0), 0.05, 13),
    ];
    for (turn_seconds, snr_db, most_confused, least_counted) in cases {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let (mut errors, mut counted) = (Vec::new(), 0);
        for (index, size) in [1, 2, 2, 3, 3, 4, 5, 6].repeat(2).into_iter().enumerate() {
            readers.shuffle(rng);
            let mut turns = Vec::new();
            for (who, speech) in readers[..size].iter().enumerate() {
                let mut rest = &speech[..];
                while rest.len() > SECOND {
                    let length = rng.random_range(turn_seconds.clone()) * f64::from(RATE);
                    let turn = rest.split_off(..rest.len().min(length as usize));
                    turns.push((who, turn.unwrap()));
                }
            }
            turns.shuffle(rng);
            let (mut samples, mut truth) = (Vec::new(), Vec::new());
            for (who, turn) in turns {
                let seconds = |samples: usize| samples as f64 / f64::from(RATE);
                let start = samples.len();
                samples.extend(turn);
                truth.push((seconds(start)..seconds(samples.len()), who));
            }
            if let Some(snr_db) = snr_db {
                let noise = augment::excerpt(&noises[index % noises.len()], samples.len(), rng);
                samples = augment::mix(&samples, &noise.unwrap(), snr_db).unwrap();
            }
            let timeline = diarized(&audio(&samples));
            let found = timeline.turns().iter().map(|it| (it.seconds(), it.voice()));
            errors.push(DiarizationError::new(truth, found, DerOptions::default()).unwrap());
            counted += usize::from(timeline.voices() == size);
        }
        let total: DiarizationError = errors.into_iter().sum();
        let [confused, missed] = [total.confused, total.missed].map(|it| it / total.speech);
        println!(
            "{turn_seconds:?} s, {snr_db:?} dB: {confused:.3} confused, {missed:.3} missed, \
             {counted} of 16 counted"
        );
        assert!(confused <= most_confused && counted >= least_counted);
    }
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn a_reader_is_one_voice_and_music_is_none() {
    let readers = readers("enroll");
    let is_one = |speech: &&Vec<f32>| diarized(&audio(speech)).voices() == 1;
    let ones = readers.iter().filter(is_one).count();
    println!("one voice: {ones} of {} readers", readers.len());
    assert!(100 * ones >= 90 * readers.len());
    for tune in sounds(real_field().join("music")) {
        assert_eq!(diarized(&audio(&tune)).turns(), []);
    }
}

#[test]
#[ignore = "needs SONOID_CORPUS and SONOID_FIELD"]
fn music_and_rooms_do_not_divide_a_reader() {
    let (enrolment, later) = (readers("enroll"), readers("test-same"));
    let (tunes, noises) = (
        sounds(real_field().join("music")),
        sounds(real_corpus().join("noise")),
    );
    let mut gallery = Gallery::pretrained().unwrap();
    gallery.enroll("a", &audio(&enrolment[0])).unwrap();
    let mut results = Vec::new();
    for (case, backgrounds, snr_db) in [("music", tunes, 10.0), ("room", noises, 15.0)] {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let (mut ones, mut doubted) = (0, 0);
        for (mut speech, background) in later.iter().cloned().zip(backgrounds.iter().cycle()) {
            if case == "room" {
                speech = augment::room(&speech, RATE, 0.5, 3.0, rng).unwrap();
            }
            let background = augment::excerpt(background, speech.len(), rng).unwrap();
            let mixed = audio(&augment::mix(&speech, &background, snr_db).unwrap());
            ones += usize::from(diarized(&mixed).voices() == 1);
            doubted += usize::from(has_several(gallery.identify(&mixed).unwrap().warnings()));
        }
        println!(
            "{case}, of {}: {ones} one voice, {doubted} warned of",
            later.len()
        );
        results.push((ones, doubted));
    }
    assert!(
        results
            .iter()
            .all(|&(ones, doubted)| ones >= 42 && doubted <= 4)
    );
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn half_a_recording_does_not_carry_a_claim() {
    let (enrolment, later) = (readers("enroll"), readers("test-same"));
    let [mut alone, mut doubted, mut mixed, mut noticed] = [0; 4];
    let start = |speech: &[f32]| speech[..speech.len().min(12 * SECOND)].to_vec();
    for (index, own) in later.iter().enumerate() {
        let mut gallery = Gallery::pretrained().unwrap();
        gallery.enroll("a", &audio(&enrolment[index])).unwrap();
        let result = gallery.verify("a", &audio(own)).unwrap();
        alone += usize::from(result.is_accepted());
        doubted += usize::from(has_several(result.warnings()));

        let both = [start(&later[(index + 1) % later.len()]), start(own)].concat();
        let result = gallery.verify("a", &audio(&both)).unwrap();
        mixed += usize::from(result.is_accepted());
        noticed += usize::from(has_several(result.warnings()));
    }
    println!(
        "of {}: alone {alone} accepted and {doubted} warned of; \
         after a stranger {mixed} accepted and {noticed} warned of",
        later.len()
    );
    assert!(later.len() == 50 && alone >= 44 && doubted <= 5 && mixed <= 2 && noticed >= 45);
}
