//! `identify`: many files at once, printed in order.

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use serde::Serialize;
use sonoid::{Decision, Gallery, Identification};

use crate::{
    Status,
    args::Identify,
    inputs,
    output::{self, FileName},
    progress,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{CLOSED_SET, NO_SPEECH, UNKNOWN, shown},
};

const TOP_IN_JSON: usize = 5;

/// What is printed of an identification.
#[derive(Serialize)]
struct Answer {
    decision: &'static str,
    speaker: Option<String>,
    speech_seconds: f32,
    ranking: Vec<Ranked>,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct Ranked {
    speaker: String,
    score: f32,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    file: FileName<'a>,
    #[serde(flatten)]
    answer: Option<&'a Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(super) fn run(args: &Identify, json: bool) -> Result<Status> {
    inputs::check_standard_input(&args.paths)?;
    let gallery = Gallery::load(&args.gallery)?;
    let options = args.judging.options(&gallery)?;
    let top = args
        .top
        .map_or(if json { TOP_IN_JSON } else { 1 }, NonZeroUsize::get);

    // A folder that cannot be searched keeps its place, and is reported as a bad file is.
    let mut jobs: Vec<(PathBuf, Option<String>)> = Vec::new();
    for path in &args.paths {
        match inputs::files(path) {
            Ok(files) => jobs.extend(files.into_iter().map(|file| (file, None))),
            Err(error) => jobs.push((path.clone(), Some(error.to_string()))),
        }
    }
    let identify = |(file, fault): &(PathBuf, Option<String>)| {
        if let Some(fault) = fault {
            return Err(anyhow!(fault.clone()));
        }
        let result = gallery.identify_with(&args.reading.speech(file)?, &options)?;
        Ok(Answer::new(&result, top))
    };

    let files = jobs.iter().map(|(file, _)| file.as_path());
    let table = (!json).then(|| table(files, &gallery, args.judging.is_open_set(&gallery)));
    table.as_ref().map(Table::print_titles).transpose()?;
    let bar = progress::bar("identifying", jobs.len());
    let mut status = Status::Success;
    map_in_order(&jobs, identify, |(file, _), result| {
        bar.inc(1);
        if result.is_err() {
            status = Status::Failure;
        }
        bar.suspend(|| print(file, &result, table.as_ref()))
    })?;
    Ok(status)
}

impl Answer {
    fn new(result: &Identification, top: usize) -> Self {
        let (decision, text) = match result.decision() {
            Decision::Known(who) => ("known", shown(who.speaker())),
            Decision::Unknown => ("unknown", UNKNOWN.into()),
            Decision::NoSpeech => ("no-speech", NO_SPEECH.into()),
            Decision::ClosedSet(who) => ("closed-set", shown(who.speaker()) + CLOSED_SET),
        };
        let ranking = result.ranking().iter().take(top).map(|candidate| Ranked {
            speaker: candidate.speaker().into(),
            score: candidate.score(),
        });
        Self {
            decision,
            speaker: result.decision().speaker().map(Into::into),
            speech_seconds: result.speech_seconds(),
            ranking: ranking.collect(),
            text,
        }
    }
}

fn table<'a>(files: impl Iterator<Item = &'a Path>, gallery: &Gallery, is_open_set: bool) -> Table {
    let mut table = Table::new(&[
        Left("FILE"),
        Left("SPEAKER"),
        Right("SPEECH"),
        Left("CLOSEST"),
        Right("SCORE"),
    ]);
    files.for_each(|file| table.make_room(&[shown(file).as_str(), NO_SPEECH]));
    let suffix = if is_open_set { "" } else { CLOSED_SET };
    for speaker in gallery.speakers() {
        let name = shown(speaker.name());
        table.make_room(&["", &format!("{name}{suffix}"), "", &name, "-100.00"]);
    }
    table
}

/// Prints a row of the table, or JSON if there is none.
fn print(file: &Path, result: &Result<Answer>, table: Option<&Table>) -> Result<()> {
    let error = result.as_ref().err().map(crate::explain);
    error.iter().for_each(output::error);
    let answer = result.as_ref().ok();
    let Some(table) = table else {
        let file = FileName::new(file);
        return output::json(&Line {
            file,
            answer,
            error,
        });
    };
    let Some(answer) = answer else {
        return Ok(());
    };
    let mut ranking = answer.ranking.iter();
    let cells = |ranked: &Ranked| [shown(&ranked.speaker), format!("{:.2}", ranked.score)];
    let [closest, score] = ranking.next().map(cells).unwrap_or_default();
    let speech = format!("{:.1} s", answer.speech_seconds);
    table.print_row(&[&shown(file), &answer.text, &speech, &closest, &score])?;
    ranking
        .map(cells)
        .try_for_each(|[next, score]| table.print_row(&["", "", "", &next, &score]))
}

/// Runs `task` on all cores, and hands `sink` each result as soon as those before it are in. It
/// stops early if nobody reads the output.
fn map_in_order<T: Sync, U: Send>(
    jobs: &[T],
    task: impl Fn(&T) -> U + Sync,
    mut sink: impl FnMut(&T, U) -> Result<()>,
) -> Result<()> {
    if let [only] = jobs {
        return sink(only, task(only));
    }
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let task = &task;
        scope.spawn(move || {
            let jobs = jobs.iter().enumerate().par_bridge();
            jobs.try_for_each(|(index, job)| sender.send((index, task(job))).ok())
        });
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (index, result) in receiver.iter().take_while(|_| !output::is_closed()) {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                sink(&jobs[next], result)?;
                next += 1;
            }
        }
        Ok(())
    })
}
