//! Learning a background model from many people's speech, in two passes and in bounded memory.
//!
//! The first pass samples frames for the UBMs ([`ubms`]). The second takes the supervectors of all
//! speech and of its copies in random settings ([`variation`]), from which come NAP, the cohorts
//! ([`cohorts`]) and the embedding.

mod cohorts;
mod groups;
mod ubms;
mod variation;

use ndarray::Array3;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{
    Augmentation, Corpus, Piece, Progress, Result, Segmenter, Simulator, TrainingReport,
    check_count, parallel,
};
use sonoid_dsp::augment::MelNoises;

use self::groups::Group;
use crate::{features::FeaturePlan, model::Model, recipe::RobustRecipe};

const MIN_SPEAKERS: usize = 10;
/// Groups that are gathered before threads share them out.
const BATCH: usize = 12;
/// The noises by frames that the model keeps for enrolment.
pub(crate) const KEPT_NOISES: (usize, usize) = (24, 100);

/// What both passes work with.
struct Trainer<'a> {
    recipe: &'a RobustRecipe,
    corpus: &'a Corpus,
    segmenter: &'a Segmenter,
    simulator: Simulator,
    /// Every SNR that some band trains on.
    snrs_db: Vec<f32>,
    progress: Progress<'a>,
}

/// A piece of a take, as it is or from a random setting.
struct Version {
    piece: Piece,
    snr_db: Option<f32>,
}

impl Version {
    fn trains(&self, plan: &FeaturePlan) -> bool {
        let snrs_db = &plan.recipe.training_snrs_db;
        plan.fits(self.piece.bandwidth()) && self.snr_db.is_none_or(|it| snrs_db.contains(&it))
    }
}

pub(crate) fn train(
    recipe: &RobustRecipe,
    corpus: &Corpus,
    augmentation: &Augmentation,
    progress: Progress<'_>,
) -> Result<(Model, TrainingReport)> {
    let (segmenter, plans) = Model::plan(recipe)?;
    let speakers = corpus.speakers().len();
    check_count("speakers to train on", speakers, MIN_SPEAKERS)?;
    let snrs_db = recipe.bands.iter().flat_map(|it| &it.training_snrs_db);
    let mut snrs_db: Vec<_> = snrs_db.copied().collect();
    snrs_db.sort_by(f32::total_cmp);
    snrs_db.dedup();
    let trainer = Trainer {
        recipe,
        corpus,
        segmenter: &segmenter,
        simulator: Simulator::new(corpus, augmentation, segmenter.sample_rate())?,
        snrs_db,
        progress,
    };

    let (extractors, report) = trainer.ubms(plans)?;
    let bands = trainer.bands(extractors)?;
    let mut recipe = recipe.clone();
    recipe.bands = bands.iter().map(|band| band.recipe().clone()).collect();
    let model = Model {
        identity: Default::default(),
        noise_bank: trainer.noise_bank()?,
        recipe,
        segmenter,
        bands,
    };
    Ok((model, report))
}

impl Trainer<'_> {
    /// Maps all groups on all cores, each with a generator of its own, and hands `sink` the results
    /// in order.
    fn pass<T: Send>(
        &self,
        stage: &'static str,
        task: impl Fn(&Group, &mut Xoshiro256PlusPlus) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let speakers = self.corpus.speakers().len();
        let task = |group: &Group| {
            let place = (group.speaker as u64).rotate_left(24) ^ group.number as u64;
            let rng =
                &mut Xoshiro256PlusPlus::seed_from_u64(self.recipe.seed.rotate_left(48) ^ place);
            Ok((group.speaker, task(group, rng)?))
        };
        self.progress.report(stage, 0, speakers)?;
        let groups = groups::groups(self.corpus, self.segmenter, self.recipe.seed);
        parallel::try_map_stream(groups, BATCH, task, |(speaker, result)| {
            sink(result)?;
            self.progress.report(stage, speaker + 1, speakers)
        })
    }

    /// A take goes through the voice detector after its setting, as a recording under test does.
    fn versions(
        &self,
        take: &[f32],
        snr_db: Option<f32>,
        rng: &mut impl Rng,
    ) -> Result<Vec<Version>> {
        let record = |snr_db| self.simulator.record(take, rng.next_u64(), snr_db, rng);
        let copy = snr_db.map(record).transpose()?;
        let pieces = self.segmenter.cut(copy.as_deref().unwrap_or(take))?;
        Ok(Vec::from_iter(
            pieces.into_iter().map(|piece| Version { piece, snr_db }),
        ))
    }

    fn noise_bank(&self) -> Result<MelNoises> {
        let (mel, (count, frames)) = (self.segmenter.mel(), KEPT_NOISES);
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.recipe.seed);
        let length = mel.settings().frame_length + (frames - 1) * mel.settings().hop;
        let mut energies = Array3::zeros((count, frames, mel.filters()));
        for mut noise in energies.outer_iter_mut() {
            noise.assign(&mel.energies(&self.simulator.noise(length, rng)?)?);
        }
        Ok(MelNoises::new(energies.view())?)
    }
}
