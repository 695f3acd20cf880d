//! `enroll`, `list`, `rename` and `remove`.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, bail};
use serde::Serialize;
use sonoid::{Corpus, Error, Fingerprint, Gallery, Recipe, Speaker};

use super::recipe;
use crate::{
    args::Enroll,
    destination, inputs, output, progress,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::shown,
};

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    speaker: Speaker,
    model: Fingerprint,
}

#[derive(Serialize)]
struct Renamed<'a> {
    renamed: &'a str,
    to: &'a str,
}

#[derive(Serialize)]
struct Removed<'a> {
    removed: &'a str,
}

pub(super) fn enroll(args: &Enroll, json: bool) -> Result<()> {
    destination::check_folder(&args.gallery)?;
    let wanted = args.recipe.as_deref().map(recipe::find).transpose()?;
    let corpus = corpus(args)?;
    let create = || Gallery::from_recipe(wanted.as_ref().unwrap_or(&Recipe::default()));
    let speakers = Gallery::update_or_create(&args.gallery, create, |gallery| {
        if let Some(wanted) = &wanted {
            check_recipe(&args.gallery, &gallery.recognizer().recipe(), wanted)?;
        }
        if let Some(limit) = args.max_speakers {
            gallery.set_speaker_limit(limit);
        }
        progress::watch(|progress| gallery.enroll_all(&corpus, progress))
    })?;
    print(&speakers, json)?;
    output::warnings(speakers.iter().flat_map(Speaker::warnings));
    let short: Vec<_> = speakers.iter().filter(|s| !s.has_enough_speech()).collect();
    let who = match short[..] {
        [] => return Ok(()),
        [one] => format!("{} has", shown(one.name())),
        _ => format!("{} speakers have", short.len()),
    };
    let enough = Speaker::ENOUGH_SECONDS;
    output::warning(format_args!(
        "{who} under {enough} s of speech and will often be missed; enrol more audio"
    ));
    Ok(())
}

fn corpus(args: &Enroll) -> Result<Corpus> {
    let Some(speaker) = &args.speaker else {
        return match &args.paths[..] {
            [folder] if !folder.is_file() && !inputs::is_standard_input(folder) => {
                args.reading.corpus(folder)
            }
            _ => {
                bail!("give one folder with a sub-folder per speaker, or --speaker NAME and files")
            }
        };
    };
    let mut corpus = Corpus::default();
    for file in inputs::all_files(&args.paths)? {
        let audio = args.reading.speech(&file)?;
        let part = |range: &std::ops::Range<f64>| (speaker, audio.clone().range(range.clone()));
        corpus.extend(args.range.iter().map(part));
        corpus.extend(args.range.is_empty().then_some((speaker, audio)));
    }
    Ok(corpus)
}

fn check_recipe(gallery: &Path, found: &Recipe, wanted: &Recipe) -> sonoid::Result<()> {
    if found == wanted {
        return Ok(());
    }
    let message = format!(
        "{} has another recipe ({}); leave out --recipe, or start a new gallery",
        shown(gallery),
        recipe::name(found),
    );
    Err(Error::Custom(message.into()))
}

pub(super) fn list(path: &Path, json: bool) -> Result<()> {
    let gallery = Gallery::load(path)?;
    let model = gallery.fingerprint()?;
    // Only the recipes of format version 1 leave the embedding out.
    if let Recipe::Robust(recipe) = gallery.recognizer().recipe()
        && recipe
            .bands
            .iter()
            .all(|band| band.embedding_dimensions == 0)
    {
        output::warning(
            "this gallery's model is from an earlier release, so it names fewer speakers at the \
             same rate of strangers; enrolling afresh in a new gallery brings more",
        );
    }
    if json {
        let mut speakers = gallery.speakers();
        return speakers.try_for_each(|speaker| output::json(&Listed { speaker, model }));
    }
    let recipe = recipe::name(&gallery.recognizer().recipe());
    let set = if gallery.is_open_set() {
        "open"
    } else {
        "closed"
    };
    let count = gallery.speakers().len();
    output::line(format_args!(
        "{count} enrolled, {recipe} recipe, {set}-set, model {model}"
    ))?;
    print(&gallery.speakers().collect::<Vec<_>>(), false)
}

pub(super) fn rename(path: &Path, old: &str, new: &str, json: bool) -> Result<()> {
    Gallery::update(path, |gallery| gallery.rename(old, new))?;
    let text = format!("renamed {} to {}", shown(old), shown(new));
    output::either(
        json,
        &Renamed {
            renamed: old,
            to: new,
        },
        text,
    )
}

pub(super) fn remove(path: &Path, names: Vec<String>, json: bool) -> Result<()> {
    let names = BTreeSet::from_iter(names);
    Gallery::update(path, |gallery| {
        names.iter().try_for_each(|name| gallery.remove(name))
    })?;
    names.iter().try_for_each(|name| {
        let text = format!("removed {}", shown(name));
        output::either(json, &Removed { removed: name }, text)
    })
}

pub(super) fn print(speakers: &[Speaker], json: bool) -> Result<()> {
    if json {
        return speakers.iter().try_for_each(output::json);
    }
    let row = |speaker: &Speaker| {
        let enough = if speaker.has_enough_speech() {
            "yes"
        } else {
            "no"
        };
        let speech = format!("{:.1} s", speaker.speech_seconds());
        [shown(speaker.name()), speech, enough.into()]
    };
    let rows: Vec<_> = speakers.iter().map(row).collect();
    Table::print(&[Left("SPEAKER"), Right("SPEECH"), Left("ENOUGH")], &rows)
}
