//! What a mel front end is made from.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use sonoid_simd::spectrum::PowerSpectrum;

use crate::error::{Error, Result, check, check_count, check_rate};

const MAX_FFT_SIZE: usize = 65_536;
pub(crate) const MAX_FILTERS: usize = 1_024;

/// The taper on each frame. All are symmetric, as in HTK, Kaldi and NumPy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Window {
    /// 0.54 − 0.46 cos(2πn / (N − 1)).
    #[default]
    Hamming,
    /// 0.5 − 0.5 cos(2πn / (N − 1)).
    Hann,
    /// Kaldi's default: the Hann window to the power 0.85.
    Povey,
    /// No taper.
    Rectangular,
}

impl Window {
    pub(crate) fn weights(self, length: usize) -> impl Iterator<Item = f32> {
        let (swing, exponent) = match self {
            Self::Hamming => (0.46, 1.0),
            Self::Hann => (0.5, 1.0),
            Self::Povey => (0.5, 0.85),
            Self::Rectangular => (0.0, 1.0),
        };
        let step = TAU / (length - 1) as f64;
        (0..length)
            .map(move |n| (1.0 - swing - swing * (step * n as f64).cos()).powf(exponent) as f32)
    }
}

/// Settings of a [`MelPlan`](crate::MelPlan). The default is 80 filters from 50 to 7600 Hz on
/// 32 ms frames every 10 ms, at 16 kHz.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MelSettings {
    /// Samples per second, within [`SAMPLE_RATES`](crate::SAMPLE_RATES).
    pub sample_rate: u32,
    /// Samples in a frame, from 2 to `fft_size`.
    pub frame_length: usize,
    /// Samples from one frame to the next, from 1 to `frame_length`.
    pub hop: usize,
    /// The length that frames are padded to: even, from 64 to 65,536.
    pub fft_size: usize,
    /// The number of filters, from 1 to 1,024. Each must cover an FFT bin.
    pub filters: usize,
    /// The lower edge of the first filter.
    pub low_hz: f32,
    /// The upper edge of the last filter, at most half the sample rate.
    pub high_hz: f32,
    /// The coefficient a of the filter 1 − a/z, from 0 (none) to 1.
    pub pre_emphasis: f32,
    /// The taper on each frame.
    pub window: Window,
    /// Whether each frame loses its own mean first, as in Kaldi.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remove_dc: bool,
}

impl Default for MelSettings {
    fn default() -> Self {
        Self {
            sample_rate: 16_000,
            frame_length: 512,
            hop: 160,
            fft_size: 512,
            filters: 80,
            low_hz: 50.0,
            high_hz: 7_600.0,
            pre_emphasis: 0.97,
            window: Window::Hamming,
            remove_dc: false,
        }
    }
}

impl MelSettings {
    /// Kaldi's `fbank` without dither, which most neural speech models take: 80 filters from 20 Hz
    /// to half the rate, on 25 ms frames every 10 ms.
    ///
    /// Kaldi emphasises each frame alone. That changes only the first sample, where the window is 0.
    pub fn kaldi(sample_rate: u32) -> Self {
        let frame_length = sample_rate as usize / 40;
        Self {
            sample_rate,
            frame_length,
            hop: sample_rate as usize / 100,
            fft_size: frame_length.next_power_of_two(),
            filters: 80,
            low_hz: 20.0,
            high_hz: sample_rate as f32 / 2.0,
            pre_emphasis: 0.97,
            window: Window::Povey,
            remove_dc: true,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_rate(self.sample_rate)?;
        check_count(
            "fft_size",
            self.fft_size,
            PowerSpectrum::MIN_SIZE..=MAX_FFT_SIZE,
        )?;
        if !self.fft_size.is_multiple_of(2) {
            return Err(Error::OddFftSize {
                size: self.fft_size,
            });
        }
        check_count("frame_length", self.frame_length, 2..=self.fft_size)?;
        check_count("hop", self.hop, 1..=self.frame_length)?;
        check_count("filters", self.filters, 1..=MAX_FILTERS)?;
        check("high_hz", self.high_hz, 1.0..=self.sample_rate as f32 / 2.0)?;
        check("low_hz", self.low_hz, 0.0..=self.high_hz - 1.0)?;
        check("pre_emphasis", self.pre_emphasis, 0.0..=1.0)
    }
}
