//! The command on real speech.

use std::{env, path::PathBuf};

use assert_cmd::Command;

use crate::support::{Desk, json};

/// Forms that change the samples; the others must give the reference's score.
const LOSSY: [&str; 13] = [
    "u8",
    "law",
    "adpcm",
    "rate-",
    "mp3-",
    "extension-mp3",
    "ogg",
    "webm",
    "aac",
    "gain",
    "clipped",
    "dc-offset",
    "silence",
];

fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).expect(variable).into()
}

#[test]
#[ignore = "needs SONOID_CORPUS, SONOID_AUDIO, ffmpeg and sox"]
fn every_form_of_a_clip_gives_its_speaker() {
    let (desk, corpus) = (Desk::new(), folder("SONOID_CORPUS"));
    let clips = sonoid::audio::speaker_folders(corpus.join("test-same")).unwrap();
    let (speaker, files) = &clips[0];
    let mut script = Command::new("bash");
    script.args([
        &folder("SONOID_AUDIO").join("forms.sh"),
        &files[0],
        &desk.path("forms"),
    ]);
    script.assert().success();
    desk.run_with("enroll g", &[corpus.join("enroll")])
        .success();

    let lines = json(&desk.run("identify g forms --json").success());
    assert_eq!(lines.len(), 51);
    let score = |line: &serde_json::Value| line["ranking"][0]["score"].as_f64().unwrap();
    let reference = score(&desk.json("identify g forms/reference.wav")[0]);
    for line in &lines {
        assert_eq!(
            [&line["decision"], &line["speaker"]],
            ["known", speaker],
            "{line}"
        );
        let file = line["file"].as_str().unwrap();
        if !LOSSY.iter().any(|part| file.contains(part)) {
            assert!(
                (score(line) - reference).abs() < 0.01,
                "{reference}: {line}"
            );
        }
    }
}
