//! The test side: from pieces to a supervector for each band.

use std::fmt;

use ndarray::Array1;
use sonoid_adapt::Quantized;
use sonoid_core::{Piece, Result};

use crate::{
    band::{COUNT_FLOOR, unit_gain},
    fusion::{BandProbe, has_band},
    model::Model,
};

/// What a [`Robust`](crate::Robust) recogniser keeps of a recording under test.
///
/// A score is linear in the supervector, so the pieces' supervectors are summed, and scoring takes
/// one product for each speaker however long the recording.
#[derive(Clone, Default)]
pub struct RobustProbe {
    /// For each band, the sum of the supervectors times their seconds of speech, and of the seconds.
    sums: Vec<Option<(Array1<f32>, f64)>>,
    seconds: f64,
}

impl RobustProbe {
    pub(crate) fn fits(&self, model: &Model) -> bool {
        let mut bands = self.sums.iter().zip(model.sizes());
        bands.all(|(sums, size)| sums.as_ref().is_none_or(|(sum, _)| sum.len() == size))
    }

    pub(crate) fn add(&mut self, model: &Model, piece: &Piece) -> Result<()> {
        let seconds = f64::from(piece.speech_seconds());
        self.sums.resize(model.bands.len(), None);
        for (band, statistics) in model.statistics(piece)? {
            let mut vector = statistics.into_supervector(COUNT_FLOOR);
            vector *= piece.speech_seconds() * unit_gain(vector.view());
            self.sums[band] = Some(match self.sums[band].take() {
                Some((sum, before)) => (sum + vector, before + seconds),
                None => (vector, seconds),
            });
        }
        self.seconds += seconds;
        Ok(())
    }

    /// The bands that the recording has, centred and ready to be scored.
    pub(crate) fn bands(&self, model: &Model) -> Result<Vec<BandProbe>> {
        let mut probes = Vec::new();
        for (index, (sums, band)) in self.sums.iter().zip(&model.bands).enumerate() {
            if let Some((sum, seconds)) = sums
                && has_band(*seconds as f32, self.seconds as f32)
            {
                let centered = sum * seconds.recip() as f32 - &band.compensation.probe_mean;
                let vector = Quantized::words(&centered.to_vec());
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
