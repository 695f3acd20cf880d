//! `enroll`, `list`, `rename` and `remove`.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;
use sonoid::{Corpus, Error, Fingerprint, Gallery, Recipe, Speaker};

use super::{neural::Model, recipe};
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
    let model = args.model.as_deref().map(Model::open).transpose()?;
    let corpus = corpus(args)?;
    let create = || match &model {
        Some(model) => model.gallery(),
        None => Gallery::from_recipe(wanted.as_ref().unwrap_or(&Recipe::default())),
    };
    let (speakers, is_open_set) = Gallery::update_or_create(&args.gallery, create, |gallery| {
        if let Some(wanted) = &wanted {
            check_recipe(&args.gallery, &gallery.recognizer().recipe(), wanted)?;
        }
        if model.as_ref().is_some_and(|it| !it.is_that_of(gallery)) {
            let advice = "leave out --model, or start a new gallery";
            let message = format!("{} has another model; {advice}", shown(&args.gallery));
            return Err(Error::Custom(message.into()));
        }
        if let Some(limit) = args.max_speakers {
            gallery.set_speaker_limit(limit);
        }
        let speakers = progress::watch(|progress| gallery.enroll_all(&corpus, progress))?;
        Ok((speakers, gallery.is_open_set()))
    })?;
    print(&speakers, json)?;
    output::warnings(speakers.iter().flat_map(Speaker::warnings));
    if model.is_some() && !is_open_set {
        output::warning(
            "the gallery is closed-set, so it cannot answer \"unknown\", verify or compare; for \
             that, start a gallery with `sonoid train --model`",
        );
    }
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
    if let Some(voice) = args.voice {
        corpus.extend([(speaker, super::timeline::voice_audio(args, voice)?)]);
        return Ok(corpus);
    }
    for file in inputs::all_files(&args.paths)? {
        corpus.extend([(speaker, args.times.of(args.reading.speech(&file)?))]);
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
    let (old, new) = Gallery::update(path, |gallery| {
        let before = speaker(gallery, old)?;
        gallery.rename(old, new)?;
        Ok((before, speaker(gallery, new)?))
    })?;
    let (renamed, to) = (old.name(), new.name());
    let text = format!("renamed {} to {}", shown(renamed), shown(to));
    output::either(json, &Renamed { renamed, to }, text)
}

pub(super) fn remove(path: &Path, names: &[String], json: bool) -> Result<()> {
    let (removed, namesakes) = Gallery::update(path, |gallery| {
        let removed = named(gallery, names)?;
        removed
            .iter()
            .try_for_each(|it| gallery.remove(it.name()))?;
        let namesakes = Vec::from_iter(names.iter().filter_map(|name| gallery.speaker(name)));
        Ok((removed, namesakes))
    })?;
    for speaker in namesakes {
        output::warning(format_args!(
            "another spelling of {} is still enrolled; remove the name again to forget that too",
            shown(speaker.name())
        ));
    }
    removed.iter().map(Speaker::name).try_for_each(|removed| {
        let text = format!("removed {}", shown(removed));
        output::either(json, &Removed { removed }, text)
    })
}

fn speaker(gallery: &Gallery, name: &str) -> sonoid::Result<Speaker> {
    let speaker = gallery.speaker(name);
    speaker.ok_or_else(|| Error::NotEnrolled(name.into()))
}

/// The speakers of these names, each once and in order.
pub(super) fn named(gallery: &Gallery, names: &[String]) -> sonoid::Result<Vec<Speaker>> {
    let speakers = names.iter().map(|name| speaker(gallery, name));
    let mut speakers = speakers.collect::<sonoid::Result<Vec<_>>>()?;
    speakers.sort_by(|a, b| a.name().cmp(b.name()));
    speakers.dedup();
    Ok(speakers)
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
