//! `embed`.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use sonoid::{Audio, Error, Fingerprint, Gallery, Warning};

use crate::{
    Status,
    args::Embed,
    inputs, npy,
    ordered::Files,
    output::{self, OfFile},
    progress,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{NO_SPEECH, shown},
};

#[derive(Serialize)]
struct Embedding {
    model: Fingerprint,
    embedding: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
}

pub(super) fn run(args: &Embed, json: bool) -> Result<Status> {
    let gallery = inputs::model(args.gallery.as_deref())?;
    // A model without an embedding is reported once, and not for each file.
    embed(&gallery, &Audio::new([], 16_000)?)?;
    let model = gallery.fingerprint()?;
    let task = |file: &Path| {
        let audio = args.reading.speech(file)?;
        Ok(Embedding {
            model,
            embedding: embed(&gallery, &audio)?,
            warnings: audio.warnings().into_iter().map(Warning::Audio).collect(),
        })
    };
    let Some(out) = &args.out else {
        let files = Files::find(&args.paths)?;
        return files.report("embedding", json, task, |file, result| {
            output::warnings(&result.warnings);
            match json {
                true => output::json(&OfFile::new(file, result)),
                false => print_values(file, result.embedding.as_deref()),
            }
        });
    };

    npy::KIND.check(out)?;
    let files = inputs::all_files(&args.paths)?;
    let bar = progress::bar("embedding", files.len());
    let results = files
        .par_iter()
        .map(|file| task(file))
        .inspect(|_| bar.inc(1));
    let results: Vec<_> = Vec::from_par_iter(results)
        .into_iter()
        .collect::<Result<_>>()?;
    drop(bar);
    npy::write(
        out,
        &Vec::from_iter(results.iter().map(|it| it.embedding.clone())),
    )?;

    let mut rows = Vec::new();
    for (index, (file, result)) in files.iter().zip(results).enumerate() {
        output::warnings(&result.warnings);
        if result.embedding.is_none() {
            output::warning(format_args!(
                "{}: {NO_SPEECH}, so row {index} is NaN",
                shown(file)
            ));
        }
        match json {
            true => output::json(&OfFile::new(file, result))?,
            false => rows.push([index.to_string(), shown(file)]),
        }
    }
    if !json {
        Table::print(&[Right("ROW"), Left("FILE")], &rows)?;
    }
    Ok(Status::Success)
}

fn embed(gallery: &Gallery, audio: &Audio) -> Result<Option<Vec<f32>>> {
    match gallery.embed(audio) {
        Err(Error::TooLittleSpeech { .. }) => Ok(None),
        embedding => Ok(Some(embedding?)),
    }
}

fn print_values(file: &Path, embedding: Option<&[f32]>) -> Result<()> {
    let values = embedding.map_or(NO_SPEECH.into(), |values| {
        Vec::from_iter(values.iter().map(f32::to_string)).join(" ")
    });
    output::line(format_args!("{}\t{values}", shown(file)))
}
