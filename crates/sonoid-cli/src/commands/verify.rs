//! `verify`.

use anyhow::Result;
use serde::Serialize;
use sonoid::Gallery;

use crate::{
    Status,
    args::Verify,
    output::{self, FileName},
    text::{NO_SPEECH, shown},
};

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    file: FileName<'a>,
    speaker: &'a str,
    accepted: bool,
    score: Option<f32>,
    threshold: f32,
    speech_seconds: f32,
}

pub(super) fn run(args: &Verify, json: bool) -> Result<Status> {
    let gallery = Gallery::load(&args.gallery)?;
    let audio = args.reading.speech(&args.file)?;
    let result = gallery.verify_with(&args.name, &audio, args.false_accept)?;
    let line = Line {
        file: FileName::new(&args.file),
        speaker: &args.name,
        accepted: result.is_accepted(),
        score: result.score(),
        threshold: result.threshold(),
        speech_seconds: result.speech_seconds(),
    };
    let (verdict, status) = if line.accepted {
        ("accepted", Status::Success)
    } else {
        ("rejected", Status::NotAccepted)
    };
    let grounds = line.score.map_or(NO_SPEECH.into(), |score| {
        let (threshold, seconds) = (line.threshold, line.speech_seconds);
        format!("score {score:.2}, threshold {threshold:.2}, {seconds:.1} s of speech")
    });
    let text = format!("{verdict} as {}: {grounds}", shown(&args.name));
    output::either(json, &line, text)?;
    Ok(status)
}
