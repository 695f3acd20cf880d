//! The timeline of a recording, which is read once and a block at a time.

use std::ops::Range;

use sonoid_core::{SampleReader, check_range, parallel};
use sonoid_diarize::Diarizer;

use super::{
    Timeline, TimelineOptions, Turn,
    runs::{self, FRAMES_PER_SECOND, Run, SAMPLE_RATE, find_speech},
};
use crate::{
    Audio, Gallery, Progress, Recognizer, Result, Warning,
    gallery::{Identifier, Scored},
};

/// The audio that is held and clustered at once.
const BLOCK_SECONDS: usize = 240;

/// One block's cluster, scored while its audio was at hand.
struct Part {
    /// Its segments, counted through the whole recording.
    segments: Vec<Range<usize>>,
    scored: Scored,
}

impl<R: Recognizer> Gallery<R> {
    /// Tells who speaks when. It tells the voices apart and counts them, and gives those who are
    /// enrolled their names. Nobody need be enrolled, and the voices' numbers do not depend on who is.
    ///
    /// ```
    /// # #[cfg(all(feature = "files", feature = "pretrained"))] {
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
    /// use sonoid::{Audio, Gallery};
    ///
    /// let timeline = Gallery::pretrained()?.timeline(&Audio::open("conversation.ogg")?)?;
    /// let voices: Vec<_> = timeline.turns().iter().map(|turn| turn.voice()).collect();
    /// assert_eq!(voices, [1, 2, 3, 1, 3, 2]);
    /// # }
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// Overlapping speech gets one label. Somebody who says only a few seconds is often taken for
    /// another voice, and so gets that one's name. A gallery that is not
    /// [open-set](Self::is_open_set) gives every voice the closest name.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read.
    pub fn timeline(&self, audio: &Audio) -> Result<Timeline> {
        self.timeline_with(audio, TimelineOptions::default(), Progress::SILENT)
    }

    /// [`timeline`](Self::timeline) with a known number of voices, or another score rule or
    /// false-accept rate. `progress` is told the seconds that are done, out of `usize::MAX`.
    ///
    /// # Errors
    ///
    /// As [`timeline`](Self::timeline), if an option is out of range or does not suit the
    /// recogniser, or if `progress` cancels.
    pub fn timeline_with(
        &self,
        audio: &Audio,
        options: impl Into<TimelineOptions>,
        progress: Progress<'_>,
    ) -> Result<Timeline> {
        let options = options.into();
        let count = options.voices.map_or(1, usize::from);
        check_range(
            "the number of voices",
            count,
            1..=TimelineOptions::MAX_VOICES,
        )?;
        let identifier = self.identifier_even_if_empty(&options.identify)?;
        let sample_rate = self.recognizer().segmenter().sample_rate().max(SAMPLE_RATE);
        let block_length = BLOCK_SECONDS * sample_rate as usize;

        let mut reader = SampleReader::new(audio, sample_rate)?;
        let mut diarizer = Diarizer::new(options.voices);
        let (mut segments, mut parts, mut seconds) = (Vec::new(), Vec::new(), 0.0);
        for first_frame in (0..).step_by(BLOCK_SECONDS * FRAMES_PER_SECOND) {
            let block = reader.read(block_length)?;
            let speech = find_speech(&block, sample_rate)?;
            let own = speech.segments().to_vec();
            let runs = Run::all(&own, &diarizer.push(speech));
            if self.speakers().len() > 0 {
                parts.extend(score(
                    &identifier,
                    &runs,
                    segments.len(),
                    &block,
                    sample_rate,
                )?);
            }
            segments.extend(
                own.iter()
                    .map(|it| first_frame + it.start..first_frame + it.end),
            );
            seconds += block.len() as f64 / f64::from(sample_rate);
            progress.report("seconds of audio", seconds as usize, usize::MAX)?;
            if block.len() < block_length {
                break;
            }
        }

        let labels = diarizer.finish().concat();
        let voices = labels.iter().max().map_or(0, |last| last + 1);
        let mut scored = vec![Vec::new(); voices];
        for part in &parts {
            scored[part.voice(&labels, voices)].push(&part.scored);
        }
        let answers: Vec<_> = scored.iter().map(|it| identifier.pooled(it)).collect();
        let turn = |Run { label, frames, .. }| {
            let (start, end) = (runs::seconds(frames.start), runs::seconds(frames.end));
            Turn::new(start..end.min(seconds), label, answers[label].as_ref())
        };
        Ok(Timeline {
            turns: Run::all(&segments, &labels).into_iter().map(turn).collect(),
            seconds,
            warnings: Warning::of_audio(audio).collect(),
        })
    }
}

/// Scores each cluster of a block, whose segments count from `first`.
fn score<R: Recognizer>(
    identifier: &Identifier<R>,
    runs: &[Run],
    first: usize,
    block: &[f32],
    sample_rate: u32,
) -> Result<Vec<Part>> {
    let clusters = runs.iter().map(|run| run.label + 1).max().unwrap_or(0);
    parallel::try_map(&Vec::from_iter(0..clusters), |&label| {
        let own = runs.iter().filter(|run| run.label == label);
        let segments = own.map(|run| first + run.segments.start..first + run.segments.end);
        let audio = Audio::new(Run::join(runs, label, block, sample_rate), sample_rate)?;
        Ok(Part {
            segments: segments.collect(),
            scored: identifier.score(&audio)?,
        })
    })
}

impl Part {
    /// The voice that most of its segments got in the end.
    fn voice(&self, labels: &[usize], voices: usize) -> usize {
        let mut votes = vec![0; voices];
        for segment in self.segments.iter().cloned().flatten() {
            votes[labels[segment]] += 1;
        }
        (0..voices).max_by_key(|&voice| votes[voice]).unwrap_or(0)
    }
}
