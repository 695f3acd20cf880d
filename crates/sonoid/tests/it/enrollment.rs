//! What an enrolment tells of the audio that it is given.

use std::io::Cursor;

use sonoid::{Audio, Corpus, Error, Gallery, Progress, Speaker, Voiceprint, Warning};

use crate::{
    common::*,
    stored::{RECOGNIZERS, stored},
};

fn file(name: &str) -> Audio {
    Audio::open(sample(&format!("{name}.flac"))).unwrap()
}

fn enroll(gallery: &mut Gallery, name: &str, recordings: &[Audio]) -> Speaker {
    let corpus = Corpus::from_iter(recordings.iter().map(|audio| (name, audio.clone())));
    let mut speakers = gallery.enroll_all(&corpus, Progress::SILENT).unwrap();
    speakers.remove(0)
}

fn messages(speaker: &Speaker) -> Vec<String> {
    speaker.warnings().iter().map(Warning::to_string).collect()
}

#[test]
fn right_labels_draw_no_warning() {
    let mut gallery = Gallery::pretrained().unwrap();
    let mut speakers = gallery.enroll_all(&corpus(), Progress::SILENT).unwrap();
    speakers.push(gallery.enroll("john", &file("test/john")).unwrap());
    speakers.push(gallery.enroll("cori", &file("test/stranger")).unwrap());
    assert!(speakers.iter().all(|it| it.warnings().is_empty()));
}

#[test]
fn one_person_under_two_names_is_told_in_one_call_or_two() {
    let expected = [r#"the audio enrolled as "jon" sounds like "john""#];
    let jon = pretrained_pair().enroll("jon", &file("test/john")).unwrap();
    assert_eq!(messages(&jon), expected);

    let (mut gallery, mut all) = (Gallery::pretrained().unwrap(), corpus());
    all.extend([("jon", file("test/john"))]);
    let speakers = gallery.enroll_all(&all, Progress::SILENT).unwrap();
    let told = Vec::from_iter(speakers.iter().flat_map(messages));
    assert_eq!(told, expected);
}

#[test]
fn a_namesake_is_found_in_a_gallery_too_large_to_score_in_full() {
    let mut gallery = pretrained_pair();
    let other = gallery.voiceprint("linda").unwrap();
    for index in 0..200 {
        gallery.insert(&format!("{index}"), other.clone()).unwrap();
    }
    let mut gallery = Gallery::from_bytes(&gallery.to_bytes().unwrap()).unwrap();
    let jon = gallery.enroll("jon", &file("enroll/john/1")).unwrap();
    assert!(matches!(jon.warnings(), [Warning::LikeAnother { other, .. }] if other == "john"));
}

#[test]
fn another_persons_audio_is_told_when_it_is_added() {
    let john = pretrained_pair().enroll("john", &file("enroll/linda/1"));
    assert_eq!(
        messages(&john.unwrap()),
        [
            r#"the audio added to "john" does not sound like what they had"#,
            r#"the audio enrolled as "john" sounds like "linda""#,
        ]
    );
}

#[test]
fn another_persons_file_is_named_wherever_it_lies() {
    let johns = ["enroll/john/1", "enroll/john/2", "enroll/john/3"].map(file);
    for place in 0..=johns.len() {
        let mut folder = johns.to_vec();
        // A reader can be read only once.
        let bytes = std::fs::read(sample("enroll/linda/1.flac")).unwrap();
        folder.insert(place, Audio::from_reader(Cursor::new(bytes), "upload"));
        let john = enroll(&mut Gallery::pretrained().unwrap(), "john", &folder);
        let expected =
            r#"upload: enrolled as "john", but does not sound like their other recordings"#;
        assert_eq!(messages(&john), [expected]);
    }
}

#[test]
fn the_same_audio_counts_once_in_a_call_and_across_saves() {
    let (clip, copy) = (file("enroll/john/1"), audio(&samples("enroll/john/1")));
    for recognizer in RECOGNIZERS {
        let (mut once, mut often) = (stored(recognizer).empty(), stored(recognizer).empty());
        let seconds = once.enroll("john", &clip).unwrap().speech_seconds();
        let four = [clip.clone(), copy.clone(), clip.clone(), copy.clone()];
        let john = enroll(&mut often, "john", &four);
        assert_eq!((john.speech_seconds(), john.warnings().len()), (seconds, 3));
        let bytes = once.to_bytes().unwrap();
        assert!(often.to_bytes().unwrap() == bytes, "{recognizer}");

        let (loaded, mut moved) = (Gallery::from_bytes(&bytes).unwrap(), once.empty());
        let voiceprint = once.voiceprint("john").unwrap().to_bytes();
        let voiceprint = Voiceprint::from_bytes(&voiceprint).unwrap();
        moved.insert("john", voiceprint).unwrap();
        for mut gallery in [loaded, moved] {
            let john = gallery.enroll("john", &copy).unwrap();
            assert!(matches!(john.warnings(), [Warning::Repeated { .. }]));
            assert!(gallery.to_bytes().unwrap() == bytes, "{recognizer}");
            let more = enroll(&mut gallery, "john", &[copy.clone(), file("enroll/john/2")]);
            assert!((1.5 * seconds..2.6 * seconds).contains(&more.speech_seconds()));
        }
    }
}

#[test]
fn files_without_speech_are_passed_over_and_all_named() {
    let silence = |name: &str, seconds: usize| {
        let header = format!(
            "NIST_1A\n   1024\nsample_rate -i 16000\nchannel_count -i 1\nsample_n_bytes -i 2\n\
             sample_byte_format -s2 01\nsample_count -i {}\nend_head\n",
            seconds * SECOND
        );
        let mut bytes = format!("{header:1024}").into_bytes();
        bytes.resize(1024 + 2 * seconds * SECOND, 0);
        Audio::from_reader(Cursor::new(bytes), name)
    };
    let (mut gallery, mut plain) = (
        Gallery::pretrained().unwrap(),
        Gallery::pretrained().unwrap(),
    );
    let folder = [silence("a", 5), file("test/john"), silence("b", 1)];
    assert_eq!(
        messages(&enroll(&mut gallery, "john", &folder)),
        ["a", "b"].map(|name| format!("{name}: passed over, as it holds no speech"))
    );
    plain.enroll("john", &file("test/john")).unwrap();

    let all = Corpus::from_iter([
        ("ada", silence("c", 3)),
        ("ada", silence("d", 3)),
        ("john", silence("e", 3)),
        ("linda", file("test/linda")),
    ]);
    let refusal = gallery.enroll_all(&all, Progress::SILENT);
    assert!(
        matches!(refusal, Err(Error::TooLittleSpeech { recording, .. }) if recording == "c, d, e")
    );
    assert!(gallery.to_bytes().unwrap() == plain.to_bytes().unwrap());
}
