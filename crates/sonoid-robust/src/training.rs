//! Learning a background model from many people's speech.

use ndarray::{Array2, Array3, Axis, concatenate};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::Packed;
use sonoid_core::{
    Audio, Corpus, Noises, Piece, Progress, Result, Segmenter, check_count, parallel, spread,
};
use sonoid_dsp::{
    Bandwidth, MelPlan,
    augment::{MelAugmenter, MelChannel, MelNoises},
};

use crate::{
    band::{Band, Compensation, Extractor},
    band_training::{BandTrainer, summarize},
    features::FeaturePlan,
    model::Model,
    recipe::RobustRecipe,
};

/// The NAP subspace must see every kind of room and microphone.
const CHANNEL: MelChannel<'_> = MelChannel {
    ripples: &[(12, 2.0), (40, 2.0)],
    room_share: 0.7,
};
const MIN_SPEAKERS: usize = 10;
/// These bound time and memory. More speech than this brings little.
const MAX_SPEAKERS: usize = 500;
const MAX_PIECES: usize = 2000;
const TRAINING_NOISES: usize = 256;
/// The noises by frames that the model keeps for enrolment.
pub(crate) const KEPT_NOISES: (usize, usize) = (24, 100);

pub(crate) fn train(
    recipe: &RobustRecipe,
    corpus: &Corpus,
    noise: &[Audio],
    progress: Progress<'_>,
) -> Result<Model> {
    let (segmenter, plans) = Model::plan(recipe)?;
    check_count(
        "speakers to train on",
        corpus.speakers().len(),
        MIN_SPEAKERS,
    )?;
    let speakers = read(&segmenter, corpus, progress)?;

    // A corpus of telephone speech gives a model of the bands that it has.
    let voices = |plan: &FeaturePlan| -> Vec<Vec<&(Array2<f32>, Vec<bool>)>> {
        let voices = speakers.iter().map(|pieces| {
            let fitting = pieces.iter().filter(|(_, bandwidth)| plan.fits(*bandwidth));
            fitting.map(|(frames, _)| frames).collect()
        });
        voices.collect()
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

    let noises = Noises::gather(corpus, noise, segmenter.sample_rate())?;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(recipe.seed);
    let mel = segmenter.mel();
    let frames = (3.0 / mel.hop_seconds()).round() as usize;
    let bank = record_noises(&noises, mel, (TRAINING_NOISES, frames), rng)?;
    let noise_bank = record_noises(&noises, mel, KEPT_NOISES, rng)?;
    let augmenter = MelAugmenter::new(&bank, mel, CHANNEL)?;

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
        segmenter,
        bands,
        noise_bank,
    })
}

/// Finds the axes of the T-norm cohort over all bands together, because a voice that is
/// close to many others is so in every band.
fn join(
    trained: Vec<(Extractor, Compensation, Array2<f32>)>,
    cohort_rank: usize,
) -> Result<Vec<Band>> {
    let weight = |extractor: &Extractor| {
        extractor.features.recipe.weight + extractor.features.recipe.fallback_weight
    };
    let weighted = trained
        .iter()
        .map(|(extractor, _, voiceprints)| voiceprints * weight(extractor));
    let weighted: Vec<_> = weighted.collect();
    let views: Vec<_> = weighted.iter().map(|band| band.view()).collect();
    let voiceprints = concatenate(Axis(1), &views).expect("every band has every speaker");
    let cohort = summarize(voiceprints, cohort_rank)?;
    let mut rest = cohort.view();
    let band = |(extractor, compensation, _): (Extractor, _, _)| {
        let own;
        (own, rest) = rest.split_at(Axis(1), extractor.size());
        let t_norm_cohort = Packed::new((&own / weight(&extractor)).view());
        Band::new(extractor, compensation, t_norm_cohort)
    };
    Ok(trained.into_iter().map(band).collect())
}

fn record_noises(
    noises: &Noises,
    mel: &MelPlan,
    (count, frames): (usize, usize),
    rng: &mut impl Rng,
) -> Result<MelNoises> {
    let length = mel.settings().frame_length + (frames - 1) * mel.settings().hop;
    let mut energies = Array3::zeros((count, frames, mel.filters()));
    for mut noise in energies.outer_iter_mut() {
        noise.assign(&mel.energies(&noises.draw(length, rng)?)?);
    }
    Ok(MelNoises::new(energies.view())?)
}

/// The mel energies, speech flags and bandwidth of each of a speaker's pieces.
type Voice = Vec<((Array2<f32>, Vec<bool>), Bandwidth)>;

/// A bounded number of each speaker's pieces, from recordings spread over all that they have.
fn read(segmenter: &Segmenter, corpus: &Corpus, progress: Progress<'_>) -> Result<Vec<Voice>> {
    let step = corpus.speakers().len().div_ceil(MAX_SPEAKERS);
    let speakers: Vec<_> = corpus.speakers().step_by(step).collect();
    let budget = MAX_PIECES / speakers.len();
    let stage = progress.stage("reading speech", speakers.len())?;
    parallel::try_map(&speakers, |(_, recordings)| {
        let pieces = spread(recordings, budget, |audio| segmenter.read(audio))?;
        stage.advance()?;
        let keep = |piece: &Piece| {
            (
                (piece.energies().to_owned(), piece.is_speech().to_vec()),
                piece.bandwidth(),
            )
        };
        Ok(pieces.iter().map(keep).collect())
    })
}
