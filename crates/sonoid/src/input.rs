//! From any audio to a recogniser's samples.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_dsp::{DcBlocker, Resampler};

use crate::{Audio, Error, Result};

/// A recording with less speech than this counts as having none.
pub(crate) const MIN_SPEECH_SECONDS: f32 = 0.25;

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

/// Hands `sink` a whole recording in pieces, free of DC and at `sample_rate`.
pub(crate) fn read(
    audio: &Audio,
    sample_rate: u32,
    mut sink: impl FnMut(&[f32]) -> Result<()>,
) -> Result<()> {
    let mut pump = || {
        let mut samples = audio.samples()?;
        let mut conditioner = Conditioner::new(samples.sample_rate(), sample_rate)?;
        while let Some(piece) = samples.next_piece()? {
            conditioner.push(piece, &mut sink)?;
        }
        sink(&conditioner.finish())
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

/// Refuses a recording with too little speech to enrol.
pub(crate) fn check_speech(audio: &Audio, found_seconds: f32) -> Result<()> {
    if found_seconds >= MIN_SPEECH_SECONDS {
        return Ok(());
    }
    Err(Error::TooLittleSpeech {
        recording: audio.name().into(),
        found_seconds,
        needed_seconds: MIN_SPEECH_SECONDS,
    })
}

/// A generator that depends only on `seed` and `content`, and so not on the order of work.
pub(crate) fn content_rng(seed: u64, content: &[f32]) -> Xoshiro256PlusPlus {
    let hash = crc32fast::hash(bytemuck::cast_slice(content));
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(hash))
}
