//! What an enrolment scores against itself.

use std::slice;

use sonoid::{Audio, Gallery, Recognizer};

use crate::common::*;

fn self_score(recordings: &[Audio]) -> Option<f32> {
    let gallery = Gallery::pretrained().unwrap();
    let model = gallery.recognizer();
    model.self_score(&model.enroll(None, recordings).unwrap())
}

fn johns_clips(seconds: f32) -> Vec<Audio> {
    let speech = [samples("enroll/john/1"), samples("enroll/john/2")].concat();
    let clips = speech.chunks_exact((seconds * RATE as f32) as usize);
    clips.map(audio).collect()
}

#[test]
fn it_is_what_each_clip_scores_against_an_enrolment_of_the_others() {
    let gallery = Gallery::pretrained().unwrap();
    let (model, clips) = (gallery.recognizer(), &johns_clips(2.8)[..4]);
    let left_out = |index: usize| {
        let others = [&clips[..index], &clips[index + 1..]].concat();
        let rest = model.enroll(None, &others).unwrap();
        comparisons(model, &[&rest], &read(&clips[index]))[0].score
    };
    let expected = (0..clips.len()).map(left_out).sum::<f32>() / clips.len() as f32;
    approx::assert_relative_eq!(self_score(clips).unwrap(), expected, max_relative = 0.03);
}

#[test]
fn clips_as_short_as_words_give_about_the_same_and_name_their_speaker() {
    let (words, sentences) = (johns_clips(0.6), johns_clips(2.8));
    let expected = self_score(&sentences).unwrap();
    approx::assert_relative_eq!(self_score(&words).unwrap(), expected, max_relative = 0.35);

    let mut gallery = Gallery::pretrained().unwrap();
    let folder = words.into_iter().map(|word| ("john", word)).collect();
    gallery
        .enroll_all(&folder, sonoid::Progress::SILENT)
        .unwrap();
    let named = |clip| {
        identify(&gallery, &samples(clip))
            .decision()
            .speaker()
            .is_some()
    };
    assert!(named("test/john") && !named("test/stranger") && !named("test/linda"));
}

#[test]
fn one_piece_has_none_until_more_audio_is_added() {
    let gallery = Gallery::pretrained().unwrap();
    let (model, clips) = (gallery.recognizer(), johns_clips(2.8));
    let first = model.enroll(None, slice::from_ref(&clips[0])).unwrap();
    assert_eq!(model.self_score(&first), None);
    let add = |so_far, clip| model.enroll(Some(&so_far), slice::from_ref(clip)).unwrap();
    let grown = model
        .self_score(&clips[1..].iter().fold(first, add))
        .unwrap();
    approx::assert_relative_eq!(grown, self_score(&clips).unwrap(), max_relative = 0.2);
}

#[test]
fn the_same_audio_enrolled_twice_does_not_inflate_it() {
    let gallery = Gallery::pretrained().unwrap();
    let (model, clips) = (gallery.recognizer(), johns_clips(2.8));
    let once = model.enroll(None, &clips).unwrap();
    let expected = model.self_score(&once).unwrap();
    let again = model.self_score(&model.enroll(Some(&once), &clips).unwrap());
    let together = self_score(&[&clips[..], &clips].concat());
    for found in [again, together] {
        approx::assert_relative_eq!(found.unwrap(), expected, max_relative = 0.15);
    }
}
