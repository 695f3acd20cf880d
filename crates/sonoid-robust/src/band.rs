//! One band's UBM, NAP subspace, cohorts and projection.

use std::{borrow::Borrow, sync::OnceLock};

use ndarray::{Array1, Array2};
use sonoid_adapt::{BaumWelch, Nap, Packed, Projection, Quantized, Ubm};
use sonoid_core::Result;
use sonoid_scoring::CohortScores;

use crate::{
    features::{FeaturePlan, SharedEnergies},
    recipe::BandRecipe,
};

/// Added to a component's count in a probe, in frames before any are stepped over, so that a
/// component with next to no frames weighs little. At 1, errors rise by a twentieth.
const COUNT_FLOOR: f32 = 0.1;
/// Scales the Z-norm cohort's variance off its stored axes. The diagonal estimate of it is too low,
/// because voiceprints are correlated with the axes that were left out.
const REMAINDER_FACTOR: f32 = 2.0;
/// The mixtures of components in which an embedding's axes lie. From 24 to 64 do equally well.
pub(crate) const BASIS_RANK: usize = 40;

/// From mel energies to Baum-Welch statistics and supervectors.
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
        self.statistics_of(&self.features.frames(shared)?)
    }

    pub(crate) fn statistics_of(&self, frames: &Array2<f32>) -> Result<BaumWelch> {
        let share = self.features.recipe.channel_share;
        Ok(self.ubm.statistics(frames.view(), share)?)
    }

    /// The supervector of the test side.
    pub(crate) fn supervector(&self, statistics: BaumWelch) -> Array1<f32> {
        statistics.into_supervector(COUNT_FLOOR / self.features.frame_step as f32)
    }

    /// That supervector at some length.
    pub(crate) fn probe(&self, statistics: BaumWelch, length: f32) -> Array1<f32> {
        let vector = self.supervector(statistics);
        let gain = length / vector.dot(&vector).max(1e-12).sqrt();
        vector * gain
    }

    /// The supervector of the enrolment side.
    pub(crate) fn adapted(&self, statistics: &BaumWelch, relevance: f32) -> Result<Array1<f32>> {
        let gains = self.ubm.map_gains(statistics.counts.view(), relevance)?;
        Ok((&statistics.sums * gains).into_flat())
    }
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
    /// From a centred probe to this band's part of an embedding, if it has one.
    pub(crate) projection: Option<Projection>,
}

/// What is applied to a voiceprint: NAP and Z-norm.
#[derive(Debug)]
pub(crate) struct Compensation {
    pub(crate) nap_axes: Packed,
    pub(crate) nap_variances: Array1<f32>,
    pub(crate) nap_kept: f32,
    /// The mean of the cohort's probes, of unit length each.
    pub(crate) probe_mean: Array1<f32>,
    /// Those probes after NAP: each value's deviation off their principal axes, then the axes.
    pub(crate) z_norm_cohort: Packed,
    /// These two are unpacked by the first enrolment. Identification never needs them.
    pub(crate) nap: OnceLock<Nap>,
    pub(crate) z_norm_rows: OnceLock<Vec<Quantized<i8>>>,
}

/// A speaker's supervector after NAP.
pub(crate) struct Compensated {
    pub(crate) vector: Array1<f32>,
    pub(crate) removed: Array1<f32>,
    /// The Z-norm divisor: the deviation of the cohort's scores against it.
    pub(crate) deviation: f32,
}

pub(crate) fn unpack_nap(axes: &Packed, variances: &Array1<f32>, kept: f32) -> Result<Nap> {
    Ok(Nap::new(axes.rows().collect(), variances.view(), kept)?)
}

impl Compensation {
    pub(crate) fn nap(&self) -> Result<&Nap> {
        if let Some(nap) = self.nap.get() {
            return Ok(nap);
        }
        let nap = unpack_nap(&self.nap_axes, &self.nap_variances, self.nap_kept)?;
        Ok(self.nap.get_or_init(|| nap))
    }

    /// Takes many supervectors as rows, since reading the subspace costs more than using it.
    pub(crate) fn compensate(&self, mut vectors: Array2<f32>) -> Result<Vec<Compensated>> {
        // The cohort went through NAP, which is symmetric, so it is scored against the raw vector.
        let raw = vectors
            .outer_iter()
            .map(|row| Quantized::words(&row.to_vec()));
        let raw: Vec<_> = raw.collect();
        let removed = self.nap()?.remove(vectors.view_mut())?;
        let rows = (self.z_norm_rows).get_or_init(|| self.z_norm_cohort.rows().collect());
        let (left, axes) = rows.split_first().expect("the first row is the remainder");
        let left = Array1::from_iter(left.to_floats());
        let each = vectors.outer_iter().zip(removed.outer_iter()).zip(raw);
        each.map(|((vector, removed), raw)| {
            let weighted = &vector * &left;
            let remainder = REMAINDER_FACTOR * weighted.dot(&weighted);
            let cohort = CohortScores::from_axes(0.0, raw.dots(axes)?, remainder);
            Ok(Compensated {
                vector: vector.to_owned(),
                removed: removed.to_owned(),
                deviation: cohort.deviation().max(1e-9),
            })
        })
        .collect()
    }
}

impl Band {
    pub(crate) fn new(
        extractor: Extractor,
        compensation: Compensation,
        t_norm_cohort: Packed,
        projection: Option<Projection>,
    ) -> Self {
        Self {
            extractor,
            compensation,
            t_norm_rows: t_norm_cohort.rows().collect(),
            t_norm_cohort,
            projection,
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

/// Vectors of one length as the rows of a matrix.
pub(crate) fn stack(
    size: usize,
    rows: impl IntoIterator<Item: Borrow<Array1<f32>>>,
) -> Array2<f32> {
    let mut values = Vec::new();
    for row in rows {
        values.extend_from_slice(
            row.borrow()
                .as_slice()
                .expect("a supervector is contiguous"),
        );
    }
    Array2::from_shape_vec((values.len() / size, size), values).expect("the rows are whole")
}
