//! Who speaks when in a long recording.
//!
//! The recording is taken a minute at a time. Long pauses cut it into stretches of speech
//! ([`pauses`]), changes of voice cut those into runs ([`changes`]), and each run is then
//! identified as a whole. So a turn earns its name by the same test as a clip does.

mod changes;
mod pauses;

use std::ops::Range;

use serde::Serialize;
use sonoid_core::{SampleReader, parallel};

use self::pauses::{FRAMES_PER_SECOND, Pauses};
use crate::{
    Audio, Decision, Gallery, IdentifyOptions, Progress, Recognizer, Result, Segmenter, Warning,
    gallery::Identifier,
};

/// The frames that are looked at together.
const BLOCK: usize = 60 * FRAMES_PER_SECOND;
/// The end of a block is judged with the next one, which knows what follows it.
const LOOKAHEAD: usize = 3 * FRAMES_PER_SECOND;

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

    /// The length of the recording.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Reasons to doubt these turns.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// A time in which one person speaks, with no pause as long as a second.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Turn {
    start: f64,
    end: f64,
    speaker: Option<String>,
}

impl Turn {
    /// From when to when, in seconds from the start of the audio.
    pub fn seconds(&self) -> Range<f64> {
        self.start..self.end
    }

    /// The enrolled speaker; `None` for strangers, and for speech too brief or too noisy to name.
    pub fn speaker(&self) -> Option<&str> {
        self.speaker.as_deref()
    }
}

impl<R: Recognizer> Gallery<R> {
    /// Tells which enrolled speaker, or an unknown one, speaks when. It reads the recording once,
    /// holds a minute of it at a time, and uses all cores.
    ///
    /// ```no_run
    /// # #[cfg(feature = "files")] {
    /// use sonoid::{Audio, Gallery};
    ///
    /// let gallery = Gallery::load("team.sonoid")?;
    /// for turn in gallery.timeline(&Audio::open("meeting.mp3")?)?.turns() {
    ///     println!("{:.1?}: {}", turn.seconds(), turn.speaker().unwrap_or("?"));
    /// }
    /// # }
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// Turns under about 2 s are often missed or left unnamed. Overlapping speech gets one label,
    /// and strangers are not told apart. A gallery that is not [open-set](Self::is_open_set) gives
    /// every turn the closest name.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read, or nobody is enrolled.
    pub fn timeline(&self, audio: &Audio) -> Result<Timeline> {
        self.timeline_with(audio, IdentifyOptions::default(), Progress::SILENT)
    }

    /// [`timeline`](Self::timeline) with another score rule or false-accept rate, which applies to
    /// each turn. `progress` is told the seconds that are done, out of `usize::MAX`.
    ///
    /// # Errors
    ///
    /// As [`timeline`](Self::timeline), if an option is out of range or does not suit the
    /// recogniser, or if `progress` cancels.
    pub fn timeline_with(
        &self,
        audio: &Audio,
        options: impl Into<IdentifyOptions>,
        progress: Progress<'_>,
    ) -> Result<Timeline> {
        let segmenter = self.recognizer().segmenter();
        let sample_rate = segmenter.sample_rate();
        let hop = sample_rate as usize / FRAMES_PER_SECOND;
        let mut labeller = Labeller {
            identifier: self.identifier(&options.into())?,
            segmenter,
            hop,
            frames_done: 0,
            turns: Vec::new(),
        };
        let mut reader = SampleReader::new(audio, sample_rate)?;
        let mut pending = reader.read(BLOCK * hop)?;
        while pending.len() == BLOCK * hop {
            let settled = labeller.label(&pending, BLOCK - LOOKAHEAD)?;
            let seconds = labeller.frames_done / FRAMES_PER_SECOND;
            progress.report("seconds of audio", seconds, usize::MAX)?;
            pending.drain(..settled * hop);
            pending.extend(reader.read(settled * hop)?);
        }
        let length = labeller.frames_done as f64 * hop as f64 + pending.len() as f64;
        labeller.label(&pending, BLOCK)?;

        let seconds = |frame: usize| frame as f64 * hop as f64 / f64::from(sample_rate);
        let turn = |(frames, speaker): (Range<usize>, _)| Turn {
            start: seconds(frames.start),
            end: seconds(frames.end),
            speaker,
        };
        Ok(Timeline {
            turns: labeller.turns.into_iter().map(turn).collect(),
            seconds: length / f64::from(sample_rate),
            warnings: Warning::of_audio(audio).collect(),
        })
    }
}

struct Labeller<'a, R: Recognizer> {
    identifier: Identifier<R>,
    segmenter: &'a Segmenter,
    /// The samples in a frame.
    hop: usize,
    /// The frames of the recording before the present block.
    frames_done: usize,
    turns: Vec<(Range<usize>, Option<String>)>,
}

impl<R: Recognizer> Labeller<'_, R> {
    /// Adds a block's turns up to frame `limit` at most, and returns the frames that it settled.
    fn label(&mut self, block: &[f32], limit: usize) -> Result<usize> {
        let activity = self.segmenter.detect(block)?;
        let identify = |frames: &Range<usize>| {
            let pieces = activity.pieces(frames.start * self.hop..frames.end * self.hop)?;
            self.identifier.identify(pieces.into_iter().map(Ok))
        };
        let is_speech = |frame| activity.is_speech(frame * self.hop);
        let flags: Vec<_> = (0..block.len() / self.hop).map(is_speech).collect();
        let pauses = Pauses::new(&flags);
        let mut runs = changes::runs(&pauses, identify)?;

        // A run that goes on is left whole for the next block, unless that would stall the work.
        let unfinished = runs.iter().find(|run| run.end > limit);
        let settled = unfinished
            .map(|run| run.start)
            .filter(|start| (BLOCK / 2..limit).contains(start))
            .unwrap_or(limit);
        runs.retain_mut(|run| {
            run.end = run.end.min(settled);
            run.start < run.end
        });

        let names = parallel::try_map(&runs, |run| {
            Ok(match identify(run)?.decision() {
                Decision::NoSpeech => None,
                decision => Some(decision.speaker().map(str::to_owned)),
            })
        })?;
        for (run, name) in runs.into_iter().zip(names) {
            if let Some(name) = name {
                self.add(
                    self.frames_done + run.start..self.frames_done + run.end,
                    name,
                );
            }
        }
        self.frames_done += settled;
        Ok(settled)
    }

    fn add(&mut self, frames: Range<usize>, speaker: Option<String>) {
        match self.turns.last_mut() {
            Some((last, same)) if *same == speaker && pauses::is_brief(last.end..frames.start) => {
                last.end = frames.end;
            }
            _ => self.turns.push((frames, speaker)),
        }
    }
}
