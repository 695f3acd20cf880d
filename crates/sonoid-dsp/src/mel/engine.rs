//! Samples to filter energies, a cache-sized block of frames at a time.

use std::sync::Arc;

use bytemuck::cast_slice_mut;
use ndarray::aview1;
use rustfft::{Fft, FftPlanner};
use sonoid_simd::spectrum::{self, BLOCK_FRAMES, Filter, PowerSpectrum};

use super::{MelSettings, filters};
use crate::error::{MAX_SAMPLE, Result};

/// Values in a cache line.
const LINE: usize = 16;

/// Frames that are transformed together. With one, each step would stall on the last one's stores.
const BATCH: usize = 4;

pub(super) struct Engine {
    pub(super) settings: MelSettings,
    pub(super) edges_hz: Vec<f32>,
    pub(super) filters: Vec<Filter>,
    window: Vec<f32>,
    fft: Arc<dyn Fft<f32>>,
    power: PowerSpectrum,
}

impl Engine {
    pub(super) fn new(settings: MelSettings) -> Result<Self> {
        settings.check()?;
        let (filters, edges_hz) = filters::design(&settings)?;
        let window = settings.window.weights(settings.frame_length);
        Ok(Self {
            settings,
            edges_hz,
            filters,
            // `PowerSpectrum` doubles amplitudes.
            window: window.map(|weight| weight / 2.0).collect(),
            fft: FftPlanner::new().plan_fft_forward(settings.fft_size / 2),
            power: PowerSpectrum::new(settings.fft_size),
        })
    }

    /// The samples that `frames` frames cover, for at least one frame.
    fn span(&self, frames: usize) -> usize {
        (frames - 1) * self.settings.hop + self.settings.frame_length
    }

    /// Fills `out` with the energies of the first frames of `samples`, which follow `previous`.
    /// Gives `None` if one of their samples is out of range.
    pub(super) fn run(
        &self,
        mut previous: f32,
        samples: &[f32],
        scratch: &mut Vec<f32>,
        out: &mut [f32],
    ) -> Option<()> {
        let MelSettings {
            hop,
            fft_size,
            filters,
            pre_emphasis,
            ..
        } = self.settings;
        let stride = (fft_size / 2 + 1).next_multiple_of(BLOCK_FRAMES);
        let block_size = BLOCK_FRAMES * stride;
        let batch_sizes = [
            self.span(BATCH),
            BATCH * fft_size,
            2 * self.fft.get_inplace_scratch_len(),
        ];
        // The transforms and the filters take turns in one area, so that all fits the first cache.
        let shared_size = block_size.max(padded_sum(&batch_sizes));
        scratch.resize(block_size + shared_size + LINE, 0.0);
        let skip = scratch.as_ptr().align_offset(LINE * size_of::<f32>());
        let (power, shared) = scratch[skip.min(LINE)..].split_at_mut(block_size);

        let mut start = 0;
        for out in out.chunks_mut(BLOCK_FRAMES * filters) {
            let [emphasized, transforms, fft_scratch] = carve(shared, batch_sizes);
            for power in power[..out.len() / filters * stride].chunks_mut(BATCH * stride) {
                let frames = power.len() / stride;
                let span = &samples[start..][..self.span(frames)];
                spectrum::emphasize(previous, span, pre_emphasis, MAX_SAMPLE, emphasized)
                    .then_some(())?;
                let transforms = &mut transforms[..frames * fft_size];
                spectrum::window_frames(emphasized, hop, &self.window, transforms, fft_size);
                if self.settings.remove_dc {
                    self.remove_dc(span, transforms);
                }
                self.fft
                    .process_with_scratch(cast_slice_mut(transforms), cast_slice_mut(fft_scratch));
                self.power.apply(transforms, power, stride);
                start += frames * hop;
                previous = samples[start - 1];
            }
            spectrum::apply_filters(&self.filters, power, shared, out);
        }
        Some(())
    }

    /// Takes from each windowed frame what its mean in `samples` has put there.
    fn remove_dc(&self, samples: &[f32], frames: &mut [f32]) {
        let settings = &self.settings;
        let sources = samples.windows(settings.frame_length).step_by(settings.hop);
        for (frame, source) in frames.chunks_mut(settings.fft_size).zip(sources) {
            let mean = aview1(source).sum() / source.len() as f32;
            let offset = (1.0 - settings.pre_emphasis) * mean;
            for (value, weight) in frame.iter_mut().zip(&self.window) {
                *value -= offset * weight;
            }
        }
    }
}

fn padded_sum(lengths: &[usize]) -> usize {
    lengths
        .iter()
        .map(|length| length.next_multiple_of(LINE))
        .sum()
}

/// Cuts slices of the given lengths from `rest`, each a whole number of cache lines from its start.
fn carve<const N: usize>(mut rest: &mut [f32], lengths: [usize; N]) -> [&mut [f32]; N] {
    lengths.map(|length| {
        let (part, after) = std::mem::take(&mut rest).split_at_mut(length.next_multiple_of(LINE));
        rest = after;
        &mut part[..length]
    })
}
