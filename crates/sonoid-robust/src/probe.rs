//! The test side: from pieces to a supervector for each band.

use std::fmt;

use ndarray::{Array1, Zip};
use sonoid_adapt::{BaumWelch, Quantized};
use sonoid_core::{Piece, Result};

use crate::{
    fusion::{BandProbe, has_band},
    model::Model,
};

/// A piece at this SNR counts for half its speech, so that babble which passes for speech does not
/// drown a clear voice in the same recording.
const HALF_WEIGHT_SNR_DB: f32 = 5.0;

/// What a piece counts for in a probe.
pub(crate) fn clear_seconds(piece: &Piece) -> f32 {
    piece.speech_seconds() / (1.0 + 10_f32.powf((HALF_WEIGHT_SNR_DB - piece.snr_db()) / 10.0))
}

/// What a [`Robust`](crate::Robust) recogniser keeps of a recording under test.
///
/// A score is linear in the supervector, so the pieces' supervectors are summed, and scoring takes
/// one product for each speaker however long the recording.
#[derive(Clone, Default)]
pub struct RobustProbe {
    /// For each band, the sum of the supervectors times their clear seconds, and of those seconds.
    sums: Vec<Option<(Array1<f32>, f64)>>,
    seconds: f64,
}

impl RobustProbe {
    pub(crate) fn fits(&self, model: &Model) -> bool {
        let mut bands = self.sums.iter().zip(model.sizes());
        bands.all(|(sums, size)| sums.as_ref().is_none_or(|(sum, _)| sum.len() == size))
    }

    /// Adds a piece, given by the statistics of each band that it has.
    pub(crate) fn add(&mut self, model: &Model, bands: Vec<Option<BaumWelch>>, seconds: f32) {
        self.sums.resize(model.bands.len(), None);
        for ((sums, band), statistics) in self.sums.iter_mut().zip(&model.bands).zip(bands) {
            if let Some(statistics) = statistics {
                let vector = band.extractor.probe(statistics, seconds);
                *sums = Some(match sums.take() {
                    Some((sum, before)) => (sum + vector, before + f64::from(seconds)),
                    None => (vector, seconds.into()),
                });
            }
        }
        self.seconds += f64::from(seconds);
    }

    /// For each band that the recording has, its mean supervector less the cohort's.
    pub(crate) fn centered(&self, model: &Model) -> Vec<Option<Array1<f32>>> {
        let bands = model.bands.iter().enumerate().map(|(index, band)| {
            let (sum, seconds) = self.sums.get(index)?.as_ref()?;
            let (gain, pairs) = (
                seconds.recip() as f32,
                Zip::from(sum).and(&band.compensation.probe_mean),
            );
            has_band(*seconds as f32, self.seconds as f32)
                .then(|| pairs.map_collect(|sum, mean| sum * gain - mean))
        });
        bands.collect()
    }

    /// Those bands, ready to be scored.
    pub(crate) fn bands(&self, model: &Model) -> Result<Vec<BandProbe>> {
        let mut probes = Vec::new();
        for (index, centered) in self.centered(model).into_iter().enumerate() {
            if let Some(centered) = centered {
                let (band, vector) = (
                    &model.bands[index],
                    Quantized::words(&centered.into_raw_vec_and_offset().0),
                );
                probes.push(BandProbe {
                    band: index,
                    weight: band.recipe().weight,
                    fallback_weight: band.recipe().fallback_weight,
                    cohort_scores: vector.dots(&band.t_norm_rows)?,
                    vector,
                });
            }
        }
        Ok(probes)
    }
}

impl fmt::Debug for RobustProbe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RobustProbe")
            .finish_non_exhaustive()
    }
}
