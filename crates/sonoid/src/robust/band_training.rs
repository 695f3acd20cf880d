//! Learning one band: its mixture, its nuisance subspace and its cohort.

use std::{ops::Range, sync::OnceLock};

use ndarray::{Array1, Array2, Axis, concatenate};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::{Deviations, Encoder, Nuisance, PrincipalAxes};
use sonoid_gmm::Training;

use super::{
    RobustRecipe,
    augment::Augmenter,
    band::{BandEncoder, Variation, probe, unit_gain},
    compact::Packed,
    features::{FeaturePlan, Views, from_rows},
    pieces::Piece,
};
use crate::Result;

const FRAMES_PER_COMPONENT: usize = 1000;
/// Errors still fall long after the likelihood has all but stopped rising.
const EM_ITERATIONS: usize = 40;
/// A speaker's own mean is all but trusted when it is taken out of their pieces.
const SPEAKER_RELEVANCE: f32 = 4.0;
/// Every third copy is enough for the cohort of probes.
const COHORT_STEP: usize = 3;

/// The mean of the rows, and below it their principal axes, each times its deviation.
pub(super) fn summarize(mut vectors: Array2<f32>, rank: usize) -> Result<Array2<f32>> {
    let mean = vectors.mean_axis(Axis(0)).expect("a cohort has members");
    vectors -= &mean;
    let PrincipalAxes { axes, variances } = PrincipalAxes::fit(vectors.view(), rank)?;
    let axes = axes * variances.sqrt().insert_axis(Axis(1));
    Ok(concatenate![Axis(0), mean.insert_axis(Axis(0)), axes])
}

pub(super) struct BandTrainer<'a> {
    pub(super) recipe: &'a RobustRecipe,
    pub(super) augmenter: &'a Augmenter<'a>,
    pub(super) snrs_db: &'a [f32],
    pub(super) speakers: Vec<Vec<&'a Piece>>,
    pub(super) seed: u64,
}

impl BandTrainer<'_> {
    /// The band's model, and each speaker's voiceprint as it is scored.
    pub(super) fn train(
        &self,
        plan: &FeaturePlan,
    ) -> Result<(BandEncoder, Variation, Array2<f32>)> {
        let encoder = self.encoder(plan)?;
        let (size, relevance) = (encoder.size(), self.recipe.relevance);
        let (mut residuals, mut probes, mut voiceprints) = (Vec::new(), Vec::new(), Vec::new());
        for speaker in 0..self.speakers.len() {
            let mut copies = Vec::new();
            self.copies(speaker..speaker + 1, |views| {
                copies.push(encoder.encode(views)?);
                Ok(())
            })?;
            let shape = encoder.encoder.background().means().dim();
            let counts = copies
                .iter()
                .fold(Array1::zeros(shape.0), |sum, copy| sum + &copy.counts);
            let sums = copies
                .iter()
                .fold(Array2::zeros(shape), |sum, copy| sum + &copy.sums);
            voiceprints
                .push((&sums * encoder.voiceprint_gains(counts.view(), relevance)).into_flat());
            let own_mean = sums / (counts + SPEAKER_RELEVANCE).insert_axis(Axis(1));
            for (index, copy) in copies.into_iter().enumerate() {
                let sums = &copy.sums - &own_mean * &copy.counts.view().insert_axis(Axis(1));
                let counts = copy.counts.clone();
                residuals.extend(probe(Deviations { counts, sums }));
                if index % COHORT_STEP == 0 {
                    let probe = probe(copy);
                    probes.extend(&probe * unit_gain(probe.view()));
                }
            }
        }
        let nuisance =
            PrincipalAxes::fit(from_rows(residuals, size).view(), plan.recipe.nuisance_rank)?;
        let variation = self.variation(nuisance, from_rows(probes, size))?;

        let mut scored = Vec::new();
        for voiceprint in voiceprints {
            let compensated = variation.compensate(voiceprint)?;
            scored.extend(compensated.vector / compensated.deviation);
        }
        Ok((encoder, variation, from_rows(scored, size)))
    }

    fn encoder(&self, plan: &FeaturePlan) -> Result<BandEncoder> {
        let components = plan.recipe.components;
        let clean_frames: usize = self
            .speakers
            .iter()
            .flatten()
            .map(|piece| piece.energies.nrows())
            .sum();
        let all_frames = clean_frames * (1 + self.snrs_db.len());
        let step = all_frames.div_ceil(FRAMES_PER_COMPONENT * components);
        let mut sample = Vec::new();
        self.copies(0..self.speakers.len(), |views| {
            sample.extend(plan.frames(views)?.outer_iter().step_by(step).flatten());
            Ok(())
        })?;
        let sample = from_rows(sample, plan.dimensions);
        let training = Training {
            components,
            seed: self.seed,
            max_iterations: EM_ITERATIONS,
            tolerance: 0.0,
            ..Training::default()
        };
        let (aligner, _) = training.train(
            &sample
                .slice_axis(Axis(1), (..plan.aligned()).into())
                .to_owned(),
        )?;
        Ok(BandEncoder {
            features: plan.clone(),
            encoder: Encoder::fit(&aligner, sample.view())?,
        })
    }

    fn variation(&self, found: PrincipalAxes, mut probes: Array2<f32>) -> Result<Variation> {
        // Later steps see the axes as they will be stored.
        let nuisance_axes = Packed::new(found.axes.view());
        let nuisance = Nuisance::new(PrincipalAxes {
            axes: nuisance_axes.to_floats(),
            variances: found.variances.clone(),
        })?;
        let probe_mean = probes.mean_axis(Axis(0)).expect("a band has speakers");
        nuisance.remove(probes.view_mut())?;
        let variances = probes.var_axis(Axis(0), 0.0);
        let mut spread = summarize(probes, self.recipe.cohort_rank)?;
        let explained = spread
            .slice_axis(Axis(0), (1..).into())
            .pow2()
            .sum_axis(Axis(0));
        let left = (&variances - explained).mapv(|variance| variance.max(0.0).sqrt());
        spread.row_mut(0).assign(&left);
        Ok(Variation {
            nuisance_axes,
            nuisance_variances: found.variances,
            probe_mean,
            probe_spread: Packed::new(spread.view()),
            nuisance: OnceLock::from(nuisance),
        })
    }

    /// Hands `sink` the speakers' pieces, each followed by its noisy copies. The copies are made
    /// anew for each pass and each band, which costs less than keeping them.
    fn copies(
        &self,
        speakers: Range<usize>,
        mut sink: impl FnMut(&mut Views<'_>) -> Result<()>,
    ) -> Result<()> {
        for speaker in speakers {
            let rng =
                &mut Xoshiro256PlusPlus::seed_from_u64(self.seed.rotate_left(16) ^ speaker as u64);
            for piece in &self.speakers[speaker] {
                sink(&mut Views::new(piece.energies.view()))?;
                for &snr_db in self.snrs_db {
                    let copy = self.augmenter.copy(piece.energies.view(), snr_db, rng)?;
                    sink(&mut Views::new(copy.view()))?;
                }
            }
        }
        Ok(())
    }
}
