//! One band's background model, and the vectors that are scored in it.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use sonoid_adapt::{Deviations, Encoder, Nuisance, PrincipalAxes};
use sonoid_scoring::CohortScores;

use super::{
    compact::{Packed, Scaled},
    features::{FeaturePlan, Views},
};
use crate::Result;

/// How much of a piece's overall spectral shift is put down to the microphone and not the voice.
const SHIFT_SHARE: f32 = 0.6;
/// Keeps a component that a piece hardly touches from weighing as much as one that it does.
const COUNT_FLOOR: f32 = 0.1;
/// Voiceprints lie where the cohort's minor axes do, so they meet more of its remaining variance
/// than a random vector would.
const REMAINDER_FACTOR: f32 = 2.0;

/// From mel energies to deviations from the background model.
#[derive(Debug, Clone)]
pub(super) struct BandEncoder {
    pub(super) features: FeaturePlan,
    pub(super) encoder: Encoder,
}

impl BandEncoder {
    /// The length of this band's supervectors.
    pub(super) fn size(&self) -> usize {
        self.encoder.background().means().len()
    }

    pub(super) fn encode(&self, views: &mut Views<'_>) -> Result<Deviations> {
        let mut deviations = self.encoder.encode(self.features.frames(views)?.view())?;
        self.encoder.remove_shift(&mut deviations, SHIFT_SHARE)?;
        Ok(deviations)
    }

    /// What each component's sums are multiplied by in a voiceprint: MAP adaptation of the mean,
    /// and a little more weight for common sounds.
    pub(super) fn voiceprint_gains(
        &self,
        counts: ArrayView1<'_, f32>,
        relevance: f32,
    ) -> Array2<f32> {
        let gains = self.encoder.background().weights().sqrt().sqrt() / (&counts + relevance);
        gains.insert_axis(Axis(1))
    }
}

/// A piece's supervector, in which every value has about the same variance.
pub(super) fn probe(Deviations { counts, mut sums }: Deviations) -> Array1<f32> {
    for (mut sums, count) in sums.outer_iter_mut().zip(counts) {
        sums *= (count + COUNT_FLOOR).sqrt().recip();
    }
    sums.into_flat()
}

/// One over the length of a vector.
pub(super) fn unit_gain(vector: ArrayView1<'_, f32>) -> f32 {
    vector.dot(&vector).max(1e-12).sqrt().recip()
}

/// All that was learnt about a band from background speakers.
#[derive(Debug)]
pub(super) struct Band {
    pub(super) encoder: BandEncoder,
    pub(super) variation: Variation,
    /// The mean of the cohort's voiceprints, and then this band's part of their principal axes.
    pub(super) speakers: Packed,
    /// The same, ready for scoring.
    pub(super) speaker_rows: Vec<Scaled<i8>>,
}

/// How probes vary, within a speaker and between speakers.
#[derive(Debug)]
pub(super) struct Variation {
    pub(super) nuisance_axes: Packed,
    pub(super) nuisance_variances: Array1<f32>,
    /// The mean of the cohort's probes, of unit length each.
    pub(super) probe_mean: Array1<f32>,
    /// Without their nuisance: the deviation that the axes leave in each value, then the axes.
    pub(super) probe_spread: Packed,
    /// Unpacked by the first enrolment. Identification never needs it.
    pub(super) nuisance: OnceLock<Nuisance>,
}

/// A speaker's supervector without its nuisance.
pub(super) struct Compensated {
    pub(super) vector: Array1<f32>,
    pub(super) removed: Array1<f32>,
    /// The deviation of other speakers' scores against it.
    pub(super) deviation: f32,
}

impl Variation {
    pub(super) fn nuisance(&self) -> Result<&Nuisance> {
        if let Some(nuisance) = self.nuisance.get() {
            return Ok(nuisance);
        }
        let nuisance = Nuisance::new(PrincipalAxes {
            axes: self.nuisance_axes.to_floats(),
            variances: self.nuisance_variances.clone(),
        })?;
        Ok(self.nuisance.get_or_init(|| nuisance))
    }

    pub(super) fn compensate(&self, mut vector: Array1<f32>) -> Result<Compensated> {
        // The cohort's axes are free of nuisance already, so they meet the vector as it comes.
        let raw = Scaled::words(&vector.to_vec());
        let removed = self
            .nuisance()?
            .remove(vector.view_mut().insert_axis(Axis(0)))?;
        let mut rows = self.probe_spread.rows();
        let left = rows.next().expect("the first row is the remainder");
        let remainder = left.to_floats().zip(&vector).map(|(d, v)| (d * v).powi(2));
        let remainder = REMAINDER_FACTOR * remainder.sum::<f32>();
        let cohort = CohortScores::from_axes(0.0, raw.dots(&Vec::from_iter(rows)), remainder);
        Ok(Compensated {
            vector,
            removed: removed.into_flat(),
            deviation: cohort.deviation().max(1e-9),
        })
    }
}

impl Band {
    pub(super) fn new(encoder: BandEncoder, variation: Variation, speakers: Packed) -> Self {
        Self {
            encoder,
            variation,
            speaker_rows: speakers.rows().collect(),
            speakers,
        }
    }

    /// The lengths of a voiceprint's vector, counts and removed nuisance.
    pub(super) fn voiceprint_lengths(&self) -> [usize; 3] {
        let recipe = &self.encoder.features.recipe;
        [self.encoder.size(), recipe.components, recipe.nuisance_rank]
    }
}
