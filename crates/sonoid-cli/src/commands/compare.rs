//! `compare`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use sonoid::{Audio, Verification, evaluation::Detection};

use super::verify::{grounds, status};
use crate::{
    Status,
    args::Compare,
    inputs, output, progress,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{NO_SPEECH, shown},
    trials::{self, Trial},
};

#[derive(Serialize)]
struct Scored<'a> {
    #[serde(flatten)]
    trial: &'a Trial,
    #[serde(flatten)]
    result: &'a Verification,
}

#[derive(Serialize)]
struct Summary {
    trials: usize,
    #[serde(flatten)]
    detection: Detection,
}

pub(super) fn run(args: &Compare, json: bool) -> Result<Status> {
    let [first, second] = match (&args.trials, &args.files[..]) {
        (Some(list), _) => return score_list(args, list, json).map(|()| Status::Success),
        (None, [first, second]) => [first, second].map(|file| args.reading.speech(file)),
        (None, _) => bail!("give two recordings, or --trials"),
    };
    inputs::check_standard_input(&args.files)?;
    let gallery = inputs::model(args.gallery.as_deref())?;
    let result = gallery.compare_with(&first?, &second?, args.false_accept)?;
    output::warnings(result.warnings());
    let verdict = if result.is_accepted() {
        "accepted"
    } else {
        "rejected"
    };
    let text = format!("{verdict} as the same voice: {}", grounds(&result));
    output::either(json, &result, text)?;
    Ok(status(&result))
}

fn score_list(args: &Compare, list: &Path, json: bool) -> Result<()> {
    let gallery = inputs::model(args.gallery.as_deref())?;
    let trials = trials::read(list).with_context(|| shown(list))?;
    let (recordings, pairs) = open(args, &trials).with_context(|| shown(list))?;
    let results = progress::watch(|progress| {
        gallery.compare_pairs(&recordings, &pairs, args.false_accept, progress)
    })?;
    print(&trials, &results, json)?;
    // A recording is in many trials.
    let mut seen = BTreeSet::new();
    let warnings = results.iter().flat_map(Verification::warnings);
    output::warnings(warnings.filter(|warning| seen.insert(warning.to_string())));

    let labels: Vec<_> = trials.iter().filter_map(|trial| trial.target).collect();
    if labels.contains(&true) && labels.contains(&false) {
        let detection = Detection::of_trials(results.into_iter().zip(labels))?;
        let trials = trials.len();
        let text = format!(
            "\n{trials} trials: EER {:.2}%, minDCF {:.3}",
            100.0 * detection.equal_error_rate,
            detection.min_detection_cost
        );
        output::either(json, &Summary { trials, detection }, text)?;
    } else if !labels.is_empty() {
        output::warning("EER and minDCF need both target and non-target trials");
    }
    Ok(())
}

/// Each recording once, and the trials as indices into them.
fn open(args: &Compare, trials: &[Trial]) -> Result<(Vec<Audio>, Vec<[usize; 2]>)> {
    let mut root = trials::Root::new(args.root.as_deref());
    let (mut indices, mut recordings, mut pairs) = (BTreeMap::new(), Vec::new(), Vec::new());
    for trial in trials {
        let mut index = |name: &'_ String| -> Result<usize> {
            if let Some(&known) = indices.get(name) {
                return Ok(known);
            }
            let file = root
                .find(name)
                .with_context(|| format!("line {}", trial.line))?;
            recordings.push(args.reading.speech(&file)?);
            indices.insert(name.clone(), recordings.len() - 1);
            Ok(recordings.len() - 1)
        };
        pairs.push([index(&trial.first)?, index(&trial.second)?]);
    }
    Ok((recordings, pairs))
}

fn print(trials: &[Trial], results: &[Verification], json: bool) -> Result<()> {
    let mut scored = trials.iter().zip(results);
    if json {
        return scored.try_for_each(|(trial, result)| output::json(&Scored { trial, result }));
    }
    let row = |(trial, result): (&Trial, &Verification)| {
        [
            shown(&trial.first),
            shown(&trial.second),
            result
                .score()
                .map_or(NO_SPEECH.into(), |score| format!("{score:.2}")),
            if result.is_accepted() { "yes" } else { "no" }.into(),
        ]
    };
    let columns = [
        Left("FIRST"),
        Left("SECOND"),
        Right("SCORE"),
        Left("ACCEPTED"),
    ];
    Table::print(&columns, &Vec::from_iter(scored.map(row)))
}
