//! Learning one band: its UBM, its NAP subspace and its Z-norm cohort.

use std::{ops::Range, sync::OnceLock};

use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::{BaumWelch, Nap, Packed, PrincipalAxes, Ubm};
use sonoid_core::Result;
use sonoid_dsp::augment::MelAugmenter;
use sonoid_gmm::Training;

use crate::{
    band::{COUNT_FLOOR, Compensation, Extractor, unit_gain},
    features::{FeaturePlan, SharedEnergies},
    recipe::RobustRecipe,
};

const FRAMES_PER_COMPONENT: usize = 1000;
/// Errors still fall long after the likelihood has all but stopped rising.
const EM_ITERATIONS: usize = 40;
/// The relevance factor of the speaker's mean that within-speaker residuals are taken about. It is
/// small, so that little of the speaker is left in the NAP subspace.
const SPEAKER_RELEVANCE: f32 = 4.0;
/// Every third copy is enough for the cohort of probes.
const COHORT_STEP: usize = 3;

/// The mean of the rows, and below it their principal axes, each times its deviation.
pub(crate) fn summarize(mut vectors: Array2<f32>, rank: usize) -> Result<Array2<f32>> {
    let mean = vectors.mean_axis(Axis(0)).expect("a cohort has members");
    vectors -= &mean;
    let PrincipalAxes { axes, variances } = PrincipalAxes::fit(vectors.view(), rank)?;
    let axes = axes * variances.sqrt().insert_axis(Axis(1));
    Ok(concatenate![Axis(0), mean.insert_axis(Axis(0)), axes])
}

fn push_row(rows: &mut Array2<f32>, row: ArrayView1<'_, f32>) {
    rows.push_row(row).expect("a band's rows have one length");
}

pub(crate) struct BandTrainer<'a> {
    pub(crate) recipe: &'a RobustRecipe,
    pub(crate) augmenter: &'a MelAugmenter<'a>,
    pub(crate) snrs_db: &'a [f32],
    /// The mel energies and speech flags of each speaker's pieces.
    pub(crate) speakers: Vec<Vec<&'a (Array2<f32>, Vec<bool>)>>,
    pub(crate) seed: u64,
}

impl BandTrainer<'_> {
    /// The band's model, and each speaker's voiceprint as it is scored.
    pub(crate) fn train(
        &self,
        plan: &FeaturePlan,
    ) -> Result<(Extractor, Compensation, Array2<f32>)> {
        let extractor = self.extractor(plan)?;
        let (size, relevance) = (extractor.size(), self.recipe.relevance);
        let [mut residuals, mut probes, mut scored] = [(); 3].map(|()| Array2::zeros((0, size)));
        let mut voiceprints = Vec::new();
        for speaker in 0..self.speakers.len() {
            let mut copies = Vec::new();
            self.copies(speaker..speaker + 1, |shared| {
                copies.push(extractor.statistics(shared)?);
                Ok(())
            })?;
            let shape = extractor.shape();
            let counts = copies
                .iter()
                .fold(Array1::zeros(shape.0), |sum, copy| sum + &copy.counts);
            let sums = copies
                .iter()
                .fold(Array2::zeros(shape), |sum, copy| sum + &copy.sums);
            voiceprints
                .push((&sums * extractor.ubm.map_gains(counts.view(), relevance)?).into_flat());
            let own_mean = sums / (counts + SPEAKER_RELEVANCE).insert_axis(Axis(1));
            for (index, copy) in copies.into_iter().enumerate() {
                let sums = &copy.sums - &own_mean * &copy.counts.view().insert_axis(Axis(1));
                let counts = copy.counts.clone();
                let residual = BaumWelch { counts, sums }.into_supervector(COUNT_FLOOR);
                push_row(&mut residuals, residual.view());
                if index % COHORT_STEP == 0 {
                    let probe = copy.into_supervector(COUNT_FLOOR);
                    push_row(&mut probes, (&probe * unit_gain(probe.view())).view());
                }
            }
        }
        let nuisance = PrincipalAxes::fit(residuals.view(), plan.recipe.nuisance_rank)?;
        let compensation = self.compensation(nuisance, probes)?;

        for voiceprint in voiceprints {
            let compensated = compensation.compensate(voiceprint)?;
            push_row(
                &mut scored,
                (compensated.vector / compensated.deviation).view(),
            );
        }
        Ok((extractor, compensation, scored))
    }

    fn extractor(&self, plan: &FeaturePlan) -> Result<Extractor> {
        let components = plan.recipe.components;
        let clean_frames: usize = self
            .speakers
            .iter()
            .flatten()
            .map(|(piece, _)| piece.nrows())
            .sum();
        let all_frames = clean_frames * (1 + self.snrs_db.len());
        let step = all_frames.div_ceil(FRAMES_PER_COMPONENT * components);
        let mut sample = Array2::zeros((0, plan.dimensions));
        self.copies(0..self.speakers.len(), |shared| {
            for frame in plan.frames(shared)?.outer_iter().step_by(step) {
                push_row(&mut sample, frame);
            }
            Ok(())
        })?;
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
        Ok(Extractor {
            features: plan.clone(),
            ubm: Ubm::fit(&aligner, sample.view())?,
        })
    }

    fn compensation(&self, found: PrincipalAxes, mut probes: Array2<f32>) -> Result<Compensation> {
        // Later steps see the axes as they will be stored.
        let nap_axes = Packed::new(found.axes.view());
        let nap = Nap::new(PrincipalAxes {
            axes: nap_axes.to_floats(),
            variances: found.variances.clone(),
        })?;
        let probe_mean = probes.mean_axis(Axis(0)).expect("a band has speakers");
        nap.remove(probes.view_mut())?;
        let variances = probes.var_axis(Axis(0), 0.0);
        let mut spread = summarize(probes, self.recipe.cohort_rank)?;
        let explained = spread
            .slice_axis(Axis(0), (1..).into())
            .pow2()
            .sum_axis(Axis(0));
        let left = (&variances - explained).mapv(|variance| variance.max(0.0).sqrt());
        spread.row_mut(0).assign(&left);
        Ok(Compensation {
            nap_axes,
            nap_variances: found.variances,
            probe_mean,
            z_norm_cohort: Packed::new(spread.view()),
            nap: OnceLock::from(nap),
        })
    }

    /// Hands `sink` the speakers' pieces, each followed by its noisy copies. The copies are made
    /// anew for each pass and each band, which costs less than keeping them.
    fn copies(
        &self,
        speakers: Range<usize>,
        mut sink: impl FnMut(&mut SharedEnergies<'_>) -> Result<()>,
    ) -> Result<()> {
        for speaker in speakers {
            let rng =
                &mut Xoshiro256PlusPlus::seed_from_u64(self.seed.rotate_left(16) ^ speaker as u64);
            for (piece, is_speech) in &self.speakers[speaker] {
                sink(&mut SharedEnergies::new(piece.view(), is_speech))?;
                for &snr_db in self.snrs_db {
                    let copy = self.augmenter.copy(piece.view(), snr_db, rng)?;
                    sink(&mut SharedEnergies::new(copy.view(), is_speech))?;
                }
            }
        }
        Ok(())
    }
}
