//! SRT and WebVTT.

use std::ops::Range;

use subcue::{Cue, Format, Subtitles, Warning};

use super::invalid;
use crate::{Result, Timeline, Turn};

pub(super) fn parse(text: &str) -> Result<Subtitles> {
    let file = match text.trim_start().starts_with("WEBVTT") {
        true => subcue::parse_vtt(text.trim_start().as_bytes()),
        false => subcue::parse_srt(text.as_bytes()),
    };
    let file = file.map_err(invalid)?;
    if file.cues.is_empty() {
        return Err(invalid("it has no cues with times"));
    }
    for warning in &file.warnings {
        if let Warning::StrayText { line } = warning {
            return Err(invalid(format_args!(
                "line {line} is in no cue; delete it, or the blank line before it"
            )));
        }
    }
    Ok(file)
}

pub(super) fn seconds(cue: &Cue) -> Range<f64> {
    cue.start.0 as f64 / 1e3..cue.end.0 as f64 / 1e3
}

pub(super) fn with_speakers(mut file: Subtitles, timeline: &Timeline) -> String {
    for cue in file.cues.iter_mut().filter(|cue| !cue.text.is_empty()) {
        let Some(turn) = timeline.turn_at(seconds(cue)) else {
            continue;
        };
        cue.text = match file.format {
            Format::Vtt => with_voice_tags(cue, timeline),
            _ => format!("[{}] {}", without_markup(&label(turn)), cue.text),
        };
    }
    String::from_utf8_lossy(&file.compose().0).into_owned()
}

/// A name is quoted if it could be taken for a stranger's label.
fn label(turn: &Turn) -> String {
    match turn.speaker() {
        Some(name) if name.starts_with("unknown-") => format!("\"{name}\""),
        Some(name) => name.into(),
        None => format!("unknown-{}", turn.voice()),
    }
}

/// SRT has no escapes, so what players take for markup becomes its full-width form.
fn without_markup(name: &str) -> String {
    let widen = |character| match character {
        '<' => '＜',
        '>' => '＞',
        '{' => '｛',
        '}' => '｝',
        other => other,
    };
    name.chars().map(widen).collect()
}

fn with_voice_tags(cue: &Cue, timeline: &Timeline) -> String {
    let parts = timed_parts(cue);
    let ends = parts.iter().skip(1).map(|&(start, _)| start);
    let (mut text, mut voice) = (String::new(), None);
    for ((start, part), end) in parts.iter().zip(ends.chain([seconds(cue).end])) {
        let turn = timeline.turn_at(*start..end);
        if let Some(turn) = turn.filter(|it| !part.is_empty() && voice != Some(it.voice())) {
            let name = label(turn).replace('&', "&amp;");
            let name = name.replace('<', "&lt;").replace('>', "&gt;");
            let close = if voice.is_some() { "</v>" } else { "" };
            text += &format!("{close}<v {name}>");
            voice = Some(turn.voice());
        }
        text += part;
    }
    text
}

/// A cue's text without its voice tags, cut before each timestamp, and the time of each part.
fn timed_parts(cue: &Cue) -> Vec<(f64, String)> {
    let mut pieces = cue.text.split('<');
    let mut part = (seconds(cue).start, pieces.next().unwrap_or("").to_owned());
    let mut parts = Vec::new();
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, rest)) if tag == "/v" || tag.starts_with("v ") || tag.starts_with("v.") => {
                part.1 += rest;
            }
            other => {
                if let Some(time) = other.and_then(|(tag, _)| timestamp(tag)) {
                    parts.push(std::mem::replace(&mut part, (time, String::new())));
                }
                part.1.extend(["<", piece]);
            }
        }
    }
    parts.push(part);
    parts
}

/// The seconds of `[HH:]MM:SS.mmm`.
fn timestamp(tag: &str) -> Option<f64> {
    let add = |sum: f64, part: &str| Some(60.0 * sum + part.parse::<f64>().ok()?);
    tag.split(':')
        .try_fold(0.0, add)
        .filter(|_| tag.contains(':'))
}
