//! Voiceprints that travel between galleries.

use std::fs;

use sonoid::{ArchiveKind, Error, Gallery, GalleryFault, Loss, Voiceprint};

use crate::{
    common::*,
    files::{edited, position},
    stored::{RECOGNIZERS, stored, stored_file},
};

/// The same shapes and speakers, with one value of the background model changed.
fn of_another_model() -> Gallery {
    let bytes = stored("robust").to_bytes().unwrap();
    Gallery::from_bytes(&edited(bytes, "recognizer/0.means", |means| means[0] ^= 1)).unwrap()
}

fn fault(bytes: &[u8]) -> GalleryFault {
    let voiceprint = Voiceprint::from_bytes(bytes);
    match voiceprint.and_then(|it| stored("robust").insert("ada", it)) {
        Err(Error::InvalidVoiceprint { fault, .. }) => fault,
        other => panic!("{other:?}"),
    }
}

#[test]
fn voiceprints_through_bytes_make_the_same_gallery() {
    for recognizer in RECOGNIZERS {
        let (gallery, mut copy) = (stored(recognizer), stored(recognizer).empty());
        for speaker in gallery.speakers() {
            let bytes = gallery.voiceprint(speaker.name()).unwrap().to_bytes();
            let voiceprint = Voiceprint::from_bytes(&bytes).unwrap();
            assert_eq!(voiceprint.model(), gallery.fingerprint().unwrap());
            assert_eq!(copy.insert(speaker.name(), voiceprint).unwrap(), speaker);
        }
        assert!(copy.to_bytes().unwrap() == gallery.to_bytes().unwrap());
    }
}

/// Users' databases hold such bytes, so the stored models' fingerprints must never move.
#[test]
fn a_stored_voiceprint_still_fits_its_stored_gallery() {
    for recognizer in RECOGNIZERS {
        let bytes = fs::read(stored_file(&format!("{recognizer}.voiceprint"))).unwrap();
        let saved_again = stored(recognizer).to_bytes().unwrap();
        let mut gallery = Gallery::from_bytes(&saved_again).unwrap();
        let voiceprint = Voiceprint::from_bytes(&bytes).unwrap();
        assert_eq!(
            voiceprint.model(),
            stored(recognizer).fingerprint().unwrap()
        );
        gallery.insert("john again", voiceprint).unwrap();
        let result = identify(&gallery, &samples("test/john"));
        assert_eq!(score(&result, "john again"), score(&result, "john"));
    }
}

#[cfg(feature = "pretrained")]
#[test]
fn a_fingerprint_ignores_the_speakers_and_the_calibration() {
    let gallery = pretrained_pair();
    let uncalibrated = Gallery::new(Gallery::pretrained().unwrap().recognizer().clone());
    assert!(gallery.is_open_set() && !uncalibrated.is_open_set());
    assert_eq!(
        uncalibrated.fingerprint().unwrap(),
        gallery.fingerprint().unwrap()
    );
}

#[test]
fn another_model_of_the_same_shape_is_refused() {
    let (mut gallery, other) = (stored("robust").empty(), of_another_model());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("export");
    other.export(&["john"], &path).unwrap();
    let models = [&other, &gallery].map(|gallery| gallery.fingerprint().unwrap());
    for error in [
        gallery
            .insert("john", other.voiceprint("john").unwrap())
            .unwrap_err(),
        gallery.merge(&other).unwrap_err(),
        gallery.import(&path).unwrap_err(),
        other
            .listen(RATE)
            .unwrap()
            .set_gallery(&gallery)
            .unwrap_err(),
    ] {
        assert!(error.to_string().contains("another model"), "{error}");
        assert!(
            matches!(error, Error::OtherModel { found, expected } if [found, expected] == models)
        );
    }
    assert_eq!(gallery.speakers().len(), 0);
}

#[test]
fn merging_adds_everybody_or_nobody_and_replaces_no_voiceprint() {
    let (mut gallery, mut other) = (stored("robust"), stored("robust"));
    other.rename("john", "jack").unwrap();
    let mut clashing = other.clone();
    clashing
        .enroll("linda", &audio(&samples("test/linda")))
        .unwrap();
    let before = gallery.to_bytes().unwrap();
    let refusal = gallery.merge(&clashing);
    assert!(matches!(refusal, Err(Error::AlreadyEnrolled(name)) if name == "linda"));
    let refusal = gallery.insert("\n", other.voiceprint("jack").unwrap());
    assert!(matches!(refusal, Err(Error::InvalidName { .. })));
    gallery.set_speaker_limit(2);
    assert!(matches!(
        gallery.merge(&other),
        Err(Error::TooManySpeakers { .. })
    ));
    assert!(gallery.to_bytes().unwrap() == before);

    gallery.set_speaker_limit(3);
    gallery.merge(&other).expect("linda is the same in both");
    assert_eq!(
        gallery.voiceprint("jack").unwrap(),
        gallery.voiceprint("john").unwrap()
    );
}

#[test]
fn damaged_cut_off_foreign_and_newer_bytes_are_told_apart() {
    let gallery = stored("robust");
    let bytes = gallery.voiceprint("john").unwrap().to_bytes();
    let mut flipped = bytes.clone();
    flipped[bytes.len() - 9] ^= 4;
    let negative = edited(bytes.clone(), "0/counts", |counts| {
        counts[..4].copy_from_slice(&(-1_f32).to_le_bytes());
    });
    for damaged in [flipped, negative] {
        assert!(matches!(fault(&damaged), GalleryFault::Damaged(_)));
    }
    assert_eq!(fault(&bytes[..500]), GalleryFault::CutOff { length: 500 });
    assert_eq!(fault(b""), GalleryFault::Foreign);
    let (mut newer, key) = (bytes.clone(), r#"\"version\":"#);
    newer[position(&bytes, key) + key.len()] = b'9';
    assert_eq!(fault(&newer), GalleryFault::Newer { version: 9 });

    let whole = gallery.to_bytes().unwrap();
    assert_eq!(fault(&whole), GalleryFault::OtherKind(ArchiveKind::Gallery));
    let message = Gallery::from_bytes(&bytes).unwrap_err().to_string();
    assert_eq!(message, "this is a Sonoid voiceprint, and no gallery");
}

#[test]
fn an_export_is_imported_and_replaces_only_itself() {
    let (gallery, folder) = (stored("gmm-ubm"), tempfile::tempdir().unwrap());
    let [export, whole] = ["export", "whole"].map(|name| folder.path().join(name));
    gallery.save(&whole).unwrap();
    gallery.export(&["john"], &export).unwrap();
    gallery
        .export(&["linda", "john", "linda"], &export)
        .unwrap();
    let loss = |result| match result {
        Err(Error::WouldOverwrite { reason, .. }) => reason,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        loss(gallery.export(&["john"], &export)),
        Loss::Speaker("linda".into())
    );
    assert!(matches!(
        loss(gallery.export(&["john"], &whole)),
        Loss::Other { .. }
    ));
    assert!(matches!(loss(gallery.save(&export)), Loss::Other { .. }));
    for file in [export, whole] {
        let mut copy = gallery.empty();
        assert!(
            copy.import(file)
                .unwrap()
                .into_iter()
                .eq(gallery.speakers())
        );
        assert!(copy.to_bytes().unwrap() == gallery.to_bytes().unwrap());
    }
}
