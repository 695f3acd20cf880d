//! A large gallery's first pass, against its full search.

use sonoid::{Gallery, IdentifyOptions, Progress, dsp::augment};

use crate::common::*;

#[test]
fn a_shortlist_gives_the_answers_of_the_full_search() {
    let mut others = Gallery::pretrained().unwrap();
    others
        .enroll_all(&crowd(0.0..1.5), Progress::SILENT)
        .unwrap();
    let mut gallery = pretrained_pair();
    let call = |name| audio(&augment::telephone(&samples(name), RATE).unwrap());
    gallery.rename("linda", "wide linda").unwrap();
    gallery.enroll("linda", &call("enroll/linda/1")).unwrap();
    // Merging shares the voiceprints, so 4,200 take no memory.
    for copy in 0..350 {
        let mut copies = others.clone();
        for speaker in others.speakers() {
            let name = speaker.name();
            copies.rename(name, &format!("{name} {copy}")).unwrap();
        }
        gallery.merge(&copies).unwrap();
    }

    let clean = |name| audio(&samples(name));
    let clips = ["test/john", "test/linda", "test/stranger"].map(|it| [clean(it), call(it)]);
    let (few, mut named, mut estimated) = (IdentifyOptions::default().top(3), 0, 0);
    for clip in clips.iter().flatten().chain([&audio(&[0.0; SECOND])]) {
        let full = gallery.identify(clip).unwrap().top(3);
        let short = gallery.identify_with(clip, &few).unwrap();
        assert_eq!(short.decision(), full.decision());
        assert_eq!(short.ranking().len(), full.ranking().len());
        if full.decision().speaker().is_some() {
            let error = short.threshold().unwrap() - full.threshold().unwrap();
            assert!(error.abs() < 1.0, "{error}");
            named += 1;
            estimated += usize::from(error != 0.0);
        }
    }
    assert!(named > 0 && estimated > 0, "{named}, {estimated}");

    gallery.rename("john", "jon").unwrap();
    let renamed = gallery.identify_with(&clips[0][0], &few).unwrap();
    assert_eq!(renamed.ranking()[0].speaker(), "jon");
}
