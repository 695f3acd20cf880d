//! What killed recorders, screen recorders and telephone exchanges leave.

use std::fs;

use crate::support::*;

const FILM: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../sonoid-audio/tests/data/film.mkv"
);

#[test]
fn every_command_reads_a_cut_off_file_and_says_so() {
    let desk = Desk::with_team();
    let whole = wav(&desk.samples("test/john.flac"), 1);
    desk.write("cut/john/a.wav", &whole[..whole.len() - 4000]);
    let file = "cut/john/a.wav";
    for (line, lists_warnings) in [
        (format!("identify g {file}"), true),
        (format!("verify g john {file}"), true),
        (format!("compare enroll/john/1.flac {file}"), true),
        (format!("embed {file}"), true),
        (format!("embed {file} --out e.npy"), true),
        (format!("timeline g {file}"), false),
        ("evaluate g cut".into(), false),
    ] {
        let run = desk.run_with(&line, &["--json"]).success();
        assert_eq!(
            stderr(&run)
                .matches("a.wav: the recording ended early")
                .count(),
            1,
            "{line}"
        );
        if lists_warnings {
            assert!(
                json(&run)[0]["warnings"]
                    .to_string()
                    .contains("ended early"),
                "{line}"
            );
        }
    }
    assert_eq!(desk.json("identify g cut")[0]["speaker"], "john");
}

#[test]
fn other_tracks_are_mentioned_until_one_is_chosen() {
    let desk = Desk::with_team();
    desk.write("film.mkv", fs::read(FILM).unwrap());
    let warnings = &desk.json("identify g film.mkv")[0]["warnings"];
    assert!(warnings.to_string().contains("audio track 2 of 2"));
    assert!(desk.json("identify g film.mkv --track 1")[0]["warnings"].is_null());
    desk.refuses("verify g john film.mkv --track 3", "no audio track 3");
}

#[test]
fn headerless_files_in_a_folder_are_named() {
    let desk = Desk::with_team();
    desk.write("enroll/john/call.ulaw", [0x7e; 8000]);
    for line in ["enroll h enroll", "identify g enroll", "evaluate g enroll"] {
        let message = stderr(&desk.run(line).success());
        assert_eq!(
            message.matches("call.ulaw: passed over").count(),
            1,
            "{line}"
        );
        assert!(message.contains("ffmpeg -f mulaw -ar 8000 -i"), "{line}");
    }
    desk.refuses("verify g john enroll/john/call.ulaw", "ffmpeg -f mulaw");
}
