//! Samples to cepstra in one step.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Compression, Dct, MelPlan, MelSettings};

/// Settings of an [`Mfcc`] plan. The default gives c₀ to c₁₉ of the default mel filters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MfccSettings {
    /// Frames and filters.
    pub mel: MelSettings,
    /// The curve between the filters and the DCT.
    pub compression: Compression,
    /// The index of the first coefficient: 1 leaves out c₀, which carries the level.
    pub first_cepstrum: usize,
    /// The number of coefficients.
    pub cepstra: usize,
}

impl Default for MfccSettings {
    fn default() -> Self {
        Self {
            mel: MelSettings::default(),
            compression: Compression::default(),
            first_cepstrum: 0,
            cepstra: 20,
        }
    }
}

/// Mel-frequency cepstral coefficients: a [`MelPlan`], a [`Compression`] and a full-band [`Dct`],
/// run together on a few frames at a time.
#[derive(Clone, Debug)]
pub struct Mfcc {
    mel: MelPlan,
    compression: Compression,
    dct: Dct,
}

impl Mfcc {
    /// Checks the settings and builds the tables.
    ///
    /// # Errors
    ///
    /// As [`MelPlan::new`], [`Compression::check`] and [`Dct::new`].
    pub fn new(settings: MfccSettings) -> Result<Self> {
        let MfccSettings {
            mel,
            compression,
            first_cepstrum,
            cepstra,
        } = settings;
        compression.check()?;
        Ok(Self {
            mel: MelPlan::new(mel)?,
            compression,
            dct: Dct::new(
                0..mel.filters,
                first_cepstrum..first_cepstrum.saturating_add(cepstra),
            )?,
        })
    }

    /// The number of coefficients.
    pub fn dimensions(&self) -> usize {
        self.dct.dimensions()
    }

    /// The cepstra of a clip, frames by coefficients. A clip shorter than a frame gives no rows.
    ///
    /// # Errors
    ///
    /// [`Error::BadSample`](crate::Error::BadSample) if a sample is not a number in range.
    pub fn cepstra(&self, samples: &[f32]) -> Result<Array2<f32>> {
        self.mel
            .map_energies(samples, self.dimensions(), |energies, out| {
                self.compression.curve(1.0).apply(energies);
                self.dct.apply_to_band(energies, out);
            })
    }
}
