//! `timeline` and `diarize`.

use std::{fs::File, io::Read, num::NonZeroUsize, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use sonoid::{
    Audio, Gallery, IdentifyOptions, Reference, Timeline, TimelineOptions, Transcript, Turn,
    scoring::metrics::{DerOptions, DiarizationError},
};

use crate::{
    args::{Enroll, Turns},
    inputs, output, plot, progress,
    table::{
        Column::{self, Left, Right},
        Table,
    },
    text::{clock, percent, rttm_field, shown, stranger},
};

pub(super) const COLUMNS: [Column; 4] =
    [Right("FROM"), Right("TO"), Right("VOICE"), Left("SPEAKER")];
/// Whisper's JSON for a day of speech, word by word, has about a quarter of this.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// Without a gallery, nobody is enrolled.
pub(super) fn run(gallery: Option<&Path>, args: &Turns, json: bool) -> Result<()> {
    ensure!(!(args.rttm && json), "choose one of --rttm and --json");
    if let Some(file) = &args.plot {
        plot::KIND.check(file)?;
    }
    let transcript = args.transcript.as_deref();
    let transcript = transcript
        .map(|file| parse(file, Transcript::parse))
        .transpose()?;
    let reference = args.reference.as_deref();
    let reference =
        reference.map(|file| parse(file, |it| Reference::from_rttm(it, &recording(args))));
    let reference = reference.transpose()?;
    let gallery = inputs::model(gallery)?;
    let options = args.judging.options_even_if_empty(&gallery)?;
    let audio = args.reading.speech(&args.file)?;
    let timeline = timeline(&gallery, &audio, options, args.speakers)?;

    let turns = timeline.turns();
    if let Some(transcript) = transcript {
        let transcript = if json {
            transcript.into_json()
        } else {
            transcript
        };
        output::line(transcript.with_speakers(&timeline).trim_end_matches('\n'))?;
    } else if let Some(reference) = reference {
        print_error(&reference, &timeline, args, json)?;
    } else if json {
        turns.iter().try_for_each(output::json)?;
    } else if args.rttm {
        print_rttm(turns, args)?;
    } else {
        Table::print(&COLUMNS, &Vec::from_iter(turns.iter().map(row)))?;
    }
    output::warnings(timeline.warnings());
    if turns.is_empty() {
        output::warning("the recording holds no speech");
    } else {
        warn_if_closed_set(&gallery, &args.judging);
    }
    match &args.plot {
        Some(file) => plot::save(file, plot::turns(&timeline)),
        None => Ok(()),
    }
}

/// The speech of the voice that `enroll --voice` names, as `timeline` shows it with that gallery.
pub(super) fn voice_audio(args: &Enroll, voice: usize) -> Result<Audio> {
    let file = match &args.paths[..] {
        [file] if !inputs::is_standard_input(file) && !file.is_dir() => file,
        _ => bail!("--voice takes one file, which is read twice and so cannot be a pipe"),
    };
    let (audio, options) = (args.reading.speech(file)?, IdentifyOptions::default());
    let gallery = inputs::model(args.gallery.exists().then_some(&args.gallery))?;
    let timeline = timeline(&gallery, &audio, options, args.speakers)?;
    timeline
        .audio_of(voice, &audio)
        .with_context(|| shown(file))
}

fn timeline(
    gallery: &Gallery,
    audio: &Audio,
    options: IdentifyOptions,
    voices: Option<NonZeroUsize>,
) -> sonoid::Result<Timeline> {
    let mut options = TimelineOptions::from(options);
    if let Some(count) = voices {
        options = options.voices(count);
    }
    progress::watch(|progress| gallery.timeline_with(audio, options, progress))
}

pub(super) fn row(turn: &Turn) -> [String; 4] {
    [
        clock(turn.seconds().start),
        clock(turn.seconds().end),
        turn.voice().to_string(),
        turn.speaker().map_or_else(|| stranger(turn), shown),
    ]
}

pub(super) fn warn_if_closed_set(gallery: &Gallery, judging: &inputs::Judging) {
    if gallery.speakers().len() > 0 && !judging.is_open_set(gallery) {
        output::warning("the answers are closed-set, so a stranger gets the closest name");
    }
}

/// Reads a text file that is handed on, so that no character may be replaced.
fn parse<T>(file: &Path, parse: impl FnOnce(&str) -> sonoid::Result<T>) -> Result<T> {
    let read = || {
        let mut bytes = Vec::new();
        let length = File::open(file)?
            .take(MAX_TEXT_BYTES + 1)
            .read_to_end(&mut bytes)?;
        ensure!(
            length as u64 <= MAX_TEXT_BYTES,
            "it is over {MAX_TEXT_BYTES} bytes"
        );
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_malformed, "it is not UTF-8 text; save it as UTF-8");
        Ok(parse(&text)?)
    };
    read().with_context(|| shown(file))
}

/// What RTTM calls the recording.
fn recording(args: &Turns) -> String {
    let stem = args.file.file_stem();
    let stem = stem.filter(|_| !inputs::is_standard_input(&args.file));
    stem.map_or("stdin".into(), rttm_field)
}

fn print_rttm(turns: &[Turn], args: &Turns) -> Result<()> {
    let (recording, channel) = (recording(args), args.reading.channel.unwrap_or(1));
    turns.iter().try_for_each(|turn| {
        let (start, length) = (
            turn.seconds().start,
            turn.seconds().end - turn.seconds().start,
        );
        let speaker = turn.speaker().map_or_else(|| stranger(turn), rttm_field);
        output::line(format_args!(
            "SPEAKER {recording} {channel} {start:.3} {length:.3} <NA> <NA> {speaker} <NA> <NA>"
        ))
    })
}

#[derive(Serialize)]
struct Scored {
    der: f64,
    #[serde(flatten)]
    seconds: DiarizationError,
}

fn print_error(reference: &Reference, timeline: &Timeline, args: &Turns, json: bool) -> Result<()> {
    let mut options = DerOptions::default();
    options.collar_seconds = args.collar.unwrap_or(0.0);
    options.skips_overlap = args.skip_overlap;
    let seconds = reference.score(timeline, options)?;
    let der = seconds.rate();
    let text = format!(
        "DER {}: of {:.1} s of speech, {:.1} s missed and {:.1} s confused; {:.1} s of false alarm",
        percent(der),
        seconds.speech,
        seconds.missed,
        seconds.confused,
        seconds.false_alarm,
    );
    output::either(json, &Scored { der, seconds }, text)
}
