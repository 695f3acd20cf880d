//! Who speaks when.
//!
//! [`sonoid_diarize`] tells the voices apart, whoever is enrolled. The recogniser helps
//! where it is in doubt, and names each voice by the same test as it does a clip.

mod block;
mod excerpt;
mod live;
mod naming;
mod parts;
mod recording;
mod reference;
mod runs;

use std::{collections::BTreeMap, num::NonZeroUsize, ops::Range};

use serde::Serialize;

pub use self::reference::Reference;
pub(crate) use self::{block::Block, live::LiveTurns};
use crate::{Identification, IdentifyOptions, Warning};

/// Text this far from all speech is nobody's. A transcript's times are often off by less.
const REACH_SECONDS: f64 = 2.0;

/// Who speaks when in a recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Timeline {
    turns: Vec<Turn>,
    seconds: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
}

impl Timeline {
    /// The turns, in order of time. They never overlap, and the time between them is a pause.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// A turn of the voice that speaks most in these seconds. If they lie in a pause, it is the
    /// nearest turn within 2 s.
    pub fn turn_at(&self, seconds: Range<f64>) -> Option<&Turn> {
        let first = self
            .turns
            .partition_point(|it| it.end < seconds.start - REACH_SECONDS);
        let near = self.turns[first..].iter();
        let near = near.take_while(|it| it.start <= seconds.end + REACH_SECONDS);
        // Negative for a turn that lies outside, by its distance.
        let overlap = |it: &Turn| it.end.min(seconds.end) - it.start.max(seconds.start);
        let mut totals = BTreeMap::<usize, f64>::new();
        for turn in near.clone() {
            *totals.entry(turn.voice).or_default() += overlap(turn).max(0.0);
        }
        near.max_by(|a, b| {
            let by_voice = totals[&a.voice].total_cmp(&totals[&b.voice]);
            by_voice.then(overlap(a).total_cmp(&overlap(b)))
        })
    }

    /// How many voices it has, which is the highest [number](Turn::voice).
    pub fn voices(&self) -> usize {
        self.turns.iter().map(Turn::voice).max().unwrap_or(0)
    }

    /// The length of the recording.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Reasons to doubt these turns.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// A time in which one voice speaks, with no pause as long as a second.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Turn {
    start: f64,
    end: f64,
    speaker: Option<String>,
    voice: usize,
    score: Option<f32>,
}

impl Turn {
    /// `voice` counts from 0 here. There is no answer if nobody is enrolled.
    fn new(seconds: Range<f64>, voice: usize, answer: Option<&Identification>) -> Self {
        Self {
            start: seconds.start,
            end: seconds.end,
            speaker: answer.and_then(|it| it.decision().speaker().map(str::to_owned)),
            voice: voice + 1,
            score: answer.and_then(|it| Some(it.ranking().first()?.score())),
        }
    }

    /// From when to when, in seconds from the start of the audio.
    pub fn seconds(&self) -> Range<f64> {
        self.start..self.end
    }

    /// The enrolled speaker; `None` for strangers, and for speech too brief or too noisy to name.
    pub fn speaker(&self) -> Option<&str> {
        self.speaker.as_deref()
    }

    /// The voice's number in this recording: 1, 2 and so on, by first appearance. Voices that only
    /// the gallery tells from another come last.
    pub fn voice(&self) -> usize {
        self.voice
    }

    /// The [score](crate::Candidate::score) of the closest enrolled speaker; `None` if there is
    /// nobody. In a timeline it is that of all the voice's turns together, and from a
    /// [`Listener`](crate::Listener) that of this turn.
    pub fn score(&self) -> Option<f32> {
        self.score
    }
}

/// What can be asked of a timeline. It converts from [`IdentifyOptions`], which apply to each voice.
#[derive(Debug, Clone, Default)]
pub struct TimelineOptions {
    identify: IdentifyOptions,
    voices: Option<NonZeroUsize>,
}

impl TimelineOptions {
    /// The most voices that may be asked for.
    pub const MAX_VOICES: usize = 100;

    /// Takes the number of voices instead of finding it. A recording that has under about 2 s of
    /// speech for each gets fewer.
    #[must_use]
    pub fn voices(mut self, count: NonZeroUsize) -> Self {
        self.voices = Some(count);
        self
    }
}

impl<T: Into<IdentifyOptions>> From<T> for TimelineOptions {
    fn from(options: T) -> Self {
        Self {
            identify: options.into(),
            voices: None,
        }
    }
}
