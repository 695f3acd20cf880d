//! `calibrate`.

use anyhow::Result;
use serde_json::json;
use sonoid::{CalibrationReport, Error, Gallery, HeldOutRates};

use crate::{args::Calibrate, output, progress, text::percent};

pub(super) fn run(args: &Calibrate, json: bool) -> Result<()> {
    if args.undo {
        let nothing = || Error::Custom("the gallery has no earlier calibration".into());
        Gallery::update(&args.gallery, |gallery| {
            gallery.undo_calibration().then_some(()).ok_or_else(nothing)
        })?;
        let text = "went back to the calibration before the last";
        return output::either(json, &json!({ "undone": true }), text);
    }
    let corpora = args.dirs.iter().map(|dir| args.reading.corpus(dir));
    let corpora = corpora.collect::<Result<Vec<_>>>()?;
    let augmentation = args.settings.augmentation(&args.reading)?;
    let report = Gallery::update(&args.gallery, |gallery| {
        progress::watch(|progress| gallery.calibrate_with(&corpora, &augmentation, progress))
    })?;
    output::warnings(&report.warnings);
    output::either(json, &report, describe(&report))
}

fn describe(report: &CalibrationReport) -> String {
    let voices = format!(
        "{} enrolled speakers and {} strangers",
        report.speakers, report.strangers
    );
    let outcome = match (report.is_applied, report.before) {
        (false, _) => format!("kept the calibration, because a fit to {voices} did worse"),
        (true, Some(_)) => format!("calibrated on {voices}; `calibrate --undo` goes back"),
        (true, None) => format!("calibrated on {voices}; the gallery is open-set"),
    };
    let fit = format!(
        "on the {} trials of the fit: EER {}, Cllr {:.3}",
        report.target_trials + report.non_target_trials,
        percent(report.equal_error_rate),
        report.cllr,
    );
    let line = |label, rates: HeldOutRates| {
        format!(
            "{label}: {} named; strangers {}, and {} in the worst folder",
            percent(rates.named),
            percent(rates.strangers_named),
            percent(rates.most_strangers_named),
        )
    };
    let mut lines = vec![outcome, fit];
    lines.extend(report.held_out.map(|it| line("on voices left out", it)));
    lines.extend(report.before.map(|it| line("on those, before", it)));
    lines.join("\n")
}
