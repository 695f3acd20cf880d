//! A folder to run the command in, and audio to give it.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process,
    sync::LazyLock,
};

use assert_cmd::{Command, assert::Assert};
use serde_json::Value;
use sonoid::Audio;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_sonoid");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples");

static TEAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let desk = Desk::new();
    desk.run("enroll g enroll").success();
    desk.read("g")
});

/// A temporary working folder that starts with a copy of the synthetic samples.
pub(crate) struct Desk(TempDir);

impl Desk {
    pub(crate) fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for file in sonoid::audio::audio_files(SAMPLES).unwrap() {
            desk.write(
                file.strip_prefix(SAMPLES).unwrap(),
                fs::read(&file).unwrap(),
            );
        }
        desk
    }

    /// With a gallery `g` of john and linda.
    pub(crate) fn with_team() -> Self {
        let desk = Self::new();
        desk.write("g", &*TEAM);
        desk
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn copy(&self, from: &str, to: impl AsRef<Path>) {
        self.write(to, self.read(from));
    }

    pub(crate) fn samples(&self, name: &str) -> Vec<f32> {
        Audio::open(self.path(name)).unwrap().to_vec().unwrap().0
    }

    /// The command with the words of `line` as its arguments.
    pub(crate) fn process(&self, line: &str) -> process::Command {
        let mut command = process::Command::new(PROGRAM);
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Assert {
        self.run_with::<&str>(line, &[])
    }

    pub(crate) fn run_with<S: AsRef<OsStr>>(&self, line: &str, more: &[S]) -> Assert {
        Command::from(self.process(line)).args(more).assert()
    }

    /// The lines that a successful `--json` run prints.
    pub(crate) fn json(&self, line: &str) -> Vec<Value> {
        json(&self.run_with(line, &["--json"]).success())
    }

    pub(crate) fn speakers(&self) -> Vec<String> {
        let name = |line: &Value| line["speaker"].as_str().unwrap().into();
        self.json("list g").iter().map(name).collect()
    }

    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, expected: &str) {
        let message = stderr(&self.run(line).code(2).stdout(""));
        assert!(message.contains(expected), "{line}: {message}");
    }
}

pub(crate) fn stdout(run: &Assert) -> String {
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub(crate) fn stderr(run: &Assert) -> String {
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

pub(crate) fn json(run: &Assert) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap();
    stdout(run).lines().map(parse).collect()
}

/// An object's keys, sorted.
pub(crate) fn keys(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().cloned()).join(" ")
}

/// The texts in a well-formed SVG.
pub(crate) fn svg_texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts
        .map(|node| node.text().unwrap().trim().into())
        .collect()
}

/// A 16 kHz WAV file of interleaved floats.
pub(crate) fn wav(samples: &[f32], channels: u32) -> Vec<u8> {
    let length = 4 * samples.len() as u32;
    let tag = |tag: &[u8; 4]| u32::from_le_bytes(*tag);
    let riff = [tag(b"RIFF"), 36 + length, tag(b"WAVE"), tag(b"fmt "), 16];
    let format = [
        3 | channels << 16,
        16_000,
        64_000 * channels,
        (4 * channels) | 32 << 16,
    ];
    let header = riff.into_iter().chain(format).chain([tag(b"data"), length]);
    let words = header.chain(samples.iter().map(|sample| sample.to_bits()));
    words.flat_map(u32::to_le_bytes).collect()
}
