//! From labelled segments to turns. Times are in frames of 10 ms.

use std::ops::Range;

pub(super) const FRAMES_PER_SECOND: usize = 100;
/// The VAD's frames are 40 ms long, so their middles lie this far after their starts.
const FRAME_DELAY: usize = 2;
/// A pause this long ends a turn.
const LONG_PAUSE: usize = FRAMES_PER_SECOND;
/// A turn reaches this far into a pause, since weak sounds at its edges go undetected.
pub(super) const MARGIN: usize = 12;

/// Consecutive segments that have one label and no long pause.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub(super) label: usize,
    pub(super) segments: Range<usize>,
    /// With margins, but apart from the runs beside it.
    pub(super) frames: Range<usize>,
}

impl Run {
    /// The runs of segments, which are given by their frames and their labels.
    pub(super) fn all(segments: &[Range<usize>], labels: &[usize]) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        let mut last_end = 0;
        for (index, (frames, &label)) in segments.iter().zip(labels).enumerate() {
            let (start, end) = (frames.start + FRAME_DELAY, frames.end + FRAME_DELAY);
            match runs.last_mut() {
                Some(run) if run.label == label && start - last_end < LONG_PAUSE => {
                    (run.segments.end, run.frames.end) = (index + 1, end + MARGIN);
                }
                before => {
                    let earliest = before.map_or(0, |run| {
                        run.frames.end = run.frames.end.min(last_end.midpoint(start));
                        run.frames.end
                    });
                    runs.push(Self {
                        label,
                        segments: index..index + 1,
                        frames: start.saturating_sub(MARGIN).max(earliest)..end + MARGIN,
                    });
                }
            }
            last_end = end;
        }
        runs
    }

    /// Its part of the samples that its speech was found in. It may reach past their end.
    pub(super) fn samples(&self, sample_rate: u32) -> Range<usize> {
        let index = |frame| sample_index(frame, sample_rate) as usize;
        index(self.frames.start)..index(self.frames.end)
    }
}

/// The sample at which a frame starts.
pub(super) fn sample_index(frame: usize, sample_rate: u32) -> u64 {
    frame as u64 * u64::from(sample_rate) / FRAMES_PER_SECOND as u64
}

pub(super) fn seconds(frame: usize) -> f64 {
    frame as f64 / FRAMES_PER_SECOND as f64
}
