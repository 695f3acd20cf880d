//! `compare` and `embed`, which need no speakers.

use assert_cmd::Command;

use crate::support::*;

const VOXCELEB: &str = "\
1 enroll/john/1.flac test/john.flac
0 enroll/john/1.flac test/linda.flac
";

#[test]
fn the_exit_status_tells_whether_the_voice_is_the_same() {
    let desk = Desk::new();
    let same = desk.json("compare enroll/john/1.flac test/john.flac");
    assert_eq!(keys(&same[0]), "accepted score speech_seconds threshold");
    let mut piped = Command::from(desk.process("compare - enroll/john/1.flac --json"));
    let piped = piped.write_stdin(desk.read("test/john.flac")).assert();
    assert_eq!(json(&piped.success()), same);

    let other = desk.run("compare test/john.flac test/linda.flac").code(1);
    assert!(stdout(&other).starts_with("rejected"));
    desk.refuses("compare test/john.flac", "2 values");
    desk.refuses("compare - -", "only once");
    desk.refuses("compare test/john.flac nothing.wav", "nothing.wav");
}

#[test]
fn a_trial_list_is_read_as_people_save_it() {
    let desk = Desk::new();
    let score = |list: &[u8]| {
        desk.write("list", list);
        let mut lines = desk.json("compare --trials list");
        for line in &mut lines {
            let names = ["first", "second"].map(|key| line.as_object_mut().unwrap().remove(key));
            assert_eq!(names[0].is_some(), line.get("trials").is_none());
        }
        lines
    };
    let expected = score(VOXCELEB.as_bytes());
    let alone = &desk.json("compare enroll/john/1.flac test/john.flac")[0];
    assert_eq!(expected[0]["score"], alone["score"]);
    assert_eq!(
        [&expected[0]["target"], &expected[1]["target"]],
        [true, false]
    );
    let summary = ["trials", "equal_error_rate", "min_detection_cost"];
    assert_eq!(
        summary.map(|key| expected[2][key].as_f64().unwrap()),
        [2.0, 0.0, 0.0]
    );

    desk.copy("enroll/john/1.flac", "my clips/john, 1.flac");
    let wide = format!(
        "\u{feff}{}",
        VOXCELEB.replace(' ', "\t").replace('\n', "\r\n")
    );
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let kaldi = "# by hand\n\nenroll/john/1  test/john target\nenroll/john/1  test/linda nontarget";
    let sheet = "Label,First,Second\n1.0,\"my clips/john, 1.flac\",test/john.flac\n,,\n\
                 0, enroll/john/1.flac, test/linda.flac\n";
    for list in [&wide, kaldi.as_bytes(), sheet.as_bytes()] {
        assert_eq!(score(list), expected);
    }

    desk.write("list", "john.flac linda.flac\n");
    let unlabelled = desk.json("compare --trials list --root test");
    assert_eq!(unlabelled.len(), 1);
    assert_eq!(unlabelled[0]["second"], "linda.flac");
}

#[test]
fn a_faulty_list_is_refused_by_its_line() {
    let desk = Desk::new();
    desk.copy("test/john.flac", "test/john.wav");
    for (last, expected) in [
        ("#N/A test/john.flac test/linda.flac", "line 4 should be"),
        (
            "2 test/john.flac test/linda.flac",
            "line 4 should be `1 A B`",
        ),
        ("test/john.flac test/linda.flac", "line 4 should be `1 A B`"),
        ("1 test/john.flac test/jon.flac", "line 4: there is no file"),
        ("1 test/john.flac test/john", "line 4: test/john could be"),
    ] {
        desk.write("list", format!("{VOXCELEB}\n{last}\n"));
        desk.refuses("compare --trials list", expected);
    }
    desk.write("list", "\n");
    desk.refuses("compare --trials list", "no trials");
}

#[test]
fn a_model_without_an_embedding_says_so_once() {
    let desk = Desk::new();
    desk.run("enroll g enroll --recipe clean-subband").success();
    let run = desk.run("embed test --gallery g --out test.npy");
    run.code(2).stderr("error: this model has no embedding\n");
    assert!(!desk.path("test.npy").exists());
}

#[test]
fn embeddings_are_the_same_unit_vectors_in_json_and_in_a_npy_file() {
    let desk = Desk::new();
    let files = "test/john.flac enroll/john/1.flac test/linda.flac";
    let rows = desk.json(&format!("embed {files}"));
    assert_eq!(keys(&rows[0]), "embedding file model");
    let vector = |row: &serde_json::Value| serde_json::from_value(row["embedding"].clone());
    let vectors: Vec<Vec<f32>> = rows.iter().map(|row| vector(row).unwrap()).collect();
    let cosine = |other: &[f32]| {
        vectors[0]
            .iter()
            .zip(other)
            .map(|(a, b)| a * b)
            .sum::<f32>()
    };
    assert!((cosine(&vectors[0]) - 1.0).abs() < 1e-4);
    assert!(cosine(&vectors[1]) > cosine(&vectors[2]) + 0.2);

    desk.run(&format!("embed {files} --out e.npy")).success();
    let bytes = desk.read("e.npy");
    let (header, values) =
        bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert!(header.starts_with(b"\x93NUMPY\x01\x00"));
    assert!(String::from_utf8_lossy(header).contains("(3, 1024)"));
    let values = values
        .as_chunks()
        .0
        .iter()
        .map(|&value| f32::from_le_bytes(value));
    assert!(values.eq(vectors.concat()));

    desk.write("quiet.wav", wav(&[0.0; 16_000], 1));
    assert!(json(&desk.run("embed quiet.wav --json"))[0]["embedding"].is_null());
}
