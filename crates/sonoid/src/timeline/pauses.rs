//! Where a block of audio holds no speech. Times are in frames of 10 ms.

use std::ops::Range;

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

pub(super) struct Pauses {
    /// What lies between the pauses.
    speech: Vec<Range<usize>>,
    frames: usize,
}

impl Pauses {
    /// From a flag for each frame.
    pub(super) fn new(is_speech: &[bool]) -> Self {
        let runs = runs_of(is_speech).filter(|&(_, is_speech)| is_speech);
        Self {
            speech: runs.map(|(run, _)| run).collect(),
            frames: is_speech.len(),
        }
    }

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
