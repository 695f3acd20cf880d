//! From energies to a scale that is closer to loudness.

use ndarray::{Array1, ArrayView2, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};
use sonoid_simd::spectrum::Curve;

use crate::error::{Result, check, check_energies};

/// With a floor in range, a scaled energy up to this cannot overflow.
const MAX_SCALED: f32 = 1e38;

/// A compressing curve. Its floor, from 1e-30 to 1e30, bounds what silence becomes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Compression {
    /// ln(x · gain + floor).
    Log {
        /// Added to each scaled energy.
        floor: f32,
    },
    /// (x · gain + floor)^exponent, which gives less weight than the logarithm to weak, noisy parts.
    Power {
        /// Added to each scaled energy.
        floor: f32,
        /// From 0.001 to 1.
        exponent: f32,
    },
}

impl Default for Compression {
    fn default() -> Self {
        Self::Log { floor: 1e-10 }
    }
}

impl Compression {
    /// Checks the floor and the exponent.
    ///
    /// # Errors
    ///
    /// If either is outside its range.
    pub fn check(self) -> Result<()> {
        let (floor, exponent) = self.parts();
        check("floor", floor, 1e-30..=1e30)?;
        exponent.map_or(Ok(()), |exponent| check("exponent", exponent, 0.001..=1.0))
    }

    /// Compresses energies in place. A `gain` of one over their mean makes the result independent
    /// of the recording's level.
    ///
    /// # Errors
    ///
    /// If [`check`](Self::check) fails, or the gain or an energy is negative or not finite, or
    /// their product overflows. The energies are then unchanged.
    pub fn apply(self, mut energies: ArrayViewMut2<'_, f32>, gain: f32) -> Result<()> {
        if let Some(values) = energies.as_slice_memory_order_mut() {
            check_energies(values, self.limit(gain)?)?;
            self.curve(gain).apply(values);
        } else {
            let mut packed = energies.as_standard_layout().into_owned();
            self.apply(packed.view_mut(), gain)?;
            energies.assign(&packed);
        }
        Ok(())
    }

    /// The largest energy that it can take at this gain.
    pub(crate) fn limit(self, gain: f32) -> Result<f32> {
        self.check()?;
        check("gain", gain, 0.0..=f32::MAX)?;
        Ok(MAX_SCALED / gain.max(1.0))
    }

    pub(crate) fn curve(self, gain: f32) -> Curve {
        let (floor, exponent) = self.parts();
        Curve {
            gain,
            floor,
            exponent,
        }
    }

    fn parts(self) -> (f32, Option<f32>) {
        match self {
            Self::Log { floor } => (floor, None),
            Self::Power { floor, exponent } => (floor, Some(exponent)),
        }
    }
}

/// For each frame, ln(sum of its energies + floor).
///
/// # Errors
///
/// If the floor is outside 1e-30 to 1e30, or a sum is negative or not finite.
pub fn log_energy(energies: ArrayView2<'_, f32>, floor: f32) -> Result<Array1<f32>> {
    let mut sums = energies.sum_axis(Axis(1));
    Compression::Log { floor }.apply(sums.view_mut().insert_axis(Axis(1)), 1.0)?;
    Ok(sums)
}
