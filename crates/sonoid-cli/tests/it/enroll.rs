//! What `enroll` tells of its audio, and taking parts of a recording.

use assert_cmd::Command;

use crate::support::{Desk, json, stderr, wav};

#[test]
fn a_folders_faults_are_all_named_and_the_rest_is_enrolled() {
    let desk = Desk::new();
    desk.write("enroll/john/quiet.wav", wav(&[0.0; 80_000], 1));
    desk.write("enroll/linda/hush.wav", wav(&[0.0; 8_000], 1));
    desk.copy("enroll/john/1.flac", "enroll/john/twice.flac");
    let cut = desk.read("test/john.flac");
    desk.write("enroll/john/cut.flac", &cut[..cut.len() * 3 / 4]);
    let run = desk.run("enroll g enroll --json").success();
    let (lines, told) = (json(&run), stderr(&run));
    for (speaker, file) in [(0, "quiet"), (0, "twice"), (0, "cut"), (1, "hush")] {
        assert!(lines[speaker]["warnings"].to_string().contains(file));
        assert!(told.contains(file), "{told}");
    }
    assert_eq!(desk.speakers(), ["john", "linda"]);

    desk.copy("enroll/john/quiet.wav", "enroll/nobody/a.wav");
    desk.refuses("enroll g enroll", "a.wav: found 0.00 s of speech");
}

#[test]
fn a_name_from_a_macos_folder_is_the_name_as_typed() {
    let desk = Desk::new();
    desk.copy("test/john.flac", "voices/Jose\u{301}/a.flac");
    desk.run("enroll g voices").success();
    desk.run_with("enroll g enroll/john --speaker", &["Jos\u{e9} "])
        .success();
    assert_eq!(desk.speakers(), ["Jos\u{e9}"]);
    let removed = desk.json("remove g Jose\u{301} Jos\u{e9}");
    assert_eq!(removed, [serde_json::json!({ "removed": "Jos\u{e9}" })]);
    assert!(desk.speakers().is_empty());
}

#[test]
fn ranges_of_a_file_or_of_standard_input_are_those_samples() {
    let desk = Desk::with_team();
    let (john, linda) = (
        desk.samples("test/john.flac"),
        desk.samples("test/linda.flac"),
    );
    let (first, second) = john[..48_000].split_at(24_000);
    let talk = wav(&[first, &linda[..48_000], second].concat(), 1);
    desk.write("talk.wav", &talk);
    desk.write("john.wav", wav(&john[..48_000], 1));
    let team = desk.read("g");
    for command in ["identify g", "verify g john", "enroll g --speaker john"] {
        let run = |rest| {
            desk.write("g", &team);
            let mut process = Command::from(desk.process(&format!("{command} {rest} --json")));
            let mut line = json(&process.write_stdin(&*talk).assert().success()).remove(0);
            line.as_object_mut().unwrap().remove("file");
            line
        };
        let expected = run("john.wav");
        assert_eq!(expected["speaker"], "john");
        assert_eq!(run("talk.wav --range 0-1.5 --range 4.5-"), expected);
        assert_eq!(run("- --range 4.5- --range 0-1 --range 0.5-1.5"), expected);
    }
}
