//! One band's UBM, NAP subspace and cohorts.

use std::sync::OnceLock;

use ndarray::{Array1, ArrayView1, Axis};
use sonoid_adapt::{BaumWelch, Nap, Packed, PrincipalAxes, Quantized, Ubm};
use sonoid_core::Result;
use sonoid_scoring::CohortScores;

use crate::{
    features::{FeaturePlan, SharedEnergies},
    recipe::BandRecipe,
};

/// The share of a piece's cepstral bias that is put down to the channel and not to the voice.
const CHANNEL_SHARE: f32 = 0.6;
/// Added to a component's count in a probe, so that one with next to no frames weighs little.
pub(crate) const COUNT_FLOOR: f32 = 0.1;
/// Scales the Z-norm cohort's variance off its stored axes. The diagonal estimate of it is too low,
/// because voiceprints are correlated with the axes that were left out.
const REMAINDER_FACTOR: f32 = 2.0;

/// From mel energies to Baum-Welch statistics.
#[derive(Debug, Clone)]
pub(crate) struct Extractor {
    pub(crate) features: FeaturePlan,
    pub(crate) ubm: Ubm,
}

impl Extractor {
    /// The components and the dimensions.
    pub(crate) fn shape(&self) -> (usize, usize) {
        self.ubm.gmm().means().dim()
    }

    /// The length of this band's supervectors.
    pub(crate) fn size(&self) -> usize {
        self.ubm.gmm().means().len()
    }

    pub(crate) fn statistics(&self, shared: &mut SharedEnergies<'_>) -> Result<BaumWelch> {
        let mut statistics = self.ubm.statistics(self.features.frames(shared)?.view())?;
        self.ubm.remove_shift(&mut statistics, CHANNEL_SHARE)?;
        Ok(statistics)
    }
}

/// One over the length of a vector.
pub(crate) fn unit_gain(vector: ArrayView1<'_, f32>) -> f32 {
    vector.dot(&vector).max(1e-12).sqrt().recip()
}

/// All that was learnt about a band from background speakers.
#[derive(Debug)]
pub(crate) struct Band {
    pub(crate) extractor: Extractor,
    pub(crate) compensation: Compensation,
    /// The mean of the background speakers' voiceprints, then this band's part of their principal axes.
    pub(crate) t_norm_cohort: Packed,
    /// The same, ready for scoring.
    pub(crate) t_norm_rows: Vec<Quantized<i8>>,
}

/// What is applied to a voiceprint: NAP and Z-norm.
#[derive(Debug)]
pub(crate) struct Compensation {
    pub(crate) nap_axes: Packed,
    pub(crate) nap_variances: Array1<f32>,
    /// The mean of the cohort's probes, of unit length each.
    pub(crate) probe_mean: Array1<f32>,
    /// Those probes after NAP: each value's deviation off their principal axes, then the axes.
    pub(crate) z_norm_cohort: Packed,
    /// Unpacked by the first enrolment. Identification never needs it.
    pub(crate) nap: OnceLock<Nap>,
}

/// A speaker's supervector after NAP.
pub(crate) struct Compensated {
    pub(crate) vector: Array1<f32>,
    pub(crate) removed: Array1<f32>,
    /// The Z-norm divisor: the deviation of the cohort's scores against it.
    pub(crate) deviation: f32,
}

impl Compensation {
    pub(crate) fn nap(&self) -> Result<&Nap> {
        if let Some(nap) = self.nap.get() {
            return Ok(nap);
        }
        let nap = Nap::new(PrincipalAxes {
            axes: self.nap_axes.to_floats(),
            variances: self.nap_variances.clone(),
        })?;
        Ok(self.nap.get_or_init(|| nap))
    }

    pub(crate) fn compensate(&self, mut vector: Array1<f32>) -> Result<Compensated> {
        // The cohort went through NAP, which is symmetric, so it is scored against the raw vector.
        let raw = Quantized::words(&vector.to_vec());
        let removed = self.nap()?.remove(vector.view_mut().insert_axis(Axis(0)))?;
        let mut rows = self.z_norm_cohort.rows();
        let left = rows.next().expect("the first row is the remainder");
        let remainder = left.to_floats().zip(&vector).map(|(d, v)| (d * v).powi(2));
        let remainder = REMAINDER_FACTOR * remainder.sum::<f32>();
        let cohort = CohortScores::from_axes(0.0, raw.dots(&Vec::from_iter(rows))?, remainder);
        Ok(Compensated {
            vector,
            removed: removed.into_flat(),
            deviation: cohort.deviation().max(1e-9),
        })
    }
}

impl Band {
    pub(crate) fn new(
        extractor: Extractor,
        compensation: Compensation,
        t_norm_cohort: Packed,
    ) -> Self {
        Self {
            extractor,
            compensation,
            t_norm_rows: t_norm_cohort.rows().collect(),
            t_norm_cohort,
        }
    }

    pub(crate) fn recipe(&self) -> &BandRecipe {
        &self.extractor.features.recipe
    }

    /// The lengths of a voiceprint's vector, counts and removed nuisance.
    pub(crate) fn voiceprint_lengths(&self) -> [usize; 3] {
        let recipe = self.recipe();
        [
            self.extractor.size(),
            recipe.components,
            recipe.nuisance_rank,
        ]
    }
}
