//! `identify`.

use std::{num::NonZeroUsize, path::Path};

use anyhow::Result;
use sonoid::{Candidate, Decision, Gallery, Identification};

use crate::{
    Status,
    args::Identify,
    ordered::Files,
    output::{self, OfFile},
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{CLOSED_SET, NO_SPEECH, UNKNOWN, shown},
};

const TOP_IN_JSON: usize = 5;

pub(super) fn run(args: &Identify, json: bool) -> Result<Status> {
    let files = Files::find(&args.paths)?;
    let gallery = Gallery::load(&args.gallery)?;
    let top = args
        .top
        .map_or(if json { TOP_IN_JSON } else { 1 }, NonZeroUsize::get);
    let options = args.judging.options(&gallery)?.top(top);
    let identify = |file: &Path| {
        let audio = args.times.of(args.reading.speech(file)?);
        Ok(gallery.identify_with(&audio, &options)?)
    };

    let table = (!json).then(|| table(files.paths(), &gallery, args.judging.is_open_set(&gallery)));
    table.as_ref().map(Table::print_titles).transpose()?;
    files.report("identifying", json, identify, |file, result| {
        output::warnings(result.warnings());
        match &table {
            Some(table) => print_rows(table, file, &result),
            None => output::json(&OfFile::new(file, result)),
        }
    })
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

fn print_rows(table: &Table, file: &Path, result: &Identification) -> Result<()> {
    let decision = match result.decision() {
        Decision::Known(who) => shown(who.speaker()),
        Decision::Unknown => UNKNOWN.into(),
        Decision::NoSpeech => NO_SPEECH.into(),
        Decision::ClosedSet(who) => shown(who.speaker()) + CLOSED_SET,
    };
    let cells = |who: &Candidate| [shown(who.speaker()), format!("{:.2}", who.score())];
    let mut ranking = result.ranking().iter().map(cells);
    let [closest, score] = ranking.next().unwrap_or_default();
    let speech = format!("{:.1} s", result.speech_seconds());
    table.print_row(&[&shown(file), &decision, &speech, &closest, &score])?;
    ranking.try_for_each(|[next, score]| table.print_row(&["", "", "", &next, &score]))
}
