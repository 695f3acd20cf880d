//! Each command's results, messages and exit statuses.

use std::{fs, io};

use assert_cmd::Command;
use serde_json::json;

use crate::support::{Desk, json, keys, stderr, stdout, svg_texts, wav};

#[test]
fn identify_prints_in_order_and_goes_on_past_bad_files() {
    let desk = Desk::with_team();
    desk.write("quiet.wav", wav(&[0.0; 16_000], 1));
    desk.write("notes.wav", "not audio");
    fs::create_dir(desk.path("empty")).unwrap();
    let run = desk
        .run("identify g quiet.wav notes.wav missing empty test --json")
        .code(2);
    let lines = json(&run);
    let files = lines
        .iter()
        .map(|line| line["file"].as_str().unwrap().replace('\\', "/"));
    assert_eq!(
        Vec::from_iter(files).join(" "),
        "quiet.wav notes.wav missing empty test/john.flac test/linda.flac test/stranger.flac"
    );
    let nothing = json!({
        "file": "quiet.wav", "decision": "no-speech", "speaker": null,
        "speech_seconds": 0.0, "ranking": [],
    });
    assert_eq!(lines[0], nothing);
    assert!(lines[1..4].iter().all(|line| keys(line) == "error file"));
    assert_eq!(stderr(&run).lines().count(), 3);

    let answers = lines[4..]
        .iter()
        .map(|line| [&line["decision"], &line["speaker"]]);
    let expected = json!([["known", "john"], ["known", "linda"], ["unknown", null]]);
    assert_eq!(json!(Vec::from_iter(answers)), expected);
    assert_eq!(keys(&lines[6]["ranking"][1]), "score speaker");
    let top = desk.json("identify g test/john.flac --top 1");
    assert_eq!(top[0]["ranking"], json!([lines[4]["ranking"][0]]));

    let table = stdout(&desk.run("identify g test --top 2").success().stderr(""));
    let column = table.lines().filter_map(|line| line.strip_prefix("test"));
    let column = column.map(|line| line.split_whitespace().nth(1).unwrap());
    assert_eq!(Vec::from_iter(column), ["john", "linda", "unknown"]);
    assert_eq!(table.lines().count(), 7);
}

#[test]
fn standard_input_and_channels() {
    let desk = Desk::with_team();
    let pairs = desk
        .samples("test/john.flac")
        .into_iter()
        .zip(desk.samples("test/linda.flac"));
    let stereo = wav(&Vec::from_iter(pairs.flat_map(<[f32; 2]>::from)), 2);
    for (channel, name) in [(1, "john"), (2, "linda")] {
        let process = desk.process(&format!("identify g - --json --channel {channel}"));
        let run = Command::from(process)
            .write_stdin(&*stereo)
            .assert()
            .success();
        assert_eq!(json(&run)[0]["speaker"], name);
    }
    desk.write("stereo.wav", stereo);
    desk.refuses("identify g - -", "only once");
    desk.refuses("verify g john stereo.wav --channel 3", "no channel 3");
    desk.refuses(
        "verify g john stereo.wav --max-channels 1",
        "limit of 1 channels",
    );
    desk.refuses(
        "verify g john stereo.wav --max-seconds 1",
        "limit of 1 seconds",
    );
    desk.refuses(
        "verify g john stereo.wav --max-sample-rate 8000",
        "limit of 8000 Hz",
    );
}

#[test]
fn verify_answers_by_exit_status() {
    let desk = Desk::with_team();
    let usual = &desk.json("verify g john test/john.flac")[0];
    assert_eq!(
        keys(usual),
        "accepted file score speaker speech_seconds threshold"
    );
    let strict = json(
        &desk
            .run("verify g john test/linda.flac --false-accept 1e-6 --json")
            .code(1),
    );
    assert!(strict[0]["threshold"].as_f64() > usual["threshold"].as_f64());
    desk.write("quiet.wav", wav(&[0.0; 16_000], 1));
    desk.run("verify g john quiet.wav")
        .code(1)
        .stdout("rejected as john: no speech\n");
    desk.refuses("verify g ada test/john.flac", "no speaker named \"ada\"");
    desk.refuses(
        "verify g john test/john.flac --false-accept 5",
        "false-accept rate is 5",
    );
}

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_exit_status() {
    let desk = Desk::with_team();
    for (line, status) in [
        ("identify g enroll test", 0),
        ("verify g john test/linda.flac", 1),
        ("completions bash", 0),
    ] {
        let (_, writer) = io::pipe().unwrap();
        let output = desk.process(line).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), vec![])
        );
    }
}

#[test]
fn speakers_are_added_to_renamed_and_removed() {
    let desk = Desk::with_team();
    let first = desk
        .run("enroll g --speaker cori test/stranger.flac --json")
        .success();
    assert!(stderr(&first).contains("cori has under 10 s"));
    let first = &json(&first)[0];
    assert_eq!(keys(first), "enough speaker speech_seconds");
    assert_eq!(first["enough"], false);
    let more =
        desk.json("enroll g --speaker cori conversation.ogg --range 9.6-13.6 --range 0:18.3-0:22");
    let added =
        more[0]["speech_seconds"].as_f64().unwrap() - first["speech_seconds"].as_f64().unwrap();
    assert!((5.0..7.7).contains(&added), "{added}");

    assert_eq!(
        desk.json("rename g cori ada"),
        [json!({"renamed": "cori", "to": "ada"})]
    );
    assert_eq!(
        desk.json("identify g test/stranger.flac")[0]["speaker"],
        "ada"
    );
    desk.refuses("rename g ada john", "enrolled already");
    desk.refuses("remove g ada nobody", "no speaker named \"nobody\"");
    desk.refuses(
        "enroll g --speaker bo test/john.flac --max-speakers 3",
        "--max-speakers",
    );
    assert_eq!(desk.speakers(), ["ada", "john", "linda"]);
    desk.run("remove g john ada linda ada").success();
    assert!(desk.speakers().is_empty());
    desk.refuses("identify g test", "sonoid enroll");
}

#[test]
fn mistaken_arguments_are_named_and_leave_nothing_behind() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("hollow/ada")).unwrap();
    for (line, expected) in [
        ("enroll g enrol", "enrol: cannot list"),
        ("enroll g hollow", "ada: the folder holds no audio"),
        ("enroll g test", "one sub-folder per speaker"),
        ("enroll g test/john.flac", "--speaker"),
        (
            "enroll nowhere/g enroll",
            "nowhere: there is no such folder",
        ),
        ("enroll g enroll --range 1-2", "--speaker"),
        ("enroll g --speaker a test --range 2-1", "end after"),
        ("enroll g --speaker a test --range 1:75-3:00", "two times"),
        ("enroll g enroll --recipe robusta", "no preset (robust, "),
        ("enroll g enroll --recipe gmm-ubm", "sonoid train"),
        ("list g", "g: "),
        ("list g --threads 0", "--threads"),
        ("timeline g conversation.ogg --rttm --json", "choose one"),
    ] {
        desk.refuses(line, expected);
        assert!(!desk.path("g").exists(), "{line}");
    }
}

#[test]
fn folders_keep_files_of_one_name_apart_and_pass_over_the_rest() {
    let desk = Desk::with_team();
    desk.write("enroll/.DS_Store", "junk");
    desk.write("enroll/john/._1.flac", "junk");
    desk.write("enroll/john/1.trans.txt", "a transcript");
    desk.copy("enroll/linda/3.flac", "enroll/linda/later/deeper/1.flac");
    fs::remove_file(desk.path("enroll/linda/3.flac")).unwrap();
    desk.run("enroll again enroll").success();
    assert!(desk.read("again") == desk.read("g"));
}

#[test]
fn results_are_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let run = |line| desk.json(&format!("{line} --threads {threads}"));
        let lines = [
            "enroll g enroll",
            "identify g test",
            "timeline g conversation.ogg",
            "evaluate g enroll --noise conversation.ogg --snr 0 --scores scores",
        ];
        let results = (lines.map(run), desk.read("g"), desk.read("scores"));
        fs::remove_file(desk.path("g")).unwrap();
        results
    });
    assert!(one == two && one == seven);
}

#[test]
fn timeline_prints_a_table_json_or_rttm_and_draws() {
    let desk = Desk::with_team();
    let names = ["linda", "john", "unknown-3", "linda", "unknown-3", "john"];
    let turns = desk.json("timeline g conversation.ogg --plot turns.svg");
    assert_eq!(keys(&turns[0]), "end score speaker start voice");
    let speakers = turns.iter().map(|turn| turn["speaker"].as_str());
    assert!(speakers.eq(names.map(|name| Some(name).filter(|&name| name != "unknown-3"))));

    let rttm = stdout(&desk.run("timeline g conversation.ogg --rttm").success());
    let expected = turns.iter().zip(names).map(|(turn, name)| {
        let [start, end] = ["start", "end"].map(|key| turn[key].as_f64().unwrap());
        let length = end - start;
        format!("SPEAKER conversation 1 {start:.3} {length:.3} <NA> <NA> {name} <NA> <NA>\n")
    });
    assert_eq!(rttm, String::from_iter(expected));

    let table = stdout(&desk.run("timeline g conversation.ogg").success());
    assert!(
        table
            .lines()
            .skip(1)
            .map(|line| line.rsplit(' ').next().unwrap())
            .eq(names)
    );
    let texts = svg_texts(&desk.text("turns.svg"));
    assert!(
        ["Time (s)", "john (2)", "unknown-3"]
            .iter()
            .all(|&text| texts.contains(&text.into()))
    );
}

#[test]
fn help_and_completions_cover_the_commands() {
    let desk = Desk::new();
    for command in [
        "enroll",
        "identify",
        "verify",
        "diarize",
        "timeline",
        "listen",
        "evaluate",
        "train",
        "calibrate",
    ] {
        let help = stdout(&desk.run_with(command, &["--help"]).success());
        assert!(
            help.contains("Example") && help.contains("--channel"),
            "{help}"
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(stdout(&desk.run_with("completions", &[shell]).success()).contains("frame-norm"));
    }
}
