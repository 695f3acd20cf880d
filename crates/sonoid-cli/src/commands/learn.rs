//! `train` and `calibrate`.

use std::{cell::Cell, path::Path};

use anyhow::Result;
use serde_json::json;
use sonoid::{Error, Gallery};

use super::{check_destination, recipe};
use crate::{
    args::{Calibrate, Train},
    output, progress,
    text::{percent, shown},
};

pub(super) fn train(args: &Train, json: bool) -> Result<()> {
    check_destination(&args.gallery)?;
    if !args.force && args.gallery.exists() {
        return Err(exists(&args.gallery).into());
    }
    let recipe = recipe::find(&args.recipe)?;
    let corpus = args.reading.corpus(&args.dir)?;
    let noises = args.reading.noises(&args.noise)?;
    let gallery = progress::watch(|progress| Gallery::train(&recipe, &corpus, &noises, progress))?;
    if args.force {
        gallery.overwrite(&args.gallery)?;
    } else {
        save_new(gallery, &args.gallery)?;
    }

    let name = recipe::name(&recipe);
    let (speakers, recordings) = (corpus.speakers().len(), corpus.recordings().count());
    output::either(
        json,
        &json!({ "recipe": name, "speakers": speakers, "recordings": recordings, "open_set": false }),
        format_args!("trained the {name} recipe on {recordings} recordings of {speakers} speakers"),
    )?;
    output::warning(
        "the gallery is closed-set, so it cannot answer \"unknown\" or verify, until you enrol \
         speakers and run `sonoid calibrate`",
    );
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

pub(super) fn calibrate(args: &Calibrate, json: bool) -> Result<()> {
    let corpus = args.reading.corpus(&args.dir)?;
    let report = Gallery::update(&args.gallery, |gallery| {
        progress::watch(|progress| gallery.calibrate(&corpus, progress))
    })?;
    let value = json!({
        "speakers": report.speakers,
        "strangers": report.strangers,
        "target_trials": report.target_trials,
        "non_target_trials": report.non_target_trials,
        "equal_error_rate": report.equal_error_rate,
        "cllr": report.cllr,
    });
    let text = format!(
        "calibrated on {} enrolled speakers and {} strangers; the gallery is open-set\n\
         on the {} degraded trials that it was fitted to: EER {}, Cllr {:.3}",
        report.speakers,
        report.strangers,
        report.target_trials + report.non_target_trials,
        percent(report.equal_error_rate),
        report.cllr,
    );
    output::either(json, &value, text)
}
