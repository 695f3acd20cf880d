//! From labelled segments to turns. Times are in frames of 10 ms.

use std::ops::Range;

use sonoid_diarize::Speech;
use sonoid_dsp::resample;

use crate::Result;

/// The rate that voices are told apart at, in hertz.
pub(super) const SAMPLE_RATE: u32 = 16_000;
pub(super) const FRAMES_PER_SECOND: usize = 100;
/// The VAD's frames are 40 ms long, so their middles lie this far after their starts.
const FRAME_DELAY: usize = 2;
/// A pause this long ends a turn.
const LONG_PAUSE: usize = FRAMES_PER_SECOND;
/// A turn reaches this far into a pause, since weak sounds at its edges go undetected.
pub(super) const MARGIN: usize = 12;

/// The speech in samples of any rate.
pub(crate) fn find_speech(samples: &[f32], sample_rate: u32) -> Result<Speech> {
    Ok(match sample_rate {
        SAMPLE_RATE => Speech::find(samples)?,
        _ => Speech::find(&resample(samples, sample_rate, SAMPLE_RATE)?)?,
    })
}

/// Consecutive segments that have one label and no long pause.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) label: usize,
    pub(super) segments: Range<usize>,
    /// With margins, but apart from the runs beside it.
    pub(super) frames: Range<usize>,
}

impl Run {
    /// The runs of segments, which are given by their frames and their labels.
    pub(crate) fn all(segments: &[Range<usize>], labels: &[usize]) -> Vec<Self> {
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

    /// Its part of the samples that its speech was found in.
    pub(super) fn samples<'a>(&self, samples: &'a [f32], sample_rate: u32) -> &'a [f32] {
        let index = |frame| sample_index(frame, sample_rate).min(samples.len() as u64) as usize;
        &samples[index(self.frames.start)..index(self.frames.end)]
    }

    /// The samples of all runs that have `label`, joined.
    pub(crate) fn join(runs: &[Self], label: usize, samples: &[f32], sample_rate: u32) -> Vec<f32> {
        let own = runs.iter().filter(|run| run.label == label);
        Vec::from_iter(own.map(|run| run.samples(samples, sample_rate))).concat()
    }
}

/// The sample at which a frame starts.
pub(super) fn sample_index(frame: usize, sample_rate: u32) -> u64 {
    frame as u64 * u64::from(sample_rate) / FRAMES_PER_SECOND as u64
}

pub(super) fn seconds(frame: usize) -> f64 {
    frame as f64 / FRAMES_PER_SECOND as f64
}
