//! More than one voice in a recording that should be of one person.

use sonoid::Warning;

use crate::common::*;

fn speech_of(name: &str) -> Vec<f32> {
    Vec::from_iter((1..=3).flat_map(|clip| samples(&format!("enroll/{name}/{clip}"))))
}

fn voices(warnings: &[Warning]) -> usize {
    match warnings {
        [] => 1,
        [Warning::SeveralVoices { voices, .. }] => *voices,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_claim_needs_most_of_the_speech() {
    let (gallery, john, linda) = (pretrained_pair(), speech_of("john"), speech_of("linda"));
    // The last is longer than what is kept of a recording, and ends with the other voice.
    for (parts, count, is_accepted) in [
        ([&john[..], &[]], 1, true),
        ([&john[..], &linda[..4 * SECOND]], 2, true),
        ([&linda[..12 * SECOND], &john[..12 * SECOND]], 2, false),
        ([&john.repeat(6)[..], &linda.repeat(5)], 2, false),
    ] {
        let result = gallery.verify("john", &audio(&parts.concat())).unwrap();
        assert_eq!(
            (voices(result.warnings()), result.is_accepted()),
            (count, is_accepted)
        );
    }
}

#[test]
fn any_recognizer_tells_of_two_voices() {
    let both = [speech_of("john"), speech_of("linda")].concat();
    for recognizer in crate::stored::RECOGNIZERS {
        let gallery = crate::stored::stored(recognizer);
        assert_eq!(
            voices(identify(&gallery, &both).warnings()),
            2,
            "{recognizer}"
        );
        assert_eq!(
            voices(identify(&gallery, &speech_of("linda")).warnings()),
            1
        );
    }
}

#[test]
fn enrolment_tells_of_two_voices() {
    let (john, linda) = (speech_of("john"), speech_of("linda"));
    for (parts, count) in [([&john[..], &[]], 1), ([&john[..], &linda], 2)] {
        let mut gallery = sonoid::Gallery::pretrained().unwrap();
        let speaker = gallery.enroll("john", &audio(&parts.concat())).unwrap();
        assert_eq!(voices(speaker.warnings()), count);
    }
}
