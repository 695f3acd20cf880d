//! `verify`.

use anyhow::Result;
use serde::Serialize;
use sonoid::{Gallery, Verification};

use crate::{
    Status,
    args::Verify,
    output::{self, OfFile},
    text::{NO_SPEECH, shown},
};

#[derive(Serialize)]
struct Claim<'a> {
    speaker: &'a str,
    #[serde(flatten)]
    result: &'a Verification,
}

pub(super) fn run(args: &Verify, json: bool) -> Result<Status> {
    let gallery = Gallery::load(&args.gallery)?;
    let audio = args.times.of(args.reading.speech(&args.file)?);
    let result = &gallery.verify_with(&args.name, &audio, args.false_accept)?;
    output::warnings(result.warnings());
    let verdict = if result.is_accepted() {
        "accepted"
    } else {
        "rejected"
    };
    let text = format!("{verdict} as {}: {}", shown(&args.name), grounds(result));
    let speaker = &args.name;
    output::either(
        json,
        &OfFile::new(&args.file, Claim { speaker, result }),
        text,
    )?;
    Ok(status(result))
}

pub(super) fn grounds(result: &Verification) -> String {
    result.score().map_or(NO_SPEECH.into(), |score| {
        let (threshold, seconds) = (result.threshold(), result.speech_seconds());
        format!("score {score:.2}, threshold {threshold:.2}, {seconds:.1} s of speech")
    })
}

pub(super) fn status(result: &Verification) -> Status {
    if result.is_accepted() {
        Status::Success
    } else {
        Status::NotAccepted
    }
}
