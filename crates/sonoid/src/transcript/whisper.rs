//! The JSON of Whisper and its kin. They nest differently, so whatever has text and times counts.

use std::ops::Range;

use serde_json::{Map, Value};

use super::invalid;
use crate::{Result, Timeline, Turn};

pub(super) fn parse(text: &str) -> Result<Value> {
    let value = serde_json::from_str(text).map_err(invalid)?;
    match has_timed_text(&value) {
        true => Ok(value),
        false => Err(invalid(
            "nothing in it has `text` or `word` with `start` and `end` as numbers",
        )),
    }
}

pub(super) fn with_speakers(mut value: Value, timeline: &Timeline) -> String {
    attribute(&mut value, timeline, None);
    value.to_string()
}

fn has_timed_text(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_timed_text),
        Value::Object(it) => {
            (has_text(it) && seconds(it).is_some()) || it.values().any(has_timed_text)
        }
        _ => false,
    }
}

fn has_text(object: &Map<String, Value>) -> bool {
    let is_text = |key| object.get(key).is_some_and(Value::is_string);
    is_text("text") || is_text("word")
}

/// `start` and `end`, or `timestamp` as in Transformers, or `offsets` as in whisper.cpp.
fn seconds(object: &Map<String, Value>) -> Option<Range<f64>> {
    let (start, end, per_second) = match (object.get("timestamp"), object.get("offsets")) {
        (Some(Value::Array(pair)), _) => (pair.first(), pair.get(1), 1.0),
        (_, Some(offsets)) => (offsets.get("from"), offsets.get("to"), 1e3),
        _ => (object.get("start"), object.get("end"), 1.0),
    };
    let start = start?.as_f64()?;
    let end = end.and_then(Value::as_f64).unwrap_or(start);
    Some(start / per_second..end / per_second)
}

/// Gives all text in `value` its speaker, and returns the turn of `value` itself. A word without
/// times, as WhisperX leaves numbers, has the `inherited` one: that of the word before, or of its segment.
fn attribute<'a>(
    value: &mut Value,
    timeline: &'a Timeline,
    inherited: Option<&'a Turn>,
) -> Option<&'a Turn> {
    match value {
        Value::Array(items) => {
            let next = |before, item| attribute(item, timeline, before);
            items.iter_mut().fold(inherited, next)
        }
        Value::Object(object) => {
            let seconds = seconds(object);
            let turn = seconds.clone().map_or(inherited, |it| timeline.turn_at(it));
            for child in object.values_mut() {
                attribute(child, timeline, turn);
            }
            if has_text(object) && (seconds.is_some() || turn.is_some()) {
                object.insert("speaker".into(), turn.and_then(Turn::speaker).into());
                object.insert("voice".into(), turn.map(Turn::voice).into());
            }
            turn
        }
        _ => inherited,
    }
}
