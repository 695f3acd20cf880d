//! The first pass: each band's UBM.

use ndarray::{Array2, Axis, concatenate};
use rand::{Rng, RngExt};
use sonoid_adapt::Ubm;
use sonoid_core::{Reservoir, Result, TrainingReport, check_count, parallel};
use sonoid_gmm::Training;

use super::{Group, MIN_SPEAKERS, Trainer};
use crate::{
    band::Extractor,
    features::{FeaturePlan, SharedEnergies},
};

/// Together these give EM some 500 frames for each component, from as many pieces as can be.
const FRAME_STEP: usize = 3;
const PIECES_PER_COMPONENT: usize = 24;
/// Errors still fall long after the likelihood has all but stopped rising.
const EM_ITERATIONS: usize = 40;

/// What a group gives one band.
#[derive(Clone, Default)]
struct Frames {
    pieces: Vec<Array2<f32>>,
    /// Whether the speech has the band as it was recorded.
    is_recorded: bool,
}

impl Trainer<'_> {
    /// The UBMs of the bands that enough speakers have.
    pub(super) fn ubms(&self, plans: Vec<FeaturePlan>) -> Result<(Vec<Extractor>, TrainingReport)> {
        let capacity = |plan: &FeaturePlan| PIECES_PER_COMPONENT * plan.recipe.components;
        let mut samples: Vec<_> = plans.iter().map(capacity).map(Reservoir::new).collect();
        // For each band, how many speakers have it and who was the last.
        let mut speakers = vec![(0, None); plans.len()];
        let mut report = TrainingReport::default();
        let task = |group: &Group, rng: &mut _| {
            let counts = (group.number, group.recordings, group.speech_seconds);
            Ok((group.speaker, counts, self.frames(group, &plans, rng)?))
        };
        self.pass(
            "reading speech",
            task,
            |(speaker, (number, recordings, seconds), bands)| {
                report.speakers += usize::from(number == 0);
                report.recordings += recordings;
                report.speech_seconds += f64::from(seconds);
                for ((sample, (count, last)), frames) in
                    samples.iter_mut().zip(&mut speakers).zip(bands)
                {
                    sample.extend(frames.pieces);
                    if frames.is_recorded && last.replace(speaker) != Some(speaker) {
                        *count += 1;
                    }
                }
                Ok(())
            },
        )?;

        let most = speakers.iter().map(|&(count, _)| count).max().unwrap_or(0);
        check_count("speakers with speech to train on", most, MIN_SPEAKERS)?;
        let bands = plans.into_iter().zip(samples).zip(speakers);
        let mut bands: Vec<_> = bands
            .filter(|(_, (count, _))| *count >= MIN_SPEAKERS)
            .map(|((plan, sample), _)| (plan, sample.into_vec()))
            .collect();
        report.bands_left_out = self.recipe.bands.len() - bands.len();
        if report.bands_left_out > 0 {
            // All that this model hears lacks a band, which is what the fallback weights are for.
            for (FeaturePlan { recipe, .. }, _) in &mut bands {
                recipe.weight = recipe.fallback_weight;
            }
        }

        let stage = self.progress.stage("training mixtures", bands.len())?;
        let extractors = parallel::try_map(&bands, |(plan, pieces)| {
            let extractor = self.fit(plan, pieces)?;
            stage.advance()?;
            Ok(extractor)
        })?;
        Ok((extractors, report))
    }

    /// Some frames of each take as it is, and of one copy of it.
    fn frames(
        &self,
        group: &Group,
        plans: &[FeaturePlan],
        rng: &mut impl Rng,
    ) -> Result<Vec<Frames>> {
        let mut bands = vec![Frames::default(); plans.len()];
        for take in &group.takes {
            let mut versions = self.versions(take, None, rng)?;
            if !self.snrs_db.is_empty() {
                let snr_db = self.snrs_db[rng.random_range(0..self.snrs_db.len())];
                versions.extend(self.versions(take, Some(snr_db), rng)?);
            }
            for version in versions {
                // Clean speech is one condition of many, so it gives fewer frames.
                let step = FRAME_STEP * if version.snr_db.is_some() { 1 } else { 4 };
                let shared = &mut SharedEnergies::new(&version.piece);
                for (plan, frames) in plans.iter().zip(&mut bands) {
                    if version.trains(plan) {
                        let all = plan.frames(shared)?;
                        let rows: Vec<_> = (0..all.nrows()).step_by(step).collect();
                        frames.pieces.push(all.select(Axis(0), &rows));
                        frames.is_recorded |= version.snr_db.is_none();
                    }
                }
            }
        }
        Ok(bands)
    }

    fn fit(&self, plan: &FeaturePlan, pieces: &[Array2<f32>]) -> Result<Extractor> {
        let views: Vec<_> = pieces.iter().map(|piece| piece.view()).collect();
        let frames = concatenate(Axis(0), &views).expect("a band has pieces, all of one width");
        let components = plan.recipe.components;
        check_count("sampled frames of speech", frames.nrows(), components)?;
        let training = Training {
            components,
            seed: self.recipe.seed,
            max_iterations: EM_ITERATIONS,
            tolerance: 0.0,
            ..Training::default()
        };
        let aligned = frames.slice_axis(Axis(1), (..plan.aligned()).into());
        let (aligner, _) = training.train(&aligned.to_owned())?;
        Ok(Extractor {
            features: plan.clone(),
            ubm: Ubm::fit(&aligner, frames.view())?,
        })
    }
}
