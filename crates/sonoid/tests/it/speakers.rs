//! Managing who is in a gallery.

use sonoid::{Audio, Error, Gallery, Progress};

use crate::{common::*, stored::stored};

fn names(gallery: &Gallery) -> Vec<String> {
    gallery
        .speakers()
        .map(|speaker| speaker.name().into())
        .collect()
}

#[test]
fn a_voiceprint_follows_its_name() {
    let (mut gallery, clip) = (stored("robust"), samples("test/john"));
    let before = score(&identify(&gallery, &clip), "john");
    for name in [
        "Zoë \"Z\" <&> 张伟 🎤",
        "unknown",
        "__metadata__",
        "../a/b",
        "john",
    ] {
        let old = names(&gallery)
            .into_iter()
            .find(|name| name != "linda")
            .unwrap();
        gallery.rename(&old, name).unwrap();
        gallery = Gallery::from_bytes(&gallery.to_bytes().unwrap()).unwrap();
        assert_eq!(score(&identify(&gallery, &clip), name), before);
    }
    gallery.remove("john").unwrap();
    assert_eq!(identify(&gallery, &clip).ranking()[0].speaker(), "linda");
    gallery.remove("linda").unwrap();
    assert!(matches!(
        gallery.identify(&audio(&clip)),
        Err(Error::EmptyGallery)
    ));
}

#[test]
fn a_failed_call_changes_nothing() {
    let (mut gallery, clip) = (stored("robust"), audio(&samples("test/stranger")));
    let before = gallery.to_bytes().unwrap();
    for name in ["", " \u{a0}", "a\nb", "a\0", "\u{1b}[0m", &"x".repeat(1025)] {
        assert!(matches!(
            gallery.enroll(name, &clip),
            Err(Error::InvalidName { .. })
        ));
        assert!(matches!(
            gallery.rename("john", name),
            Err(Error::InvalidName { .. })
        ));
    }
    assert!(matches!(
        gallery.rename("john", "linda"),
        Err(Error::AlreadyEnrolled(_))
    ));
    assert!(matches!(
        gallery.rename("cori", "corinne"),
        Err(Error::NotEnrolled(_))
    ));
    assert!(matches!(gallery.remove("cori"), Err(Error::NotEnrolled(_))));

    let mut spoilt = samples("test/stranger");
    spoilt[30_000] = f32::NAN;
    let mut batch = corpus();
    batch.extend([("zed", audio(&spoilt))]);
    let message = gallery
        .enroll_all(&batch, Progress::SILENT)
        .unwrap_err()
        .to_string();
    assert!(message.contains("finite"), "{message}");

    let absurd_rate = Audio::new(vec![0.5; 100], 10).unwrap();
    let message = gallery
        .enroll("cori", &absurd_rate)
        .unwrap_err()
        .to_string();
    assert!(
        message.contains(absurd_rate.name()) && message.contains("10"),
        "{message}"
    );
    assert!(gallery.to_bytes().unwrap() == before);
}

#[test]
fn a_full_gallery_takes_more_audio_but_no_more_speakers() {
    let (mut gallery, clip) = (stored("robust"), audio(&samples("test/john")));
    gallery.set_speaker_limit(2);
    let refused = gallery.enroll("cori", &clip);
    assert!(matches!(
        refused,
        Err(Error::TooManySpeakers {
            speakers: 3,
            limit: 2
        })
    ));
    let before = gallery.speaker("john").unwrap().speech_seconds();
    assert!(gallery.enroll("john", &clip).unwrap().speech_seconds() > before + 2.0);
}

#[test]
fn a_gallery_can_be_shared_between_threads() {
    let gallery = stored("gmm-ubm");
    std::thread::scope(|scope| {
        let mut listener = gallery.listen(RATE).unwrap();
        scope.spawn(move || listener.push(&[0.0; 100]).unwrap());
        scope.spawn(|| assert_names_both(&gallery));
    });
}
