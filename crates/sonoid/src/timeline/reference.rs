//! Scoring a timeline against an RTTM file.

use std::ops::Range;

use sonoid_scoring::metrics::{DerOptions, DiarizationError};

use super::Timeline;
use crate::{Error, Result};

/// Who really spoke when in one recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    turns: Vec<(Range<f64>, String)>,
}

impl Reference {
    /// Reads the `SPEAKER` lines of an RTTM file. If they are of several recordings, it takes those
    /// whose second field is `recording`.
    ///
    /// # Errors
    ///
    /// If such a line is malformed, or there is none for this recording.
    pub fn from_rttm(text: &str, recording: &str) -> Result<Self> {
        let invalid = |reason| Error::InvalidText {
            wanted: "RTTM",
            reason,
        };
        let mut lines = Vec::new();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            let fields: Vec<_> = line.split_whitespace().collect();
            if fields.first() == Some(&"SPEAKER") {
                let form = "SPEAKER FILE CHANNEL START LENGTH <NA> <NA> NAME <NA> <NA>";
                let fault = || invalid(format!("line {number} is not `{form}`"));
                lines.push(turn(&fields).ok_or_else(fault)?);
            }
        }
        if lines.iter().any(|(file, _)| *file != lines[0].0) {
            lines.retain(|(file, _)| *file == recording);
        }
        if lines.is_empty() {
            return Err(invalid(format!("it has no SPEAKER line for {recording:?}")));
        }
        let turns = lines.into_iter().map(|(_, turn)| turn).collect();
        Ok(Self { turns })
    }

    /// The diarisation error of a timeline's voices. Names play no part.
    ///
    /// # Errors
    ///
    /// If the collar is negative or not finite.
    pub fn score(&self, timeline: &Timeline, options: DerOptions) -> Result<DiarizationError> {
        let reference = self
            .turns
            .iter()
            .map(|(seconds, who)| (seconds.clone(), who));
        let found = timeline.turns.iter().map(|it| (it.seconds(), it.voice));
        Ok(DiarizationError::new(reference, found, options)?)
    }
}

/// A line's recording and its turn. Older files lack the last field or two.
fn turn<'a>(fields: &[&'a str]) -> Option<(&'a str, (Range<f64>, String))> {
    let (&[_, file, _, start, length, _, _, name], rest) = fields.split_first_chunk()?;
    let seconds = |field: &str| field.parse().ok().filter(|it| (0.0..1e9).contains(it));
    let (start, length): (f64, f64) = (seconds(start)?, seconds(length)?);
    // A name with a space in it would be cut short, and could then stand for two people.
    let is_whole = rest
        .iter()
        .all(|it| *it == "<NA>" || it.parse::<f64>().is_ok());
    is_whole.then(|| (file, (start..start + length, name.into())))
}
