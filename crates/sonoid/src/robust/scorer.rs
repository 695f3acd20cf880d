//! Scoring: from samples to one number for each speaker.

use ndarray::Array1;
use sonoid_scoring::CohortScores;

use super::{
    Model, RobustVoiceprint,
    band::{Band, probe, unit_gain},
    compact::Scaled,
    pieces::{Piece, Pieces},
};
use crate::{Comparison, Evidence, Result, Scorer, parallel};

/// The variance of the cohort's scores that its axes leave out, for a band of weight 1.
const COHORT_REMAINDER: f32 = 0.5;
/// Speech in a band that counts even if most of the recording lacks that band.
const AMPLE_SECONDS: f32 = 6.0;
/// Speakers in a thread's task: about a millisecond's worth.
const TASK_SPEAKERS: usize = 512;

/// Voiceprints as a [`Robust`](super::Robust) recogniser scores them. It shares their memory.
#[derive(Debug, Clone)]
pub struct RobustRoster(pub(super) Vec<RobustVoiceprint>);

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

/// A band that the recording has.
struct Probe {
    band: usize,
    weight: f32,
    fallback_weight: f32,
    vector: Scaled<i16>,
    /// Against the cohort's mean, and then each of its axes.
    cohort_scores: Vec<f32>,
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
        let tasks: Vec<_> = self.roster.0.chunks(TASK_SPEAKERS).collect();
        let comparisons = parallel::try_map(&tasks, |task| {
            Ok(Vec::from_iter(
                task.iter().map(|speaker| compare(&probes, speaker)),
            ))
        })?;
        Ok(Evidence {
            comparisons: comparisons.concat(),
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
                cohort_scores: band
                    .speaker_rows
                    .iter()
                    .map(|row| row.dot(&vector))
                    .collect(),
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

/// Whether a band was heard for long enough, and not just in a piece that was misjudged.
fn has_band(band_seconds: f32, all_seconds: f32) -> bool {
    band_seconds >= AMPLE_SECONDS.min(all_seconds / 2.0)
}

/// Sums the bands that both sides have, and measures that sum against the cohort's.
fn compare(probes: &[Probe], speaker: &RobustVoiceprint) -> Comparison {
    let pairs = probes
        .iter()
        .map(|probe| (probe, &speaker.bands[probe.band]));
    let shared = pairs.filter(|(_, print)| has_band(print.speech_seconds, speaker.speech_seconds));
    let bandwidth = shared.clone().count() as f32 / speaker.bands.len() as f32;

    let mut cohort_scores = vec![0.0; probes[0].cohort_scores.len()];
    let (mut score, mut remainder) = (0.0, 0.0);
    for (probe, print) in shared {
        let weight = if bandwidth < 1.0 {
            probe.fallback_weight
        } else {
            probe.weight
        };
        if weight > 0.0 {
            score += weight * print.vector.dot(&probe.vector) / print.deviation;
            for (sum, part) in cohort_scores.iter_mut().zip(&probe.cohort_scores) {
                *sum += weight * part;
            }
            remainder += COHORT_REMAINDER * weight * weight;
        }
    }
    let axes = cohort_scores[1..].iter().copied();
    let score = CohortScores::from_axes(cohort_scores[0], axes, remainder).normalize(score);
    Comparison { score, bandwidth }
}
