//! Speech enhancement on linear mel energies.

use ndarray::{Array2, ArrayView2};

use crate::error::{Result, check, check_count, check_energies};
use crate::matrix::{from_rows, row_major};
use crate::subtract_noise;

/// Late reverberation starts this many frames after the sound that causes it.
const LATE_FRAMES: usize = 4;
/// Its energy falls by this factor in a frame: 60 dB in 0.6 s, with frames every 10 ms.
const DECAY: f32 = 0.8;
/// The share of an energy that dereverberation leaves at least.
const KEPT: f32 = 0.2;
/// Passes of a ¼, ½, ¼ filter that give the spectral envelope, with a deviation of two filters.
const ENVELOPE_PASSES: usize = 8;

/// Steps that make mel energies depend less on noise and on the room, in the order in which they
/// apply. The default does nothing.
///
/// ```
/// use ndarray::array;
/// use sonoid_dsp::Enhancement;
///
/// let smoothing = Enhancement { smoothing_reach: 1, ..Enhancement::default() };
/// let energies = array![[3.0], [0.0], [6.0], [0.0]];
/// assert_eq!(smoothing.apply(energies.view())?, array![[2.0], [3.0], [2.0], [2.0]]);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Enhancement {
    /// The frames on each side, up to 10, over which energies are averaged. That steadies noise.
    pub smoothing_reach: usize,
    /// The factor of [`subtract_noise`].
    pub noise_subtraction: f32,
    /// The share, up to 1, of the decaying mean of earlier frames that is subtracted as late
    /// reverberation. It is made for frames every 10 ms.
    pub dereverberation: f32,
    /// The share, up to 1, of a frame's spectral envelope that is added to it. That fills the
    /// valleys between harmonics, which noise would otherwise decide.
    pub spectral_floor: f32,
}

impl Enhancement {
    /// Checks the settings.
    ///
    /// # Errors
    ///
    /// If one is outside its range.
    pub fn check(self) -> Result<()> {
        check_count("smoothing_reach", self.smoothing_reach, 0..=10)?;
        check("noise_subtraction", self.noise_subtraction, 0.0..=100.0)?;
        check("dereverberation", self.dereverberation, 0.0..=1.0)?;
        check("spectral_floor", self.spectral_floor, 0.0..=1.0)
    }

    /// The enhanced energies of a few seconds, frames by filters.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or an energy is not from 0 to 1e32.
    pub fn apply(self, energies: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        self.check()?;
        let (shape, rows) = (energies.dim(), row_major(energies));
        check_energies(&rows, 1e32)?;
        if rows.is_empty() {
            return Ok(energies.to_owned());
        }
        let smooth = from_rows(shape, smooth(&rows, shape.1, self.smoothing_reach));
        let denoised = subtract_noise(smooth.view(), self.noise_subtraction)?;
        let mut rows = denoised.into_raw_vec_and_offset().0;
        if self.dereverberation > 0.0 {
            rows = dereverberate(&rows, shape.1, self.dereverberation);
        }
        if self.spectral_floor > 0.0 {
            add_envelope(&mut rows, shape.1, self.spectral_floor);
        }
        Ok(from_rows(shape, rows))
    }
}

/// A moving average over frames, with the first and the last repeated past the ends.
fn smooth(rows: &[f32], filters: usize, reach: usize) -> Vec<f32> {
    let (first, last) = (&rows[..filters], &rows[rows.len() - filters..]);
    let padded = [&first.repeat(reach), rows, &last.repeat(reach)].concat();
    let (mut out, width) = (vec![0.0; rows.len()], 2 * reach + 1);
    let weight = (width as f32).recip();
    for shift in 0..width {
        for (out, energy) in out.iter_mut().zip(&padded[shift * filters..]) {
            *out += weight * energy;
        }
    }
    out
}

fn dereverberate(rows: &[f32], filters: usize, share: f32) -> Vec<f32> {
    let (mut out, mut tail) = (rows.to_vec(), vec![0.0; filters]);
    let later = out.chunks_exact_mut(filters).skip(LATE_FRAMES);
    for (frame, earlier) in later.zip(rows.chunks_exact(filters)) {
        for ((energy, earlier), tail) in frame.iter_mut().zip(earlier).zip(&mut tail) {
            *tail = DECAY * *tail + (1.0 - DECAY) * earlier;
            *energy = (*energy - share * *tail).max(KEPT * *energy);
        }
    }
    out
}

/// The first and the last filter are their own envelope.
fn add_envelope(rows: &mut [f32], filters: usize, share: f32) {
    let (mut envelope, mut next) = (rows.to_vec(), rows.to_vec());
    for _ in 0..ENVELOPE_PASSES {
        // All frames as one run, which vectorises; the values that straddle two are then put back.
        for (out, near) in next.iter_mut().skip(1).zip(envelope.windows(3)) {
            *out = 0.25 * (near[0] + near[2]) + 0.5 * near[1];
        }
        for (out, frame) in next.chunks_mut(filters).zip(rows.chunks(filters)) {
            (out[0], out[filters - 1]) = (frame[0], frame[filters - 1]);
        }
        std::mem::swap(&mut envelope, &mut next);
    }
    for (energy, envelope) in rows.iter_mut().zip(envelope) {
        *energy += share * envelope;
    }
}
