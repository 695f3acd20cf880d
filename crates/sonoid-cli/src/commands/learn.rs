//! `train` and `calibrate`.

use std::{cell::Cell, path::Path, slice};

use anyhow::Result;
use serde::Serialize;
use sonoid::{Audio, Augmentation, Corpus, Error, Gallery, TrainingReport};

use super::recipe;
use crate::{
    args::{Calibrate, Settings, Train},
    destination,
    inputs::Reading,
    output, progress,
    text::{percent, shown},
};

#[derive(Serialize)]
struct Trained<'a> {
    recipe: &'a str,
    speakers: usize,
    recordings: usize,
    open_set: bool,
    used: Option<TrainingReport>,
}

pub(super) fn train(args: &Train, json: bool) -> Result<()> {
    destination::check_folder(&args.gallery)?;
    if args.force {
        destination::check_gallery(&args.gallery)?;
    } else if args.gallery.exists() {
        return Err(exists(&args.gallery).into());
    }
    let recipe = recipe::find(&args.recipe)?;
    let corpus = args.reading.corpus(&args.dir)?;
    let augmentation = augmentation(&args.settings, &args.reading)?;
    let (gallery, used) =
        progress::watch(|progress| Gallery::train_with(&recipe, &corpus, &augmentation, progress))?;
    warn(slice::from_ref(&corpus), &augmentation);
    if args.force {
        destination::check_gallery(&args.gallery)?;
        gallery.overwrite(&args.gallery)?;
    } else {
        save_new(gallery, &args.gallery)?;
    }

    let name = recipe::name(&recipe);
    let (speakers, recordings) = (corpus.speakers().len(), corpus.recordings().count());
    let mut text =
        format!("trained the {name} recipe on {recordings} recordings of {speakers} speakers");
    if let Some(used) = used {
        text += &format!(
            "\nused all {:.1} minutes of speech, found in {} recordings of {} speakers",
            used.speech_seconds / 60.0,
            used.recordings,
            used.speakers,
        );
        if used.bands_left_out > 0 {
            text += &format!(
                "\nleft out {} bands that the audio lacks",
                used.bands_left_out
            );
        }
    }
    let row = Trained {
        recipe: name,
        speakers,
        recordings,
        open_set: false,
        used,
    };
    output::either(json, &row, text)?;
    output::warning(
        "the gallery is closed-set, so it cannot answer \"unknown\" or verify, until you enrol \
         speakers and run `sonoid calibrate`",
    );
    Ok(())
}

fn augmentation(settings: &Settings, reading: &Reading) -> Result<Augmentation> {
    let mut augmentation = Augmentation::default();
    augmentation.noise = reading.noises(&settings.noise)?;
    augmentation.rooms = reading.noises(&settings.rooms)?;
    Ok(augmentation)
}

fn warn(corpora: &[Corpus], augmentation: &Augmentation) {
    let sounds = augmentation.noise.iter().chain(&augmentation.rooms);
    output::warnings(corpora.iter().flat_map(Corpus::warnings));
    output::warnings(sounds.flat_map(Audio::warnings));
}

/// Looks again under the writers' lock, since a file may have appeared during the training.
fn save_new(gallery: Gallery, path: &Path) -> sonoid::Result<()> {
    let is_new = Cell::new(false);
    let create = || {
        is_new.set(true);
        Ok(gallery)
    };
    Gallery::update_or_create(path, create, |_| {
        is_new.get().then_some(()).ok_or_else(|| exists(path))
    })
}

fn exists(path: &Path) -> Error {
    let message = format!("{}: the file exists; --force replaces it", shown(path));
    Error::Custom(message.into())
}

pub(super) fn calibrate(args: &Calibrate, json: bool) -> Result<()> {
    let corpora = args.dirs.iter().map(|dir| args.reading.corpus(dir));
    let corpora = corpora.collect::<Result<Vec<_>>>()?;
    let augmentation = augmentation(&args.settings, &args.reading)?;
    let report = Gallery::update(&args.gallery, |gallery| {
        progress::watch(|progress| gallery.calibrate_with(&corpora, &augmentation, progress))
    });
    warn(&corpora, &augmentation);
    let report = report?;
    let mut text = format!(
        "calibrated on {} enrolled speakers and {} strangers; the gallery is open-set\n\
         on the {} trials that it was fitted to: EER {}, Cllr {:.3}",
        report.speakers,
        report.strangers,
        report.target_trials + report.non_target_trials,
        percent(report.equal_error_rate),
        report.cllr,
    );
    if let Some(rates) = report.held_out {
        text += &format!(
            "\non each folder in turn, fitted to the others: {} named; strangers {}, and {} at most",
            percent(rates.named),
            percent(rates.strangers_named),
            percent(rates.most_strangers_named),
        );
    }
    output::either(json, &report, text)
}
