//! Where frames come from. A frame is one sample of every channel.

use std::io;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::Cause;

/// A run of interleaved frames.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    pub(crate) sample_rate: u32,
    pub(crate) channels: usize,
    /// How many unwanted frames were passed over just before these.
    pub(crate) skipped: u64,
    /// How many frames of silence come before these.
    pub(crate) silence: u64,
    pub(crate) samples: Vec<f32>,
    /// Audio was lost about here.
    pub(crate) is_damaged: bool,
    /// These are the last frames, and the header says otherwise.
    pub(crate) ended_early: bool,
}

impl Chunk {
    pub(crate) fn reset(&mut self, sample_rate: u32, channels: usize) {
        self.samples.clear();
        *self = Self {
            sample_rate,
            channels,
            samples: std::mem::take(&mut self.samples),
            ..Self::default()
        };
    }

    pub(crate) fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }
}

/// Which of a file's audio tracks is read, counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct Tracks {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Tracks {
    pub(crate) const ONE: Self = Self {
        number: 1,
        count: 1,
    };
}

pub(crate) trait Source: Send {
    /// Overwrites `chunk` with the next frames, which may be none, and says whether more may follow.
    ///
    /// The caller has no use for the first `unwanted` frames, so any number of them may be skipped.
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool, Cause>;

    /// The length that the header claims, if it claims one.
    fn declared_frames(&self) -> Option<u64>;

    fn tracks(&self) -> Tracks {
        Tracks::ONE
    }
}

pub(crate) type Stop = Arc<dyn Fn() -> bool + Send + Sync + RefUnwindSafe>;

/// A source that fails once it is told to stop.
pub(crate) struct Stoppable {
    pub(crate) source: Box<dyn Source>,
    pub(crate) stop: Stop,
}

impl Source for Stoppable {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool, Cause> {
        if (self.stop)() {
            return Err(Cause::Io(io::ErrorKind::Interrupted.into()));
        }
        self.source.read(unwanted, chunk)
    }

    fn declared_frames(&self) -> Option<u64> {
        self.source.declared_frames()
    }

    fn tracks(&self) -> Tracks {
        self.source.tracks()
    }
}

pub(crate) fn check_nonzero(sample_rate: u32, channels: usize) -> Result<(), Cause> {
    if sample_rate == 0 || channels == 0 {
        return Err(Cause::malformed(format!(
            "the sample rate ({sample_rate} Hz) and the channels ({channels}) must be at least 1"
        )));
    }
    Ok(())
}

pub(crate) fn check_interleaved(
    samples: usize,
    sample_rate: u32,
    channels: usize,
) -> Result<(), Cause> {
    check_nonzero(sample_rate, channels)?;
    if !samples.is_multiple_of(channels) {
        return Err(Cause::malformed(format!(
            "{samples} samples do not divide into {channels} channels"
        )));
    }
    Ok(())
}

/// Samples that are already in memory.
#[derive(Clone)]
pub(crate) struct Memory {
    samples: Arc<Vec<f32>>,
    sample_rate: u32,
    channels: usize,
    next: usize,
}

impl Memory {
    const CHUNK_SAMPLES: usize = 4096;

    pub(crate) fn new(samples: Vec<f32>, sample_rate: u32, channels: usize) -> Result<Self, Cause> {
        check_interleaved(samples.len(), sample_rate, channels)?;
        Ok(Self {
            samples: Arc::new(samples),
            sample_rate,
            channels,
            next: 0,
        })
    }
}

impl Source for Memory {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool, Cause> {
        chunk.reset(self.sample_rate, self.channels);
        let frames_left = (self.samples.len() - self.next) / self.channels;
        chunk.skipped = unwanted.min(frames_left as u64);
        let start = self.next + chunk.skipped as usize * self.channels;
        let length = Self::CHUNK_SAMPLES.next_multiple_of(self.channels);
        self.next = start.saturating_add(length).min(self.samples.len());
        chunk.samples.extend(&self.samples[start..self.next]);
        Ok(self.next < self.samples.len())
    }

    fn declared_frames(&self) -> Option<u64> {
        Some((self.samples.len() / self.channels) as u64)
    }
}
