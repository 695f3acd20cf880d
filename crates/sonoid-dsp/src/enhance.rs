//! Speech enhancement on linear mel energies.

use ndarray::{Array2, ArrayView2};
use sonoid_simd::spectrum::{Cleaning, Subtraction, add_envelope};

use crate::error::{Result, check, check_count, check_energies};
use crate::matrix::{from_rows, row_major};

/// The share of a filter's frames that are taken to hold nothing but noise.
const QUIET_SHARE: usize = 5;
/// Frames overlap, so this many, evenly spread, show the noise about as well as all of them.
const SAMPLED_FRAMES: usize = 150;
/// What noise subtraction leaves at least. Deeper holes vary so much that they cost more than the noise.
const KEPT_OF_NOISE: f32 = 0.1;
/// Late reverberation starts this many frames after the sound that causes it.
const LATE_FRAMES: usize = 4;
/// Its energy falls by this factor in a frame: 60 dB in 0.6 s, with frames every 10 ms.
const DECAY: f32 = 0.8;
/// The share of an energy that dereverberation leaves at least.
const KEPT_OF_ECHO: f32 = 0.2;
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
        let (frames, filters) = shape;
        let noise_step = frames.div_ceil(SAMPLED_FRAMES);
        let cleaning = Cleaning {
            reach: self.smoothing_reach,
            noise_rank: frames.div_ceil(noise_step) / QUIET_SHARE,
            noise_step,
            noise: Subtraction {
                factor: self.noise_subtraction,
                kept: KEPT_OF_NOISE,
            },
            echo_delay: LATE_FRAMES,
            echo_decay: DECAY,
            echo: Subtraction {
                factor: self.dereverberation,
                kept: KEPT_OF_ECHO,
            },
        };
        let mut out = rows.into_owned();
        if self.smoothing_reach > 0 || self.noise_subtraction > 0.0 || self.dereverberation > 0.0 {
            cleaning.apply(&mut out, filters);
        }
        if self.spectral_floor > 0.0 {
            add_envelope(&mut out, filters, ENVELOPE_PASSES, self.spectral_floor);
        }
        Ok(from_rows(shape, out))
    }
}

/// Takes steady noise out of a stretch of linear mel energies: max(x − `factor` · n, x / 10), where
/// n is the level that a fifth of that filter's frames lie below.
///
/// That level is under the noise's mean, so a `factor` of about 2 removes it.
///
/// ```
/// use ndarray::array;
///
/// let energies = array![[2.0], [1.0], [50.0], [3.0], [10.0]];
/// let cleaned = sonoid_dsp::subtract_noise(energies.view(), 2.0)?;
/// assert_eq!(cleaned, array![[0.2], [0.1], [46.0], [0.3], [6.0]]);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
///
/// # Errors
///
/// If `factor` is not from 0 to 100, or an energy is not from 0 to 1e32.
pub fn subtract_noise(energies: ArrayView2<'_, f32>, factor: f32) -> Result<Array2<f32>> {
    let subtraction = Enhancement {
        noise_subtraction: factor,
        ..Enhancement::default()
    };
    subtraction.apply(energies)
}
