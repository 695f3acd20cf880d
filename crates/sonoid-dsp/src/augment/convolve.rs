//! Filtering by FFT.

use std::cell::RefCell;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::Window;

const FITS: &str = "the buffers were made for this transform";

thread_local! {
    /// Planning costs more than filtering a clip. Sizes are powers of two, so few are ever kept.
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

fn plan(size: usize) -> (Arc<dyn RealToComplex<f32>>, Arc<dyn ComplexToReal<f32>>) {
    PLANNER.with_borrow_mut(|planner| {
        (
            planner.plan_fft_forward(size),
            planner.plan_fft_inverse(size),
        )
    })
}

/// The convolution from its sample `skip` on, as long as `samples`, by overlap-add.
pub(super) fn convolve(samples: &[f32], taps: &[f32], skip: usize) -> Vec<f32> {
    let size = (taps.len() + samples.len().min(2 * taps.len()))
        .next_power_of_two()
        .max(2);
    let (forward, inverse) = plan(size);
    let mut time = forward.make_input_vec();
    let (mut response, mut spectrum) = (forward.make_output_vec(), forward.make_output_vec());
    let mut scratch =
        vec![Complex::default(); forward.get_scratch_len().max(inverse.get_scratch_len())];
    for (value, tap) in time.iter_mut().zip(taps) {
        *value = tap / size as f32;
    }
    forward
        .process_with_scratch(&mut time, &mut response, &mut scratch)
        .expect(FITS);

    let step = size + 1 - taps.len();
    let mut out = vec![0.0; skip + samples.len()];
    for (index, block) in samples.chunks(step).enumerate() {
        time[..block.len()].copy_from_slice(block);
        time[block.len()..].fill(0.0);
        forward
            .process_with_scratch(&mut time, &mut spectrum, &mut scratch)
            .expect(FITS);
        for (bin, gain) in spectrum.iter_mut().zip(&response) {
            *bin *= gain;
        }
        inverse
            .process_with_scratch(&mut spectrum, &mut time, &mut scratch)
            .expect(FITS);
        for (out, value) in out[index * step..].iter_mut().zip(&time) {
            *out += value;
        }
    }
    out.drain(..skip);
    out
}

/// A linear-phase filter that follows `gain_db(hz)` to within about 30 Hz. It delays by half its
/// length.
pub(super) fn design(sample_rate: u32, gain_db: impl Fn(f32) -> f32) -> Vec<f32> {
    let size = (sample_rate as usize / 16).next_power_of_two();
    let spacing_hz = sample_rate as f32 / size as f32;
    let mut spectrum: Vec<Complex<f32>> = (0..=size / 2)
        .map(|bin| (super::amplitude(gain_db(bin as f32 * spacing_hz)) / size as f32).into())
        .collect();
    let mut taps = vec![0.0; size];
    plan(size).1.process(&mut spectrum, &mut taps).expect(FITS);
    taps.rotate_left(size / 2);
    for (tap, weight) in taps.iter_mut().zip(Window::Hann.weights(size + 1)) {
        *tap *= weight;
    }
    taps
}
