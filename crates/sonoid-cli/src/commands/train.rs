//! `train`.

use std::{cell::Cell, path::Path};

use anyhow::Result;
use serde::Serialize;
use sonoid::{Error, Gallery, TrainingReport};

use super::{neural::Model, recipe};
use crate::{
    args::Train,
    destination, output, progress,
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

pub(super) fn run(args: &Train, json: bool) -> Result<()> {
    destination::check_folder(&args.gallery)?;
    if args.force {
        destination::check_gallery(&args.gallery)?;
    } else if args.gallery.exists() {
        return Err(exists(&args.gallery).into());
    }
    let recipe = recipe::find(&args.recipe)?;
    let model = args.model.as_deref().map(Model::open).transpose()?;
    let corpus = args.reading.corpus(&args.dir)?;
    let augmentation = args.settings.augmentation(&args.reading)?;
    let (gallery, used, fit) = progress::watch(|progress| match &model {
        Some(model) => model
            .train(&corpus, &augmentation, progress)
            .map(|(gallery, fit)| (gallery, None, Some(fit))),
        None => Gallery::train_with(&recipe, &corpus, &augmentation, progress)
            .map(|(gallery, used)| (gallery, used, None)),
    })?;
    let open_set = gallery.is_open_set();
    output::warnings(corpus.warnings());
    output::warnings(augmentation.warnings());
    if args.force {
        destination::check_gallery(&args.gallery)?;
        gallery.overwrite(&args.gallery)?;
    } else {
        save_new(gallery, &args.gallery)?;
    }

    let name = model.map_or(recipe::name(&recipe), |_| "onnx");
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
    if let Some(fit) = &fit {
        text = format!(
            "fitted a cohort and the decision on a sample of {speakers} speakers; the gallery is open-set\n\
             on the {} trials of {} voices that it was fitted to: EER {}, Cllr {:.3}",
            fit.target_trials + fit.non_target_trials,
            fit.strangers,
            percent(fit.equal_error_rate),
            fit.cllr,
        );
    }
    let row = Trained {
        recipe: name,
        speakers,
        recordings,
        open_set,
        used,
    };
    output::either(json, &row, text)?;
    if !open_set {
        output::warning(
            "the gallery is closed-set, so it cannot answer \"unknown\" or verify, until you enrol \
             speakers and run `sonoid calibrate`",
        );
    }
    Ok(())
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
