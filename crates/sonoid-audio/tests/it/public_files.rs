//! Files from other encoders. `SONOID_AUDIO` names a folder with `forms.sh`, which saves a clip in
//! 51 ways with ffmpeg and SoX, and `files/index.tsv`, which lists public decoder test files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sonoid_audio::{Audio, Cause, audio_files, headerless_files};

use crate::support::{piped, refusal, samples, samples_before_early_end, snr_db};

fn folder() -> PathBuf {
    std::env::var_os("SONOID_AUDIO")
        .expect("SONOID_AUDIO is not set")
        .into()
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn resampled_by_ffmpeg(path: &Path, sample_rate: u32) -> Vec<f32> {
    let options = ["-ar", &sample_rate.to_string(), "-f", "f32le", "-"];
    let bytes = run(Command::new("ffmpeg")
        .args(["-nostdin", "-i"])
        .arg(path)
        .args(options));
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&b| f32::from_le_bytes(b))
        .collect()
}

/// What a form does to a sample, the seconds of padding that it keeps at most, and the least SNR.
fn expectation(form: &str) -> (fn(f32) -> f32, f64, f64) {
    let has = |words: &[&str]| words.iter().any(|word| form.contains(word));
    match form {
        "clipped.wav" => (|s| (s * 7.943_282).clamp(-1.0, 1.0), 0.0, 80.0),
        "dc-offset.wav" => (|s| s + 0.2, 0.0, 80.0),
        "gain-minus-30db.wav" => (|s| s * 0.031_622_78, 0.0, 45.0),
        "surround-5.1-centre-only.wav" => (|s| s / 6.0, 0.0, 130.0),
        "wrong-extension-wav.mp3" => (|s| s, 0.0, 130.0),
        _ if has(&["left-only", "right-only"]) => (|s| s / 2.0, 0.0, 130.0),
        _ if has(&["rate-"]) => (|s| s, 0.0, 60.0),
        _ if has(&["law", "u8"]) => (|s| s, 0.0, 28.0),
        _ if has(&["adpcm", "untagged"]) => (|s| s, 0.13, 15.0),
        _ if has(&["mp3", "vorbis", "aac"]) => (|s| s, 0.0, 15.0),
        _ if has(&["opus", "webm"]) => (|s| s, 0.02, 8.0),
        _ => (|s| s, 0.0, 130.0),
    }
}

#[test]
#[ignore = "needs SONOID_AUDIO, ffmpeg and SoX"]
fn all_51_forms_give_the_reference() {
    let out = tempfile::tempdir().unwrap();
    let clip = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/test/john.flac");
    run(Command::new("bash")
        .arg(folder().join("forms.sh"))
        .arg(clip)
        .arg(out.path()));
    let forms = audio_files(&out).unwrap();
    assert_eq!(forms.len(), 51);
    for path in forms {
        let form = path.file_name().unwrap().to_str().unwrap();
        let (all, rate) = Audio::open(&path).unwrap().to_vec().unwrap();
        assert_eq!(all, samples(&piped(fs::read(&path).unwrap())), "{form}");
        let found = match form {
            "digital-silence-5s-before-and-after.wav" => &all[80_000..all.len() - 80_000],
            // Without a tag nothing tells the encoder's warm-up.
            "mp3-untagged.mp3" => &all[1105..],
            _ => &all,
        };
        let (change, padding_seconds, least_db) = expectation(form);
        let reference = resampled_by_ffmpeg(&out.path().join("reference.wav"), rate);
        let expected: Vec<f32> = reference.into_iter().map(change).collect();
        let extra = found.len() as f64 - expected.len() as f64;
        assert!(
            (0.0..=padding_seconds * f64::from(rate)).contains(&extra),
            "{form}: {extra}"
        );
        assert!(
            snr_db(found, &expected) > least_db,
            "{form}: {}",
            snr_db(found, &expected)
        );
    }
}

#[test]
#[ignore = "needs SONOID_AUDIO"]
fn public_files_have_their_listed_length_and_level() {
    let folder = folder().join("files");
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    let mut rows = index.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let columns = rows.next().unwrap();
    let mut decoded = 0;
    for row in rows {
        let cell = |name: &str| row[columns.iter().position(|&c| c == name).unwrap()];
        let (name, audio) = (
            cell("path"),
            Audio::open(folder.join(cell("path"))).unwrap(),
        );
        let level = match cell("agreement") {
            "agree" | "ffmpeg-only" => cell("rms_ffmpeg"),
            _ => cell("rms_libsndfile"),
        };
        let is_too_wide = ["36bit", "45bit", "53bit", "5S-64bit"]
            .iter()
            .any(|w| name.contains(w));
        if cell("container") == "au" || is_too_wide || name.contains("pcmwaveformat-24bit-4byte") {
            assert!(matches!(refusal(&audio), Cause::Unsupported(_)), "{name}");
            continue;
        }
        let (all, rate) = audio.to_vec().unwrap();
        assert_eq!(
            [all.len(), rate as usize].map(|n| n.to_string()),
            [cell("frames"), cell("rate")],
            "{name}"
        );
        let power = all.iter().map(|&s| f64::from(s).powi(2)).sum::<f64>() / all.len() as f64;
        let level: f64 = level.parse().unwrap();
        assert!(
            (power.sqrt() - level).abs() <= 1e-5 * level,
            "{name}: {}",
            power.sqrt()
        );
        decoded += 1;
    }
    assert!(decoded >= 60, "{decoded}");
}

#[test]
#[ignore = "needs SONOID_AUDIO and ffmpeg"]
fn files_that_users_reported_give_their_speech() {
    let folder = folder().join("reported");
    let open = |name: &str| Audio::open(folder.join(name)).unwrap();
    let speech = samples(&open("calls/ada/a.wav"));
    assert_eq!(samples(&open("size-placeholder.wav")), speech);
    assert_eq!(samples_before_early_end(&open("size-too-big.wav")), speech);
    let is_the_speech = |audio: Audio| {
        let (found, rate) = audio.to_vec().unwrap();
        // The loudness of each tenth of a second, which a shift of a packet hardly changes.
        let levels = |all: &[f32], rate: u32| {
            let tenths = all.chunks_exact(rate as usize / 10);
            let level = |t: &[f32]| (t.iter().map(|s| s * s).sum::<f32>() / t.len() as f32).sqrt();
            Vec::from_iter(tenths.map(level))
        };
        found.len() >= 6 * rate as usize
            && snr_db(&levels(&found, rate), &levels(&speech, 16_000)) > 15.0
    };
    assert!(is_the_speech(open("two-end-marks.ogg")));
    assert!(is_the_speech(open("default-track-is-second.mp4")));
    assert!(is_the_speech(open("two-tracks.mp4").track(2)));
    assert!(!is_the_speech(open("two-tracks.mp4")));
    for start in [0.0, 16.0, 32.0] {
        assert!(is_the_speech(open("gaps.webm").range(start..start + 6.0)));
    }

    let calls = tempfile::tempdir().unwrap();
    for name in ["b.gsm", "c.sln", "d.ulaw"] {
        fs::copy(folder.join("calls/ada").join(name), calls.path().join(name)).unwrap();
    }
    for warning in headerless_files(&calls).unwrap() {
        let message = warning.to_string();
        run(Command::new("sh").args(["-c", message.split_once("with: ").unwrap().1]));
    }
    let converted = audio_files(&calls).unwrap();
    assert_eq!(converted.len(), 3);
    assert!(
        converted
            .iter()
            .all(|file| is_the_speech(Audio::open(file).unwrap()))
    );
}
