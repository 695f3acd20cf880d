//! One of rubato's FFT resamplers, as a stream without delay that can be cloned.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

/// Turns each `input` samples into `output` samples.
#[derive(Debug)]
pub(super) struct BlockStage {
    fft: Fft<f32>,
    /// The last whole block, which is all that rubato's state depends on. Empty before the first.
    last: Vec<f32>,
    pending: Vec<f32>,
}

impl BlockStage {
    /// Both sizes must be even, so that the delay of half a block is whole samples.
    pub(super) fn new(input: usize, output: usize) -> Self {
        let window = WindowFunction::BlackmanHarris;
        let fft = Fft::new_custom(input, output, input, 1, 1, window, FixedSync::Both);
        Self {
            fft: fft.expect("no size is zero"),
            last: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, mut samples: &[f32], out: &mut Vec<f32>) {
        let size = self.fft.fft_size_in();
        while let Some((head, rest)) = samples.split_at_checked(size - self.pending.len()) {
            self.pending.extend_from_slice(head);
            let start = out.len();
            convert(&mut self.fft, &self.pending, out);
            if self.last.is_empty() {
                out.drain(start..start + self.fft.output_delay());
            }
            std::mem::swap(&mut self.last, &mut self.pending);
            self.pending.clear();
            samples = rest;
        }
        self.pending.extend_from_slice(samples);
    }
}

impl Clone for BlockStage {
    fn clone(&self) -> Self {
        let mut fft = Self::new(self.fft.fft_size_in(), self.fft.fft_size_out()).fft;
        if !self.last.is_empty() {
            convert(&mut fft, &self.last, &mut Vec::new());
        }
        Self {
            fft,
            last: self.last.clone(),
            pending: self.pending.clone(),
        }
    }
}

fn convert(fft: &mut Fft<f32>, block: &[f32], out: &mut Vec<f32>) {
    const FITS: &str = "the buffers have the sizes of a block";
    let (start, size) = (out.len(), fft.fft_size_out());
    out.resize(start + size, 0.0);
    let input = InterleavedSlice::new(block, 1, block.len()).expect(FITS);
    let mut output = InterleavedSlice::new_mut(&mut out[start..], 1, size).expect(FITS);
    fft.process_into_buffer(&input, &mut output, None)
        .expect(FITS);
}
