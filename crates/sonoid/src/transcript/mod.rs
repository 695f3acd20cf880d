//! Giving a transcript its speakers.

mod subtitles;
mod whisper;

use std::fmt::Display;

use serde_json::{Value, json};
use subcue::Subtitles;

use crate::{Error, Result, Timeline};

/// What a speech recogniser wrote down, with its times: SRT, WebVTT or Whisper's JSON.
///
/// ```
/// # #[cfg(all(feature = "files", feature = "pretrained"))] {
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
/// use sonoid::{Audio, Gallery, Transcript};
///
/// let timeline = Gallery::pretrained()?.timeline(&Audio::open("conversation.ogg")?)?;
/// let transcript = Transcript::parse("1\n00:00:05,000 --> 00:00:09,000\nGood morning.\n")?;
/// assert!(transcript.with_speakers(&timeline).contains("[unknown-2] Good morning."));
/// # }
/// # Ok::<(), sonoid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Transcript(Content);

#[derive(Debug, Clone)]
enum Content {
    Subtitles(Box<Subtitles>),
    Json(Value),
}

impl Transcript {
    /// Reads a transcript, whose format is told by its content.
    ///
    /// # Errors
    ///
    /// If it is malformed, has no timed text, or has text outside its cues, which would be lost.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        Ok(Self(match text.trim_start().starts_with(['{', '[']) {
            true => Content::Json(whisper::parse(text)?),
            false => Content::Subtitles(subtitles::parse(text)?.into()),
        }))
    }

    /// The same transcript in the shape of Whisper's JSON, with a segment for each cue.
    #[must_use]
    pub fn into_json(self) -> Self {
        let Content::Subtitles(file) = &self.0 else {
            return self;
        };
        let segments = file.cues.iter().map(|cue| {
            let seconds = subtitles::seconds(cue);
            json!({ "start": seconds.start, "end": seconds.end, "text": cue.text })
        });
        Self(Content::Json(
            json!({ "segments": Vec::from_iter(segments) }),
        ))
    }

    /// The transcript in its own format, with the voice that [speaks most](Timeline::turn_at) in each
    /// cue, segment and timed word.
    ///
    /// | Format | Gains |
    /// |---|---|
    /// | SRT | `[Ada] ` or `[unknown-2] ` before each cue's text |
    /// | WebVTT | a voice tag, `<v Ada>`, in place of any that it has, and another wherever the voice changes at a timestamp in a cue |
    /// | JSON | the keys `speaker` and `voice`, as a [`Turn`](crate::Turn) has them |
    pub fn with_speakers(self, timeline: &Timeline) -> String {
        match self.0 {
            Content::Subtitles(file) => subtitles::with_speakers(*file, timeline),
            Content::Json(value) => whisper::with_speakers(value, timeline),
        }
    }
}

fn invalid(reason: impl Display) -> Error {
    Error::InvalidText {
        wanted: "a transcript in SRT, WebVTT or Whisper's JSON",
        reason: reason.to_string(),
    }
}
