//! `evaluate`.

use std::{fs, num::NonZeroUsize, path::Path};

use anyhow::{Context, Result};
use sonoid::{
    Audio, Corpus, Error, Gallery,
    evaluation::{Evaluation, Protocol},
    scoring::metrics::Rate,
};

use crate::{
    args::Evaluate,
    output, plot, progress,
    scores::Scores,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{condition, percent, shown},
};

pub(super) fn run(args: &Evaluate, json: bool) -> Result<()> {
    let gallery = Gallery::load(&args.gallery)?;
    let (corpus, mut files) = args.reading.corpus_and_files(&args.dir)?;
    let mut protocol = Protocol {
        strangers: Corpus::default(),
        noises: args.reading.noises(&args.noise)?,
        snrs_db: args.snr.clone(),
        seed: args.seed,
        options: args.judging.options(&gallery)?,
    };
    if let Some(folder) = &args.strangers {
        let (strangers, more_files) = args.reading.corpus_and_files(folder)?;
        protocol.strangers = strangers;
        files.extend(more_files);
    }
    if let Some(folder) = &args.plot {
        fs::create_dir_all(folder).with_context(|| shown(folder))?;
    }
    let top = args.top.map_or(usize::MAX, NonZeroUsize::get);
    let create = |path| Scores::create(path, top);
    let mut scores = args.scores.as_deref().map(create).transpose()?;

    let results = progress::watch(|progress| {
        gallery.evaluate_each(&corpus, &protocol, progress, |answer| {
            let add = |scores: &mut Scores<'_>| scores.add(&files[answer.clip], answer);
            let written = scores.as_mut().map_or(Ok(()), add);
            written.map_err(|error| Error::Custom(error.into()))
        })
    });
    output::warnings([corpus.warnings(), protocol.strangers.warnings()].concat());
    output::warnings(protocol.noises.iter().flat_map(Audio::warnings));
    let results = results.map_err(|error| match error {
        Error::NotEnrolled(_) => anyhow::anyhow!(
            "{}: {error}; other people's clips go in --strangers",
            shown(&args.dir)
        ),
        other => other.into(),
    })?;
    scores.map(Scores::finish).transpose()?;

    if json {
        results.iter().try_for_each(output::json)?;
    } else {
        print(&results)?;
    }
    args.plot
        .as_deref()
        .map(|folder| draw(folder, &results))
        .transpose()?;
    Ok(())
}

fn print(results: &[Evaluation]) -> Result<()> {
    let or_dash = |cell: Option<String>| cell.unwrap_or("-".into());
    let ranking = |result: &Evaluation| {
        let detection = result.detection.as_ref();
        [
            condition(result.snr_db),
            result.error.trials.to_string(),
            result.error.to_string(),
            or_dash(detection.map(|d| format!("{:.2}%", 100.0 * d.equal_error_rate))),
            or_dash(detection.map(|d| format!("{:.3}", d.min_detection_cost))),
            or_dash(detection.and_then(|d| Some(format!("{:.3}", d.cllr?)))),
        ]
    };
    let columns = [
        Left("CONDITION"),
        Right("CLIPS"),
        Right("ERROR (95% INTERVAL)"),
        Right("EER"),
        Right("MINDCF"),
        Right("CLLR"),
    ];
    Table::print(&columns, &Vec::from_iter(results.iter().map(ranking)))?;

    let decisions = |result: &Evaluation| {
        let rates = result.open_set?;
        let cell = |rate: Option<Rate>| or_dash(rate.map(|rate| percent(rate.fraction)));
        Some([
            condition(result.snr_db),
            cell(rates.named_rightly),
            cell(rates.named_wrongly),
            cell(rates.missed),
            or_dash(rates.strangers_named.map(|rate| rate.to_string())),
        ])
    };
    let rows: Vec<_> = results.iter().filter_map(decisions).collect();
    if rows.is_empty() {
        return Ok(());
    }
    output::line("")?;
    let columns = [
        Left("CONDITION"),
        Right("RIGHT NAME"),
        Right("WRONG NAME"),
        Right("NO NAME"),
        Right("STRANGERS NAMED"),
    ];
    Table::print(&columns, &rows)
}

fn draw(folder: &Path, results: &[Evaluation]) -> Result<()> {
    let errors = results.iter().map(|result| plot::ErrorPoint {
        snr_db: result.snr_db,
        error: plot::Interval {
            fraction: result.error.fraction,
            low: result.error.low,
            high: result.error.high,
        },
    });
    let series = [("error".into(), errors.collect())];
    plot::save(&folder.join("error.svg"), plot::error_against_snr(&series))?;
    if results.iter().all(|result| result.detection.is_some()) {
        plot::save(&folder.join("det.svg"), plot::det(results))?;
        plot::save(&folder.join("scores.svg"), plot::scores(results))?;
    } else {
        output::warning("the DET curve and the scores need a second speaker or --strangers");
    }
    results.iter().try_for_each(|result| {
        let suffix = result.snr_db.map(|snr_db| format!("_{snr_db}dB"));
        let name = format!("confusion{}.svg", suffix.unwrap_or_default());
        plot::save(&folder.join(name), plot::confusion(result))
    })
}
