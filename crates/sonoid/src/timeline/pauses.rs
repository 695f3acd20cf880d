//! Where a block of audio holds no speech. Times are in frames of 10 ms.

use std::ops::Range;

use sonoid_dsp::{MelPlan, MelSettings, SpeechDetector};

use crate::Result;

pub(super) const FRAMES_PER_SECOND: usize = 100;
/// A pause this long ends a turn.
const LONG_PAUSE: usize = FRAMES_PER_SECOND;
/// A turn reaches this far into a pause, since weak sounds at its edges go undetected.
const MARGIN: usize = 15;
/// A change of voice moves to a pause that is no further away than this.
const REACH: usize = 30;

/// Whether the time between two runs, which include their margins, is too short to end a turn.
pub(super) fn is_brief(gap: Range<usize>) -> bool {
    gap.len() + 2 * MARGIN < LONG_PAUSE
}

pub(super) struct PauseFinder {
    mel: MelPlan,
    detector: SpeechDetector,
}

impl PauseFinder {
    pub(super) fn new(sample_rate: u32) -> Result<Self> {
        // The detector listens to the telephone band alone.
        let high_hz = (0.475 * sample_rate as f32).min(3_800.0);
        let frame_length = sample_rate as usize * 4 / 125;
        let mel = MelPlan::new(MelSettings {
            sample_rate,
            frame_length,
            hop: sample_rate as usize / FRAMES_PER_SECOND,
            fft_size: frame_length.next_power_of_two().max(64),
            filters: (high_hz / 64.0) as usize,
            high_hz,
            ..MelSettings::default()
        })?;
        Ok(Self {
            detector: SpeechDetector::new(&mel),
            mel,
        })
    }

    /// The samples in a frame.
    pub(super) fn hop(&self) -> usize {
        self.mel.settings().hop
    }

    pub(super) fn find(&self, block: &[f32]) -> Result<Pauses> {
        let speech = self.detector.detect(self.mel.energies(block)?.view())?;
        let runs = runs_of(speech.flags()).filter(|&(_, is_speech)| is_speech);
        Ok(Pauses {
            // A flag speaks of the middle of its 32 ms.
            speech: runs.map(|(run, _)| run.start + 1..run.end + 1).collect(),
            frames: block.len() / self.hop(),
        })
    }
}

pub(super) struct Pauses {
    /// What lies between the pauses.
    speech: Vec<Range<usize>>,
    frames: usize,
}

impl Pauses {
    /// The speech between long pauses, with its margins.
    pub(super) fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        let groups = self.speech.chunk_by(|a, b| b.start - a.end < LONG_PAUSE);
        groups.map(|group| {
            let (start, end) = (group[0].start, group[group.len() - 1].end);
            start.saturating_sub(MARGIN)..self.frames.min(end + MARGIN)
        })
    }

    /// The gap to leave for a change of voice at about frame `change`: in the longest and nearest
    /// pause that lies inside `bounds`, or right there if there is none.
    pub(super) fn gap_near(&self, change: usize, bounds: Range<usize>) -> Range<usize> {
        let distance = |pause: &Range<usize>| change.abs_diff(change.clamp(pause.start, pause.end));
        let merit = |pause: &Range<usize>| 2 * pause.len() + REACH - distance(pause);
        let pauses = self
            .speech
            .windows(2)
            .map(|pair| pair[0].end..pair[1].start);
        let pause = pauses
            .filter(|pause| bounds.start < pause.start && pause.end < bounds.end)
            .filter(|pause| distance(pause) <= REACH)
            .max_by_key(merit)
            .unwrap_or(change..change);
        let middle = pause.start.midpoint(pause.end);
        middle.min(pause.start + MARGIN)..middle.max(pause.end.saturating_sub(MARGIN))
    }
}

/// Each run of equal values, and its value.
pub(super) fn runs_of<T: PartialEq + Copy>(
    values: &[T],
) -> impl Iterator<Item = (Range<usize>, T)> {
    values.chunk_by(T::eq).scan(0, |end, run| {
        *end += run.len();
        Some((*end - run.len()..*end, run[0]))
    })
}
