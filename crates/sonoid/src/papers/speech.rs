//! From a stream of samples to stretches of speech.

use std::time::Duration;

use ndarray::{ArrayView2, Axis, aview1};
use sonoid_dsp::{MelPlan, MelSettings, SpeechDetector, Splitter};

use crate::{
    Audio, Result,
    error::check_range,
    input::{self, Amount},
};

const STRETCH_SECONDS: usize = 30;
/// An ending this short has too few frames to be normalised alone, and joins the stretch before.
const JOIN_SECONDS: usize = 10;

/// Samples are kept or dropped in blocks of a hundredth of a second.
const BLOCKS_PER_SECOND: usize = 100;
/// The papers score every frame of a clip, and in noise the detector misses weak sounds. So all
/// that lies this near to speech is kept.
const MARGIN_BLOCKS: usize = 40;
/// A block this far below its stretch (70 dB) is digital silence, which no model has seen.
const SILENCE: f32 = 1e-7;

/// A stretch without its silence and its long pauses.
pub(super) struct Speech {
    pub(super) samples: Vec<f32>,
    /// The speech in it, without the margins.
    pub(super) duration: Duration,
    pub(super) snr_db: f32,
}

/// Finds speech with filters of its own, so that it serves any front end.
#[derive(Debug, Clone)]
pub(super) struct SpeechFinder {
    mel: MelPlan,
    detector: SpeechDetector,
}

impl SpeechFinder {
    pub(super) fn new(sample_rate: u32) -> Result<Self> {
        check_range("a front end's sample rate", sample_rate, 8_000..=96_000)?;
        let frame_length = sample_rate as usize * 32 / 1000;
        let usual = MelSettings::default();
        let mel = MelPlan::new(MelSettings {
            sample_rate,
            frame_length,
            hop: sample_rate as usize / BLOCKS_PER_SECOND,
            fft_size: frame_length.next_power_of_two(),
            filters: if sample_rate < usual.sample_rate {
                56
            } else {
                usual.filters
            },
            high_hz: usual.high_hz.min(0.475 * sample_rate as f32),
            ..usual
        })?;
        let detector = SpeechDetector::new(&mel);
        Ok(Self { mel, detector })
    }

    pub(super) fn stretches(&self) -> Result<Stretches<'_>> {
        let rate = self.mel.settings().sample_rate as usize;
        Ok(Stretches {
            finder: self,
            splitter: Splitter::new(STRETCH_SECONDS * rate, JOIN_SECONDS * rate)?,
        })
    }

    /// Hands `sink` each stretch of a recording that has speech.
    pub(super) fn read(
        &self,
        audio: &Audio,
        mut sink: impl FnMut(Speech) -> Result<()>,
    ) -> Result<Amount> {
        let (mut stretches, mut found) = (self.stretches()?, Duration::ZERO);
        let mut sink = |speech: Speech| {
            found += speech.duration;
            sink(speech)
        };
        let rate = self.mel.settings().sample_rate;
        let seconds = input::read(audio, rate, |samples| stretches.push(samples, &mut sink))?;
        stretches.tail()?.map_or(Ok(()), sink)?;
        Ok(Amount {
            seconds,
            speech_seconds: found.as_secs_f32(),
        })
    }

    fn find(&self, stretch: ArrayView2<'_, f32>) -> Result<Option<Speech>> {
        let MelSettings {
            hop, frame_length, ..
        } = *self.mel.settings();
        let sound = without_silence(stretch.as_slice().expect("a column is contiguous"), hop);
        let found = self.detector.detect(self.mel.energies(&sound)?.view())?;
        if found.seconds() <= 0.0 {
            return Ok(None);
        }
        // Frame t covers the blocks from t to t + span.
        let (flags, span) = (found.flags(), frame_length / hop);
        let near_speech = |block: usize| {
            let end = flags.len().min(block + MARGIN_BLOCKS + 1);
            flags[block.saturating_sub(MARGIN_BLOCKS + span).min(end)..end].contains(&true)
        };
        Ok(Some(Speech {
            samples: keep_blocks(&sound, hop, near_speech),
            duration: Duration::from_secs_f32(found.seconds()),
            snr_db: found.snr_db(),
        }))
    }
}

/// Cuts one recording into stretches as its samples arrive.
pub(super) struct Stretches<'a> {
    finder: &'a SpeechFinder,
    splitter: Splitter,
}

impl Stretches<'_> {
    /// Hands `sink` each stretch that the samples complete, if it has speech.
    pub(super) fn push(
        &mut self,
        samples: &[f32],
        mut sink: impl FnMut(Speech) -> Result<()>,
    ) -> Result<()> {
        // In pieces, so that one huge call is not copied whole.
        for piece in samples.chunks(1 << 18) {
            for stretch in self.splitter.push(aview1(piece).insert_axis(Axis(1)))? {
                self.finder
                    .find(stretch.view())?
                    .map_or(Ok(()), &mut sink)?;
            }
        }
        Ok(())
    }

    /// The last stretch if the recording ended here.
    pub(super) fn tail(&self) -> Result<Option<Speech>> {
        self.splitter
            .tail()
            .map_or(Ok(None), |tail| self.finder.find(tail))
    }
}

/// Drops the blocks in which the samples hardly move. It goes by their differences, so that the
/// slow decay that a DC filter leaves after a sound counts as silence too.
fn without_silence(samples: &[f32], block: usize) -> Vec<f32> {
    let mut steps = Vec::with_capacity(block);
    let mut movement = |block: &[f32]| {
        steps.clear();
        steps.extend(block.iter().zip(&block[1..]).map(|(a, b)| b - a));
        power(&steps)
    };
    let movements: Vec<f32> = samples.chunks(block).map(&mut movement).collect();
    let least = SILENCE * aview1(&movements).mean().unwrap_or(0.0);
    keep_blocks(samples, block, |index| movements[index] > least)
}

fn keep_blocks(samples: &[f32], block: usize, keep: impl Fn(usize) -> bool) -> Vec<f32> {
    let mut kept = Vec::with_capacity(samples.len());
    for (_, block) in samples
        .chunks(block)
        .enumerate()
        .filter(|&(index, _)| keep(index))
    {
        kept.extend_from_slice(block);
    }
    kept
}

/// The mean square, or 0 for no samples.
pub(super) fn power(samples: &[f32]) -> f32 {
    let samples = aview1(samples);
    samples.dot(&samples) / samples.len().max(1) as f32
}
