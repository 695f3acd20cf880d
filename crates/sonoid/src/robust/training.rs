//! Learning a background model from many people's speech.

use std::{ops::Range, sync::OnceLock};

use ndarray::{Array1, Array2, Axis, concatenate};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::{Deviations, Encoder, Nuisance, PrincipalAxes};
use sonoid_gmm::Training;

use super::{
    Model, RobustRecipe,
    augment::{Augmenter, NoiseBank, Purpose},
    band::{Band, BandEncoder, Variation, probe, unit_gain},
    compact::Packed,
    features::{FeaturePlan, Views, from_rows},
    pieces::{Analyzer, Piece},
};
use crate::{Audio, Corpus, Progress, Result, error::check_count, noise::Noises, parallel};

const MIN_SPEAKERS: usize = 10;
/// These bound time and memory. More speech than this brings little.
const MAX_SPEAKERS: usize = 500;
const MAX_PIECES: usize = 2000;
const FRAMES_PER_COMPONENT: usize = 1000;
/// Errors still fall long after the likelihood has all but stopped rising.
const EM_ITERATIONS: usize = 40;
/// A speaker's own mean is all but trusted when it is taken out of their pieces.
const SPEAKER_RELEVANCE: f32 = 4.0;
/// Every third copy is enough for the cohort of probes.
const COHORT_STEP: usize = 3;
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

/// The mean of the rows, and below it their principal axes, each times its deviation.
fn summarize(mut vectors: Array2<f32>, rank: usize) -> Result<Array2<f32>> {
    let mean = vectors.mean_axis(Axis(0)).expect("a cohort has members");
    vectors -= &mean;
    let PrincipalAxes { axes, variances } = PrincipalAxes::fit(vectors.view(), rank)?;
    let axes = axes * variances.sqrt().insert_axis(Axis(1));
    Ok(concatenate![Axis(0), mean.insert_axis(Axis(0)), axes])
}

struct BandTrainer<'a> {
    recipe: &'a RobustRecipe,
    augmenter: &'a Augmenter<'a>,
    speakers: Vec<Vec<&'a Piece>>,
    seed: u64,
}

impl BandTrainer<'_> {
    /// The band's model, and each speaker's voiceprint as it is scored.
    fn train(&self, plan: &FeaturePlan) -> Result<(BandEncoder, Variation, Array2<f32>)> {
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
        let all_frames = clean_frames * (1 + self.recipe.training_snrs_db.len());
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
                for &snr_db in &self.recipe.training_snrs_db {
                    let copy = self.augmenter.copy(piece.energies.view(), snr_db, rng)?;
                    sink(&mut Views::new(copy.view()))?;
                }
            }
        }
        Ok(())
    }
}
