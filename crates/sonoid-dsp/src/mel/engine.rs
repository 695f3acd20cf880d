//! Samples to filter energies, a cache-sized block of frames at a time.

use std::sync::Arc;

use bytemuck::cast_slice_mut;
use rustfft::{Fft, FftPlanner};
use sonoid_simd::spectrum::{self, BLOCK_FRAMES, Filter, PowerSpectrum};

use super::{MelSettings, filters};
use crate::error::Result;

/// Values in a cache line.
const LINE: usize = 16;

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
    pub(super) fn span(&self, frames: usize) -> usize {
        (frames - 1) * self.settings.hop + self.settings.frame_length
    }

    /// Fills `out` with the energies of the first frames of `samples`, which follow `previous`.
    pub(super) fn run(
        &self,
        previous: f32,
        samples: &[f32],
        scratch: &mut Vec<f32>,
        out: &mut [f32],
    ) {
        let MelSettings {
            hop,
            frame_length,
            fft_size,
            filters,
            pre_emphasis,
            ..
        } = self.settings;
        let stride = (fft_size / 2 + 1).next_multiple_of(BLOCK_FRAMES);
        let [emphasized, transform, fft_scratch, power, transposed] = carve(
            scratch,
            [
                self.span(BLOCK_FRAMES),
                fft_size + 2,
                2 * self.fft.get_inplace_scratch_len(),
                BLOCK_FRAMES * stride,
                BLOCK_FRAMES * stride,
            ],
        );
        for (block, out) in out.chunks_mut(BLOCK_FRAMES * filters).enumerate() {
            let (start, frames) = (block * BLOCK_FRAMES * hop, out.len() / filters);
            let previous = if block == 0 {
                previous
            } else {
                samples[start - 1]
            };
            let samples = &samples[start..][..self.span(frames)];
            spectrum::emphasize(previous, samples, pre_emphasis, emphasized);
            for (frame, power) in power.chunks_exact_mut(stride).take(frames).enumerate() {
                spectrum::multiply(&emphasized[frame * hop..], &self.window, transform);
                transform[frame_length..fft_size].fill(0.0);
                let pairs = cast_slice_mut(&mut transform[..fft_size]);
                self.fft
                    .process_with_scratch(pairs, cast_slice_mut(fft_scratch));
                self.power.apply(transform, power);
            }
            spectrum::apply_filters(&self.filters, power, transposed, out);
        }
    }
}

/// Cuts slices of the given lengths from `memory`, each starting on a cache line.
fn carve<const N: usize>(memory: &mut Vec<f32>, lengths: [usize; N]) -> [&mut [f32]; N] {
    let total: usize = lengths
        .iter()
        .map(|length| length.next_multiple_of(LINE))
        .sum();
    memory.resize(total + LINE, 0.0);
    let skip = memory
        .as_ptr()
        .align_offset(LINE * size_of::<f32>())
        .min(LINE);
    let mut rest = &mut memory[skip..];
    lengths.map(|length| {
        let (part, after) = std::mem::take(&mut rest).split_at_mut(length.next_multiple_of(LINE));
        rest = after;
        &mut part[..length]
    })
}
