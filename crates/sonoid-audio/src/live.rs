//! Buffers from a sound card to mono samples.

use crate::downmix::Downmix;
use crate::source::check_interleaved;
use crate::{Cause, Limits, Result, Sample, Samples};

const NAME: &str = "live audio";

/// Mixes interleaved buffers down to the samples that [`Audio`](crate::Audio) would give for all of
/// them together.
///
/// A channel's polarity is judged on whole blocks, so up to [`Samples::MAX_PIECE`] frames of several
/// channels are held back. To see them without ending the stream, finish a clone.
///
/// ```
/// let mut downmix = sonoid_audio::LiveDownmix::new(48_000);
/// assert_eq!(downmix.push(&[16_384_i16, 0], 2)?, []);
/// assert_eq!(downmix.finish(), [0.25]);
/// # Ok::<(), sonoid_audio::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LiveDownmix {
    sample_rate: u32,
    /// The block being gathered, channel by channel.
    channels: Vec<Vec<f32>>,
    downmix: Downmix,
    frames: u64,
}

impl LiveDownmix {
    /// Starts a stream of `sample_rate` hertz.
    pub fn new(sample_rate: u32) -> Self {
        Self {
            sample_rate,
            channels: Vec::new(),
            downmix: Downmix::default(),
            frames: 0,
        }
    }

    /// Takes whole frames of `channels` samples each, and returns the mono samples that are ready.
    ///
    /// # Errors
    ///
    /// If the samples do not divide into `channels`, the rate or the channels are 0 or over the
    /// default [`Limits`], or a sample is not finite. The stream is then as it was.
    pub fn push<S: Sample>(&mut self, samples: &[S], channels: usize) -> Result<Vec<f32>> {
        self.check(samples, channels)
            .map_err(|cause| cause.of(NAME))?;
        let mut mono = Vec::new();
        if channels != self.channels.len() {
            self.mix_into(&mut mono);
            self.channels.resize_with(channels, Vec::new);
        }
        for frame in samples.chunks_exact(channels) {
            for (channel, sample) in self.channels.iter_mut().zip(frame) {
                channel.push(sample.to_f32());
            }
            if self.channels[0].len() == Samples::MAX_PIECE {
                self.mix_into(&mut mono);
            }
        }
        if channels == 1 {
            self.mix_into(&mut mono);
        }
        self.frames += (samples.len() / channels) as u64;
        Ok(mono)
    }

    /// Ends the stream, and returns the samples that were held back.
    pub fn finish(mut self) -> Vec<f32> {
        let mut mono = Vec::new();
        self.mix_into(&mut mono);
        mono
    }

    fn check<S: Sample>(&self, samples: &[S], channels: usize) -> Result<(), Cause> {
        check_interleaved(samples.len(), self.sample_rate, channels)?;
        Limits::default().check_layout(self.sample_rate, channels)?;
        let fault = samples.iter().position(|it| !it.to_f32().is_finite());
        fault.map_or(Ok(()), |place| {
            let index = self.frames + (place / channels) as u64;
            let seconds = index as f64 / f64::from(self.sample_rate);
            Err(Cause::NonFinite { index, seconds })
        })
    }

    fn mix_into(&mut self, mono: &mut Vec<f32>) {
        self.downmix.mix(&mut self.channels, self.sample_rate);
        mono.extend(self.channels.first().into_iter().flatten());
        self.channels.iter_mut().for_each(Vec::clear);
    }
}
