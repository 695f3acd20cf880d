//! Enrolling a corpus, adding noise to its test clips, and scoring them under many rules at once.

use std::path::Path;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use sonoid::dsp::{augment, resample};
use sonoid::ndarray::{Array1, Array2};
use sonoid::papers::{Cepstral, MultiSnr, MultiSnrRecipe, Roster, Rule, features};
use sonoid::scoring::metrics::identification_error;
use sonoid::{Audio, Corpus, Error, Recognizer, Result};

pub(crate) const NOISES: [&str; 5] = ["bus", "car", "lobby", "office", "restaurant"];
const RATE: u32 = 16_000;

/// Test clips, and each one's speaker as a place among the enrolled.
pub(crate) struct Trials {
    pub(crate) clips: Vec<Audio>,
    truth: Vec<usize>,
}

impl Trials {
    pub(crate) fn open(folder: &Path, enrolled: &Corpus) -> Result<Self> {
        let (mut clips, mut truth) = (Vec::new(), Vec::new());
        for (name, audio) in Corpus::open(folder)?.recordings() {
            let place = enrolled.speakers().position(|(other, _)| other == name);
            truth.push(place.ok_or_else(|| Error::NotEnrolled(name.into()))?);
            clips.push(Audio::new(samples(audio)?, RATE)?);
        }
        Ok(Self { clips, truth })
    }

    /// Clip i gets noise i modulo their number, from a seeded random offset.
    pub(crate) fn with_noise(&self, corpus: &Path, noises: &[&str], snr_db: f32) -> Result<Self> {
        let read = |name| samples(&Audio::open(corpus.join(format!("noise/{name}.flac")))?);
        let noises = noises.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut clips = Vec::new();
        for (clip, noise) in self.clips.iter().zip(noises.iter().cycle()) {
            let speech = samples(clip)?;
            let noise = augment::excerpt(noise, speech.len(), &mut random)?;
            clips.push(Audio::new(augment::mix(&speech, &noise, snr_db)?, RATE)?);
        }
        let truth = self.truth.clone();
        Ok(Self { clips, truth })
    }

    /// The error in percent of each roster under each of its rules, in order. A clip's features
    /// are computed once, and scored once by each roster.
    pub(crate) fn errors(
        &self,
        front_end: &Cepstral,
        systems: &[(&Roster, &[Rule])],
    ) -> Result<Vec<f64>> {
        let score = |clip| {
            let bands = features(front_end, clip)?;
            let mut all = Vec::new();
            for (roster, rules) in systems {
                all.extend(totals(roster, rules, &bands)?);
            }
            Ok(all)
        };
        let clips = self
            .clips
            .par_iter()
            .map(score)
            .collect::<Result<Vec<_>>>()?;
        let error = |column: usize| {
            let shape = (clips.len(), clips[0][column].len());
            let table =
                Array2::from_shape_fn(shape, |(clip, speaker)| clips[clip][column][speaker]);
            Ok(100.0 * identification_error(table.view(), &self.truth)?.fraction)
        };
        (0..clips[0].len()).map(error).collect()
    }
}

/// The speakers' totals under each rule. With no speech they tie, which counts as an error.
pub(crate) fn totals(
    roster: &Roster,
    rules: &[Rule],
    bands: &[Array2<f32>],
) -> Result<Vec<Array1<f64>>> {
    let scores = roster.frame_scores(&bands.iter().map(|band| band.view()).collect::<Vec<_>>())?;
    let scores: Vec<_> = scores.iter().map(|band| band.view()).collect();
    let apply = |rule: &Rule| {
        let mut tally = roster.tally(rule)?;
        tally.push(&scores)?;
        tally.totals()
    };
    rules.iter().map(apply).collect()
}

fn samples(audio: &Audio) -> Result<Vec<f32>> {
    let (samples, rate) = audio.to_vec()?;
    Ok(resample(&samples, rate, RATE)?)
}

pub(crate) fn voiceprints<R: Recognizer>(
    recognizer: &R,
    corpus: &Corpus,
) -> Result<Vec<R::Voiceprint>> {
    let speakers: Vec<_> = corpus.speakers().collect();
    let enroll = |&(_, recordings): &(&str, &[Audio])| recognizer.enroll(None, recordings);
    speakers.par_iter().map(enroll).collect()
}

pub(crate) fn roster<R: Recognizer>(recognizer: &R, corpus: &Corpus) -> Result<R::Roster> {
    recognizer.roster(&Vec::from_iter(&voiceprints(recognizer, corpus)?))
}

/// The four models of the multi-SNR paper, with everybody enrolled.
pub(crate) struct FourModels {
    /// The fullband and the subband front end, each with its clean and its multi-SNR roster.
    pairs: [(Cepstral, Roster, Roster); 2],
}

impl FourModels {
    pub(crate) fn enroll(corpus: &Corpus) -> Result<Self> {
        let pair = |clean, multi| -> Result<_> {
            let (clean, multi) = (MultiSnr::new(&clean)?, MultiSnr::new(&multi)?);
            let front_end = clean.front_end().clone();
            Ok((front_end, roster(&clean, corpus)?, roster(&multi, corpus)?))
        };
        let pairs = [
            pair(
                MultiSnrRecipe::clean_fullband(),
                MultiSnrRecipe::multi_snr_fullband(),
            )?,
            pair(
                MultiSnrRecipe::clean_subband(),
                MultiSnrRecipe::multi_snr_subband(),
            )?,
        ];
        Ok(Self { pairs })
    }

    /// The errors of the clean fullband, multi-SNR fullband and clean subband models, then of the
    /// multi-SNR subband model under each of `rules`.
    pub(crate) fn errors(&self, trials: &Trials, rules: &[Rule]) -> Result<Vec<f64>> {
        let (plain, mut errors) = (&[Rule::Sum][..], Vec::new());
        for ((front_end, clean, multi), rules) in self.pairs.iter().zip([plain, rules]) {
            errors.extend(trials.errors(front_end, &[(clean, plain), (multi, rules)])?);
        }
        Ok(errors)
    }
}

/// The mean of each column.
pub(crate) fn mean(rows: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| rows.iter().map(|row| row[index]).sum::<f64>() / rows.len() as f64;
    (0..rows[0].len()).map(column).collect()
}
