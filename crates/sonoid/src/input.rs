//! From any audio to a recogniser's samples.

use std::ops::RangeInclusive;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_dsp::{DcBlocker, Resampler};

use crate::{Audio, Error, Result};

/// A recording with less speech than this counts as having none.
pub(crate) const MIN_SPEECH_SECONDS: f32 = 0.25;

/// A clip this long that has no speech is taken for a pause that was cut from a longer recording.
const PAUSE_SECONDS: RangeInclusive<f64> = 0.5..=2.0;

/// The most samples that are handled at once, which keeps them in the cache.
const BLOCK: usize = 16_384;

/// Removes any DC offset from a stream, and brings it to another rate.
#[derive(Clone, Debug)]
pub(crate) struct Conditioner {
    dc_blocker: DcBlocker,
    resampler: Resampler,
    centred: Vec<f32>,
    resampled: Vec<f32>,
}

impl Conditioner {
    pub(crate) fn new(from: u32, to: u32) -> Result<Self> {
        Ok(Self {
            dc_blocker: DcBlocker::new(from)?,
            resampler: Resampler::new(from, to)?,
            centred: Vec::new(),
            resampled: Vec::new(),
        })
    }

    pub(crate) fn push(
        &mut self,
        samples: &[f32],
        mut sink: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        for block in samples.chunks(BLOCK) {
            block.clone_into(&mut self.centred);
            self.dc_blocker.apply(&mut self.centred)?;
            self.resampled.clear();
            self.resampler.push(&self.centred, &mut self.resampled)?;
            sink(&self.resampled)?;
        }
        Ok(())
    }

    /// The samples that the resampler still holds.
    pub(crate) fn finish(self) -> Vec<f32> {
        let mut tail = Vec::new();
        self.resampler.finish(&mut tail);
        tail
    }
}

/// Hands `sink` a whole recording in pieces, free of DC and at `sample_rate`, and returns its
/// length in seconds.
pub(crate) fn read(
    audio: &Audio,
    sample_rate: u32,
    mut sink: impl FnMut(&[f32]) -> Result<()>,
) -> Result<f64> {
    let mut pump = || {
        let mut samples = audio.samples()?;
        let mut conditioner = Conditioner::new(samples.sample_rate(), sample_rate)?;
        let mut length = 0;
        while let Some(piece) = samples.next_piece()? {
            length += piece.len() as u64;
            conditioner.push(piece, &mut sink)?;
        }
        sink(&conditioner.finish())?;
        Ok(length as f64 / f64::from(samples.sample_rate()))
    };
    pump().map_err(|error| match error {
        Error::Dsp(cause) => Error::UnusableAudio {
            recording: audio.name().into(),
            cause,
        },
        other => other,
    })
}

/// Hands `sink` a recording in runs of `length` samples; the last may be shorter.
pub(crate) fn read_runs(
    audio: &Audio,
    sample_rate: u32,
    length: usize,
    mut sink: impl FnMut(Vec<f32>) -> Result<()>,
) -> Result<()> {
    let mut run = Vec::new();
    read(audio, sample_rate, |samples| {
        run.extend_from_slice(samples);
        while run.len() > length {
            let rest = run.split_off(length);
            sink(std::mem::replace(&mut run, rest))?;
        }
        Ok(())
    })?;
    sink(run)
}

/// How long a recording was, and how much of it was speech.
pub(crate) struct Amount {
    pub(crate) seconds: f64,
    pub(crate) speech_seconds: f32,
}

/// Refuses an enrolment in which a recording has too little speech, unless it is only a pause
/// among others that have enough.
pub(crate) fn check_speech(recordings: &[Audio], amounts: &[Amount]) -> Result<()> {
    let has_speech = |amount: &Amount| amount.speech_seconds >= MIN_SPEECH_SECONDS;
    let allows_pauses = amounts.iter().any(has_speech);
    for (audio, amount) in recordings.iter().zip(amounts) {
        let is_pause = allows_pauses && PAUSE_SECONDS.contains(&amount.seconds);
        if !has_speech(amount) && !is_pause {
            return Err(Error::TooLittleSpeech {
                recording: audio.name().into(),
                found_seconds: amount.speech_seconds,
                needed_seconds: MIN_SPEECH_SECONDS,
            });
        }
    }
    Ok(())
}

/// A generator that depends only on `seed` and `content`, and so not on the order of work.
pub(crate) fn content_rng(seed: u64, content: &[f32]) -> Xoshiro256PlusPlus {
    let hash = crc32fast::hash(bytemuck::cast_slice(content));
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(hash))
}
