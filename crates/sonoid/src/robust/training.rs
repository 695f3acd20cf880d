//! Learning a background model from many people's speech.

use ndarray::{Array2, Axis, concatenate};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Model, RobustRecipe,
    augment::{Augmenter, NoiseBank, Purpose},
    band::{Band, BandEncoder, Variation},
    band_training::{BandTrainer, summarize},
    compact::Packed,
    features::FeaturePlan,
    pieces::{Analyzer, Piece},
};
use crate::{Audio, Corpus, Progress, Result, error::check_count, noise::Noises, parallel};

const MIN_SPEAKERS: usize = 10;
/// These bound time and memory. More speech than this brings little.
const MAX_SPEAKERS: usize = 500;
const MAX_PIECES: usize = 2000;
const TRAINING_NOISES: usize = 256;
/// The noises by frames that the model keeps for enrolment.
pub(super) const KEPT_NOISES: (usize, usize) = (24, 100);

pub(super) fn train(
    recipe: &RobustRecipe,
    corpus: &Corpus,
    noise: &[Audio],
    progress: Progress<'_>,
) -> Result<Model> {
    let (analyzer, plans) = Model::plan(recipe)?;
    check_count(
        "speakers to train on",
        corpus.speakers().len(),
        MIN_SPEAKERS,
    )?;
    let speakers = read(&analyzer, corpus, progress)?;

    // A corpus of telephone speech gives a model of the bands that it has.
    let voices = |plan: &FeaturePlan| -> Vec<Vec<&Piece>> {
        let fitting =
            |pieces| Iterator::filter(pieces, |piece: &&Piece| plan.fits(piece.bandwidth));
        speakers
            .iter()
            .map(|pieces| fitting(pieces.iter()).collect())
            .collect()
    };
    let heard = |plan: &FeaturePlan| {
        voices(plan)
            .iter()
            .filter(|pieces| !pieces.is_empty())
            .count()
    };
    let most = plans.iter().map(heard).max().unwrap_or(0);
    check_count("speakers with speech to train on", most, MIN_SPEAKERS)?;
    let plans: Vec<_> = plans
        .into_iter()
        .filter(|plan| heard(plan) >= MIN_SPEAKERS)
        .enumerate()
        .collect();

    let noises = Noises::gather(corpus, noise, analyzer.sample_rate())?;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(recipe.seed);
    let bank = NoiseBank::record(
        &noises,
        &analyzer.mel,
        (TRAINING_NOISES, analyzer.frames(3.0)),
        rng,
    )?;
    let noise_bank = NoiseBank::record(&noises, &analyzer.mel, KEPT_NOISES, rng)?;
    let augmenter = Augmenter::new(&bank, &analyzer.mel, Purpose::Training);

    let stage = progress.stage("training bands", plans.len())?;
    let trained = parallel::try_map(&plans, |(index, plan)| {
        let trainer = BandTrainer {
            recipe,
            augmenter: &augmenter,
            snrs_db: &plan.recipe.training_snrs_db,
            speakers: voices(plan),
            seed: recipe.seed.rotate_left(16) ^ *index as u64,
        };
        let band = trainer.train(plan)?;
        stage.advance()?;
        Ok(band)
    })?;

    let bands = join(trained, recipe.cohort_rank)?;
    Ok(Model {
        recipe: RobustRecipe {
            bands: plans.into_iter().map(|(_, plan)| plan.recipe).collect(),
            ..recipe.clone()
        },
        analyzer,
        bands,
        noise_bank,
    })
}

/// Finds the axes of the cohort's voiceprints over all bands together, because a voice that is
/// close to many others is so in every band.
fn join(
    trained: Vec<(BandEncoder, Variation, Array2<f32>)>,
    cohort_rank: usize,
) -> Result<Vec<Band>> {
    let weight = |encoder: &BandEncoder| {
        encoder.features.recipe.weight + encoder.features.recipe.fallback_weight
    };
    let weighted = trained
        .iter()
        .map(|(encoder, _, voiceprints)| voiceprints * weight(encoder));
    let weighted: Vec<_> = weighted.collect();
    let views: Vec<_> = weighted.iter().map(|band| band.view()).collect();
    let voiceprints = concatenate(Axis(1), &views).expect("every band has every speaker");
    let cohort = summarize(voiceprints, cohort_rank)?;
    let mut rest = cohort.view();
    let band = |(encoder, variation, _): (BandEncoder, _, _)| {
        let own;
        (own, rest) = rest.split_at(Axis(1), encoder.size());
        let speakers = Packed::new((&own / weight(&encoder)).view());
        Band::new(encoder, variation, speakers)
    };
    Ok(trained.into_iter().map(band).collect())
}

/// A bounded number of each speaker's pieces, from recordings spread over all that they have.
fn read(analyzer: &Analyzer, corpus: &Corpus, progress: Progress<'_>) -> Result<Vec<Vec<Piece>>> {
    let step = corpus.speakers().len().div_ceil(MAX_SPEAKERS);
    let speakers: Vec<_> = corpus.speakers().step_by(step).collect();
    let budget = MAX_PIECES / speakers.len();
    let stage = progress.stage("reading speech", speakers.len())?;
    parallel::try_map(&speakers, |(_, recordings)| {
        let pieces = crate::corpus::spread(recordings, budget, |audio, keep| {
            analyzer.read(audio, |piece| {
                keep(piece);
                Ok(())
            })?;
            Ok(())
        })?;
        stage.advance()?;
        Ok(pieces)
    })
}
