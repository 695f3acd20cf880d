//! Transcripts and RTTM files, against the synthetic conversation.

use std::sync::LazyLock;

use serde_json::{Value, json};
use sonoid::{Audio, Reference, Timeline, Transcript, scoring::metrics::DerOptions};

use crate::common::{pretrained_pair, sample};

/// Linda speaks until 4.2 s, then John under an awkward name until 9.3 s, and then a stranger.
static TIMELINE: LazyLock<Timeline> = LazyLock::new(|| {
    let mut gallery = pretrained_pair();
    gallery.rename("john", "<J> & co").unwrap();
    let audio = Audio::open(sample("conversation.ogg")).unwrap();
    gallery.timeline(&audio).unwrap()
});

fn attributed(text: &str) -> String {
    Transcript::parse(text).unwrap().with_speakers(&TIMELINE)
}

#[test]
fn srt_keeps_its_text_however_it_is_saved() {
    let srt = "1\n00:00:01,000 --> 00:00:05,000\n<i>Zoë</i> &\n李\n\n\
               2\n00:00:05,000 --> 00:00:09,000\nb\n\n\
               3\n00:00:10,000 --> 00:00:12,000\nc\n\n\
               4\n00:01:10,000 --> 00:01:12,000\nafter the end\n\n";
    let expected = srt
        .replace("<i>", "[linda] <i>")
        .replace("\nb", "\n[＜J＞ & co] b");
    let expected = expected.replace("\nc", "\n[unknown-3] c");
    let windows = format!("\u{feff}{}", srt.replace('\n', "\r\n"));
    for saved in [srt, srt.trim_end(), &windows, &srt.replace(",000", ".000")] {
        assert_eq!(attributed(saved), expected);
    }
}

#[test]
fn webvtt_changes_voice_at_a_timed_word() {
    let head = "WEBVTT\n\nNOTE kept\n\nid\n00:00:02.000 --> 00:00:07.000 align:start\n";
    let found = attributed(&format!(
        "{head}<v Old>a <00:03.000>b <00:05.000>c &amp; d</v>"
    ));
    let text = "<v linda>a <00:03.000>b </v><v &lt;J&gt; &amp; co><00:05.000>c &amp; d";
    assert_eq!(found, format!("{head}{text}\n\n"));
}

#[test]
fn json_gets_a_voice_for_each_segment_and_word() {
    let words = json!([
        { "word": " a", "start": 3.0, "end": 3.5 },
        { "word": " 42" },
        { "word": " \"b\"", "start": 5, "end": 5 },
    ]);
    let segments =
        json!([{ "start": 3, "end": 9, "text": "a 42 b", "tokens": [7], "words": words }]);
    let cpp = json!([{ "offsets": { "from": 10_000, "to": 12_000 }, "text": "c" }]);
    let chunks = json!([{ "timestamp": [15.0, null], "text": "d" }]);
    let file =
        json!({ "text": "all", "segments": segments, "transcription": cpp, "chunks": chunks });

    let mut expected = file.clone();
    for (place, speaker, voice) in [
        ("/segments/0", Some("<J> & co"), 2),
        ("/segments/0/words/0", Some("linda"), 1),
        ("/segments/0/words/1", Some("linda"), 1),
        ("/segments/0/words/2", Some("<J> & co"), 2),
        ("/transcription/0", None, 3),
        ("/chunks/0", Some("linda"), 1),
    ] {
        let object = expected.pointer_mut(place).unwrap();
        (object["speaker"], object["voice"]) = (speaker.into(), voice.into());
    }
    let found: Value = serde_json::from_str(&attributed(&file.to_string())).unwrap();
    assert_eq!(found, expected);
}

#[test]
fn what_would_lose_text_or_has_none_is_refused() {
    for (text, reason) in [
        ("", "no cues"),
        ("{\"text\": \"untimed\"}", "nothing in it"),
        ("{\"segments\": [", "line 1"),
        ("1\n00:00:01,000 --> 00:00:02,000\na\n\nb\n", "line 5"),
    ] {
        let message = Transcript::parse(text).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn an_rttm_file_scores_its_own_recording() {
    let line = |file, start, length| {
        format!("SPEAKER {file} 1 {start} {length} <NA> <NA> a <NA> <NA>\r\n")
    };
    let rttm = [
        ";; a comment\n",
        &line("talk", 1, 2),
        &line("talk", 5, 1),
        &line("other", 0, 99),
    ]
    .concat();
    let reference = Reference::from_rttm(&rttm, "talk").unwrap();
    let error = reference.score(&TIMELINE, DerOptions::default()).unwrap();
    assert_eq!((error.speech, error.missed), (3.0, 0.0));
    assert!((error.confused - 1.0).abs() < 1e-9);

    let old_mac = rttm.replace("\r\n", "\r");
    assert_eq!(Reference::from_rttm(&old_mac, "talk").unwrap(), reference);
    assert!(Reference::from_rttm(&rttm, "third").is_err());
    for bad in [
        line("talk", 1, -2),
        line("talk", 1, 2).replace(" a ", " a b "),
    ] {
        assert!(Reference::from_rttm(&bad, "talk").is_err());
    }
}
