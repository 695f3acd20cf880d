//! `timeline`.

use anyhow::{Result, ensure};
use sonoid::{Gallery, Turn};

use crate::{
    args::Timeline,
    inputs, output, plot, progress,
    table::{
        Column::{Left, Right},
        Table,
    },
    text::{UNKNOWN, clock, rttm_field, shown},
};

pub(super) fn run(args: &Timeline, json: bool) -> Result<()> {
    ensure!(!(args.rttm && json), "choose one of --rttm and --json");
    if let Some(file) = &args.plot {
        plot::KIND.check(file)?;
    }
    let gallery = Gallery::load(&args.gallery)?;
    let options = args.judging.options(&gallery)?;
    let audio = args.reading.speech(&args.file)?;
    let timeline = progress::watch(|progress| gallery.timeline_with(&audio, &options, progress))?;

    let turns = timeline.turns();
    if json {
        turns.iter().try_for_each(output::json)?;
    } else if args.rttm {
        print_rttm(turns, args)?;
    } else {
        let row = |turn: &Turn| {
            let speaker = turn.speaker().map_or(UNKNOWN.into(), shown);
            [
                clock(turn.seconds().start),
                clock(turn.seconds().end),
                speaker,
            ]
        };
        let rows: Vec<_> = turns.iter().map(row).collect();
        Table::print(&[Right("FROM"), Right("TO"), Left("SPEAKER")], &rows)?;
    }
    output::warnings(timeline.warnings());
    if turns.is_empty() {
        output::warning("the recording holds no speech");
    } else if !args.judging.is_open_set(&gallery) {
        output::warning("the answers are closed-set, so a stranger gets the closest name");
    }
    match &args.plot {
        Some(file) => plot::save(file, plot::turns(&timeline)),
        None => Ok(()),
    }
}

fn print_rttm(turns: &[Turn], args: &Timeline) -> Result<()> {
    let stem = args.file.file_stem();
    let stem = stem.filter(|_| !inputs::is_standard_input(&args.file));
    let recording = stem.map_or("stdin".into(), rttm_field);
    let channel = args.reading.channel.unwrap_or(1);
    turns.iter().try_for_each(|turn| {
        let (start, length) = (
            turn.seconds().start,
            turn.seconds().end - turn.seconds().start,
        );
        let speaker = turn.speaker().map_or(UNKNOWN.into(), rttm_field);
        output::line(format_args!(
            "SPEAKER {recording} {channel} {start:.3} {length:.3} <NA> <NA> {speaker} <NA> <NA>"
        ))
    })
}
