//! Scoring: from samples to one number for each speaker.

use ndarray::Array1;

use super::{
    Model, RobustRoster,
    band::{Band, probe, unit_gain},
    compact::Scaled,
    fusion::{Probe, has_band},
    pieces::{Piece, Pieces},
};
use crate::{Evidence, Result, Scorer};

pub(super) struct PieceScorer<'a> {
    model: &'a Model,
    roster: &'a RobustRoster,
    pieces: Pieces<'a>,
    heard: Heard,
}

/// Sums over pieces, each weighted by its seconds of speech. A score is linear in the probe, so
/// the mean of the pieces' scores takes one product for each speaker however long the recording.
#[derive(Clone, Default)]
struct Heard {
    /// For each band, its probes and their seconds.
    bands: Vec<Option<(Array1<f32>, f64)>>,
    seconds: f64,
    snr_db: f64,
}

impl<'a> PieceScorer<'a> {
    pub(super) fn new(model: &'a Model, roster: &'a RobustRoster) -> Result<Self> {
        Ok(Self {
            model,
            roster,
            pieces: model.analyzer.pieces()?,
            heard: Heard {
                bands: vec![None; model.bands.len()],
                ..Heard::default()
            },
        })
    }
}

impl Scorer for PieceScorer<'_> {
    fn push(&mut self, samples: &[f32]) -> Result<()> {
        self.pieces
            .push(samples, |piece| self.heard.add(self.model, &piece))
    }

    fn evidence(&self) -> Result<Evidence> {
        let mut heard = self.heard.clone();
        if let Some(piece) = self.pieces.tail()? {
            heard.add(self.model, &piece)?;
        }
        let (speech_seconds, snr_db) =
            (heard.seconds as f32, (heard.snr_db / heard.seconds) as f32);
        let probes = heard.into_probes(&self.model.bands);
        if probes.is_empty() {
            return Ok(Evidence::default());
        }
        Ok(Evidence {
            comparisons: self.roster.compare(&probes)?,
            speech_seconds,
            snr_db,
        })
    }
}

impl Heard {
    fn add(&mut self, model: &Model, piece: &Piece) -> Result<()> {
        let seconds = f64::from(piece.speech_seconds);
        for (band, deviations) in model.encode(piece.energies.view(), piece.bandwidth)? {
            let mut vector = probe(deviations);
            vector *= piece.speech_seconds * unit_gain(vector.view());
            self.bands[band] = Some(match self.bands[band].take() {
                Some((sum, before)) => (sum + vector, before + seconds),
                None => (vector, seconds),
            });
        }
        self.seconds += seconds;
        self.snr_db += seconds * f64::from(piece.snr_db);
        Ok(())
    }

    fn into_probes(self, bands: &[Band]) -> Vec<Probe> {
        let probe = |index, sums: Option<(Array1<f32>, f64)>, band: &Band| {
            let (sum, seconds) =
                sums.filter(|sums| has_band(sums.1 as f32, self.seconds as f32))?;
            let centred = sum * seconds.recip() as f32 - &band.variation.probe_mean;
            let vector = Scaled::words(centred.as_slice()?);
            Some(Probe {
                band: index,
                weight: band.encoder.features.recipe.weight,
                fallback_weight: band.encoder.features.recipe.fallback_weight,
                cohort_scores: vector.dots(&band.speaker_rows),
                vector,
            })
        };
        self.bands
            .into_iter()
            .zip(bands)
            .enumerate()
            .filter_map(|(index, (sums, band))| probe(index, sums, band))
            .collect()
    }
}
