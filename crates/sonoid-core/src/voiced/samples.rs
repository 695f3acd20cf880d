//! Conditioning: from any audio to mono samples at one rate, free of DC.

use sonoid_audio::Samples;
use sonoid_dsp::{DcBlocker, Resampler};

use crate::{Audio, Error, Result};

/// The most samples that are handled at once, which keeps them in the cache. It is one batch of
/// the VAD's at 16 kHz.
pub(super) const BLOCK: usize = 61_440;

/// Removes any DC offset from a stream, and brings it to another rate.
#[derive(Clone, Debug)]
pub(super) struct Conditioner {
    dc_blocker: DcBlocker,
    resampler: Resampler,
    centered: Vec<f32>,
}

impl Conditioner {
    pub(super) fn new(from: u32, to: u32) -> Result<Self, sonoid_dsp::Error> {
        Ok(Self {
            dc_blocker: DcBlocker::new(from)?,
            resampler: Resampler::new(from, to)?,
            centered: Vec::new(),
        })
    }

    pub(super) fn push(
        &mut self,
        samples: &[f32],
        out: &mut Vec<f32>,
    ) -> Result<(), sonoid_dsp::Error> {
        samples.clone_into(&mut self.centered);
        self.dc_blocker.apply(&mut self.centered)?;
        self.resampler.push(&self.centered, out)
    }

    /// Appends the samples that the resampler still holds.
    pub(super) fn finish(self, out: &mut Vec<f32>) {
        self.resampler.finish(out);
    }
}

/// Reads a recording as mono samples at one rate and free of DC, decoding no more than is asked for.
#[derive(Debug)]
pub struct SampleReader {
    audio: Audio,
    source: Samples,
    /// `None` once the recording has ended.
    conditioner: Option<Conditioner>,
    decoded: u64,
    ready: Vec<f32>,
}

impl SampleReader {
    /// Starts reading `audio` at `sample_rate` hertz.
    ///
    /// # Errors
    ///
    /// If the recording cannot be opened, or either rate is not from 1 to 384 kHz.
    pub fn new(audio: &Audio, sample_rate: u32) -> Result<Self> {
        let source = audio.samples()?;
        let conditioner = Conditioner::new(source.sample_rate(), sample_rate);
        Ok(Self {
            audio: audio.clone(),
            source,
            conditioner: Some(conditioner.map_err(unusable(audio))?),
            decoded: 0,
            ready: Vec::new(),
        })
    }

    /// The next `length` samples. There are fewer only at the end of the recording.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read, or a sample is out of range.
    pub fn read(&mut self, length: usize) -> Result<Vec<f32>> {
        while self.ready.len() < length
            && let Some(mut conditioner) = self.conditioner.take()
        {
            let Some(samples) = self.source.next_piece()? else {
                conditioner.finish(&mut self.ready);
                break;
            };
            self.decoded += samples.len() as u64;
            let pushed = conditioner.push(samples, &mut self.ready);
            pushed.map_err(unusable(&self.audio))?;
            self.conditioner = Some(conditioner);
        }
        let rest = self.ready.split_off(length.min(self.ready.len()));
        Ok(std::mem::replace(&mut self.ready, rest))
    }

    /// How much has been decoded, which at the end is the recording's length.
    pub(super) fn seconds(&self) -> f64 {
        self.decoded as f64 / f64::from(self.source.sample_rate())
    }
}

fn unusable(audio: &Audio) -> impl FnOnce(sonoid_dsp::Error) -> Error {
    |cause| Error::UnusableAudio {
        recording: audio.name().into(),
        cause,
    }
}
