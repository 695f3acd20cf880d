//! `diarize`, naming a voice, transcripts and `listen`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::Value;

use crate::support::{Desk, stdout};

fn column(lines: &[Value], key: &str) -> String {
    Vec::from_iter(lines.iter().map(|line| line[key].to_string())).join(" ")
}

#[test]
fn a_voice_is_found_named_and_known_in_another_recording() {
    let desk = Desk::new();
    let turns = desk.json("diarize conversation.ogg");
    assert_eq!(column(&turns, "voice"), "1 2 3 1 3 2");
    assert!(
        turns
            .iter()
            .all(|turn| turn["speaker"].is_null() && turn["score"].is_null())
    );
    assert_eq!(
        column(&desk.json("diarize conversation.ogg --speakers 1"), "voice"),
        "1"
    );

    desk.refuses(
        "enroll g --speaker Jo conversation.ogg --voice 4",
        "from 1 to 3",
    );
    desk.run("enroll g --speaker Jo conversation.ogg --voice 2")
        .success();
    assert_eq!(
        column(&desk.json("identify g test"), "speaker"),
        "\"Jo\" null null"
    );

    desk.run("rename g Jo unknown-1").success();
    let rttm = stdout(
        &desk
            .run("diarize conversation.ogg --gallery g --rttm")
            .success(),
    );
    let labels = rttm.lines().map(|line| line.split(' ').nth(7).unwrap());
    assert!(labels.take(3).eq(["unknown-1", "%75nknown-1", "unknown-3"]));
    desk.write("own.rttm", rttm);
    let error = &desk.json("diarize conversation.ogg --reference own.rttm")[0];
    assert!(error["der"].as_f64().unwrap() < 1e-6 && error["speech"].as_f64().unwrap() > 24.0);
}

#[test]
fn a_transcript_is_read_as_unicode_or_refused() {
    let (desk, line) = (
        Desk::with_team(),
        "timeline g conversation.ogg --transcript t",
    );
    let srt = "1\n00:00:05,000 --> 00:00:06,000\ncafé\n";
    let utf16 = "\u{feff}".encode_utf16().chain(srt.encode_utf16());
    desk.write("t", Vec::from_iter(utf16.flat_map(u16::to_le_bytes)));
    desk.run(line)
        .success()
        .stdout(srt.replace("café", "[john] café"));
    assert_eq!(desk.json(line)[0]["segments"][0]["speaker"], "john");
    desk.write("t", Vec::from_iter(srt.chars().map(|it| it as u8)));
    desk.refuses(line, "UTF-8");
}

#[test]
fn listen_answers_while_its_pipe_is_open() {
    let desk = Desk::with_team();
    let mut command = desk.process("listen g --raw s16le --rate 16000 --channels 2 --json");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for name in ["john", "linda"] {
        let samples = desk
            .samples(&format!("test/{name}.flac"))
            .into_iter()
            .chain([0.0; 11_200]);
        let frames = samples.flat_map(|sample| [(sample * 32_767.0) as i16; 2]);
        input
            .write_all(&Vec::from_iter(frames.flat_map(i16::to_le_bytes)))
            .unwrap();
        let named = format!("\"speaker\":\"{name}\"");
        assert!(lines.any(|line| line.unwrap().contains(&named)));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn listen_takes_files_floats_and_mu_law() {
    let desk = Desk::with_team();
    let samples = desk.samples("test/john.flac");
    desk.write(
        "f32le",
        Vec::from_iter(samples.iter().flat_map(|it| it.to_le_bytes())),
    );
    // The smooth curve that G.711 approximates.
    let code = |x: &f32| ((255.0 * x.abs()).ln_1p() / 256_f32.ln() * 127.0) as u8;
    let byte = |x: &f32| !(code(x) | u8::from(*x < 0.0) << 7);
    desk.write("mulaw", Vec::from_iter(samples.iter().map(byte)));
    for input in [
        "test/john.flac",
        "f32le --raw f32le --rate 16000",
        "mulaw --raw mulaw --rate 16000",
    ] {
        assert_eq!(
            desk.json(&format!("listen g {input}"))[0]["speaker"],
            "john",
            "{input}"
        );
    }
    desk.refuses("listen g --raw s16le", "--rate");
}
