//! One voice's audio, to enrol it from.

use std::ops::Range;

use sonoid_core::{check_count, check_range};

use super::Timeline;
use crate::{Audio, Result};

/// More adds nothing to a voiceprint.
const MAX_SECONDS: f64 = 300.0;
/// What is left out where a turn meets another, since the change is seldom placed exactly.
const GUARD_SECONDS: f64 = 0.25;

impl Timeline {
    /// The speech of one [voice](super::Turn::voice) in the recording that this timeline was made
    /// from: its longest turns, up to five minutes of them, joined in order of time.
    ///
    /// ```
    /// # #[cfg(all(feature = "files", feature = "pretrained"))] {
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
    /// # use sonoid::{Audio, Gallery};
    /// let (mut gallery, meeting) = (Gallery::pretrained()?, Audio::open("conversation.ogg")?);
    /// let timeline = gallery.timeline(&meeting)?;
    /// gallery.enroll("john", &timeline.audio_of(2, &meeting)?)?;
    ///
    /// let result = gallery.identify(&Audio::open("test/john.flac")?)?;
    /// assert_eq!(result.decision().speaker(), Some("john"));
    /// # }
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such voice, or it has only scraps between other turns. The recording is read
    /// again when the result is used, so it cannot be a pipe.
    pub fn audio_of(&self, voice: usize, recording: &Audio) -> Result<Audio> {
        check_count("voices", self.voices(), 1)?;
        check_range("the voice", voice, 1..=self.voices())?;
        let excerpts = self.excerpts(voice);
        check_count(
            "turns of that voice that are long enough",
            excerpts.len(),
            1,
        )?;
        Ok(recording.clone().ranges(excerpts))
    }

    fn excerpts(&self, voice: usize) -> Vec<Range<f64>> {
        let turns = self.turns.iter().enumerate();
        let own = turns.filter(|(_, turn)| turn.voice == voice);
        let guarded = own.map(|(index, turn)| {
            let (before, after) = (self.turns[..index].last(), self.turns.get(index + 1));
            let start = before.map_or(0.0, |it| it.end + GUARD_SECONDS);
            let end = after.map_or(f64::INFINITY, |it| it.start - GUARD_SECONDS);
            turn.start.max(start)..turn.end.min(end)
        });
        let mut excerpts: Vec<_> = guarded.collect();
        excerpts.sort_by(|a, b| (b.end - b.start).total_cmp(&(a.end - a.start)));
        let mut left = MAX_SECONDS;
        excerpts.retain_mut(|excerpt| {
            excerpt.end = excerpt.end.min(excerpt.start + left);
            left -= (excerpt.end - excerpt.start).max(0.0);
            !excerpt.is_empty()
        });
        excerpts
    }
}
