//! Two spellings of a name are one speaker, unless a stored gallery says otherwise.

use sonoid::{Corpus, Error, Gallery, Loss, Progress, evaluation::Protocol};

use crate::{
    common::*,
    files::{edited, position},
    stored::stored,
};

const TYPED: &str = "Jos\u{e9}";
/// As macOS gives it in a file's name.
const DECOMPOSED: &str = "Jose\u{301}";

fn names(gallery: &Gallery) -> Vec<String> {
    Vec::from_iter(gallery.speakers().map(|it| it.name().into()))
}

/// A file in which john has the decomposed name, as 0.1.0 would keep it, and linda has `other`.
fn saved_by_the_first_release(other: &str) -> Gallery {
    let mut gallery = stored("robust");
    gallery.rename("john", "Jose__").unwrap();
    gallery.rename("linda", other).unwrap();
    let mut bytes = gallery.to_bytes().unwrap();
    let place = position(&bytes, "Jose__");
    bytes[place..][..6].copy_from_slice(DECOMPOSED.as_bytes());
    Gallery::from_bytes(&edited(bytes, "0/vector", |_| ())).unwrap()
}

#[test]
fn every_spelling_means_one_speaker() {
    let clips = ["enroll/john/1", "enroll/john/2"].map(|clip| audio(&samples(clip)));
    let folders = Corpus::from_iter([DECOMPOSED, TYPED].into_iter().zip(clips));
    let mut fresh = stored("robust").empty();
    fresh.enroll_all(&folders, Progress::SILENT).unwrap();
    let mut old = saved_by_the_first_release("linda");
    old.remove("linda").unwrap();

    let clip = audio(&samples("test/john"));
    for (gallery, kept) in [(fresh, TYPED), (old, DECOMPOSED)] {
        for name in [TYPED, DECOMPOSED, " Jose\u{301}\u{a0}\r\n"] {
            let mut gallery = gallery.clone();
            assert!(gallery.verify(name, &clip).unwrap().score().is_some());
            assert!(gallery.identify(&clip).unwrap().among(&[name]).is_some());
            let tests = Corpus::from_iter([(name, clip.clone())]);
            let result = gallery.evaluate(&tests, &Protocol::default(), Progress::SILENT);
            assert_eq!(result.unwrap()[0].error.fraction, 0.0);

            let voiceprint = gallery.voiceprint(name).unwrap();
            gallery.insert(name, voiceprint.clone()).unwrap();
            gallery.insert("bo", voiceprint).unwrap();
            let taken = gallery.rename("bo", name);
            assert!(matches!(taken, Err(Error::AlreadyEnrolled(_))));
            assert_eq!(gallery.enroll(name, &clip).unwrap().name(), kept);
            assert_eq!(names(&gallery), [kept, "bo"]);
            gallery.remove(name).unwrap();
            assert_eq!(names(&gallery), ["bo"]);
        }
    }
}

#[test]
fn a_stored_gallery_with_both_spellings_keeps_both() {
    let (both, folder) = (
        saved_by_the_first_release(TYPED),
        tempfile::tempdir().unwrap(),
    );
    let (path, export) = (folder.path().join("g"), folder.path().join("e"));
    both.save(&path).unwrap();
    both.export(&[TYPED, DECOMPOSED], &export).unwrap();
    let mut imported = both.empty();
    imported.import(&export).unwrap();
    for gallery in [Gallery::load(&path).unwrap(), imported] {
        assert_eq!(names(&gallery), [DECOMPOSED, TYPED]);
        for (name, was) in [(DECOMPOSED, "john"), (TYPED, "linda")] {
            let original = stored("robust").voiceprint(was).unwrap();
            assert_eq!(gallery.voiceprint(name).unwrap(), original);
        }
    }

    let mut one = saved_by_the_first_release(TYPED);
    one.remove(TYPED).unwrap();
    assert_eq!(names(&one), [DECOMPOSED]);
    for refusal in [one.save(&path), one.export(&[TYPED], &export)] {
        let Err(Error::WouldOverwrite { reason, .. }) = refusal else {
            panic!("{refusal:?}");
        };
        assert!(matches!(reason, Loss::Speaker(_)));
    }
    one.rename(TYPED, TYPED).unwrap();
    assert_eq!(names(&one), [TYPED]);
}
