//! Fitting a gallery's calibration to recordings whose speakers are known.

use std::iter;

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{Noises, SampleReader, check_count, parallel, spread};
use sonoid_dsp::augment;
use sonoid_scoring::{
    calibration::{Calibration, Trial},
    metrics::{DetCurve, cllr},
};

use super::{Gallery, scorer::Scorer, threshold::RawScore};
use crate::{Audio, Corpus, Error, Progress, Recognizer, Result};

const MIN_VOICES: usize = 10;
const MIN_ENROLLED_CLIPS: usize = 20;
const CLIP_SECONDS: usize = 6;
const MAX_CLIPS_PER_VOICE: usize = 24;
/// How many degraded recordings are scored, over all voices.
const PROBES: usize = 4000;
/// Bounds the trials of a probe, and so the memory for a large gallery.
const MAX_NON_TARGETS: usize = 200;
const MAX_STAND_INS: usize = 100;

/// What a calibration was fitted on, and how well it fits that same data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CalibrationReport {
    /// The voices in the corpus that are enrolled.
    pub speakers: usize,
    /// The voices that are not.
    pub strangers: usize,
    /// Comparisons of a degraded recording with its own speaker.
    pub target_trials: usize,
    /// Comparisons with somebody else.
    pub non_target_trials: usize,
    /// The equal error rate of those trials, from 0 to 1.
    pub equal_error_rate: f64,
    /// Their log-likelihood-ratio cost in bits: 0 is perfect and 1 is useless.
    pub cllr: f64,
}

/// A voiceprint that probes are scored against.
struct Model<'a, V> {
    speaker: &'a str,
    voiceprint: &'a V,
    /// Made from the speaker's first clips, so no probe of those may count as its target.
    is_stand_in: bool,
}

impl<R: Recognizer> Gallery<R> {
    /// Fits the map from raw scores to likelihood ratios, which makes the gallery
    /// [open-set](Self::is_open_set), and replaces any earlier one.
    ///
    /// `corpus` holds recordings that were **not** used for enrolment: of enrolled speakers under
    /// their names, and of strangers under any others. It needs at least 10 voices in all and 20
    /// clips of enrolled speakers, where a long recording is a clip for every 6 s. Up to 24 clips
    /// of a voice are used, and each file is read twice.
    ///
    /// So that the fit covers more than the conditions at hand, the clips are cut, joined, mixed
    /// with noise and sent through a simulated room and telephone line. Some also make temporary
    /// voiceprints that stand in for brief and telephone enrolments.
    ///
    /// # Errors
    ///
    /// If the recipe has no background model, there are too few voices or clips, a recording
    /// cannot be read, or `progress` cancels.
    pub fn calibrate(
        &mut self,
        corpus: &Corpus,
        progress: Progress<'_>,
    ) -> Result<CalibrationReport> {
        if !self.recognizer.has_background() {
            return Err(self.closed_set());
        }
        let voices: Vec<_> = corpus.speakers().enumerate().collect();
        check_count("voices to calibrate on", voices.len(), MIN_VOICES)?;
        let is_enrolled = |name: &str| self.voiceprints.contains_key(name);

        let stage = progress.stage("reading clips", voices.len())?;
        let surveys = parallel::try_map(&voices, |&(index, (name, recordings))| {
            let clips = self.clips(recordings)?;
            let wanted = 2 * index < MAX_STAND_INS;
            let stand_ins = self.stand_ins(if wanted { &clips } else { &[] }, index)?;
            stage.advance()?;
            Ok((name, clips.len(), stand_ins))
        })?;
        let enrolled = surveys.iter().filter(|(name, ..)| is_enrolled(name));
        let speakers = enrolled.clone().count();
        let enrolled_clips = enrolled.map(|(_, clips, _)| clips).sum();
        let what = "clips of enrolled speakers to calibrate on";
        check_count(what, enrolled_clips, MIN_ENROLLED_CLIPS)?;

        let mut models = Vec::new();
        for (speaker, voiceprint) in &self.voiceprints {
            models.push(Model::new(speaker, &**voiceprint, false));
        }
        for (speaker, _, stand_ins) in &surveys {
            models.extend(stand_ins.iter().map(|each| Model::new(speaker, each, true)));
        }
        let trials = self.trials(corpus, &models, progress)?;
        let calibration = Calibration::fit(&trials)?;

        let ratios = |is_target| -> Vec<f32> {
            let class = trials.iter().filter(|trial| trial.is_target == is_target);
            class
                .map(|trial| calibration.log_likelihood_ratio(trial.score, &trial.conditions))
                .collect()
        };
        let (targets, non_targets) = (ratios(true), ratios(false));
        let report = CalibrationReport {
            speakers,
            strangers: voices.len() - speakers,
            target_trials: targets.len(),
            non_target_trials: non_targets.len(),
            equal_error_rate: DetCurve::new(&targets, &non_targets)?.equal_error_rate(),
            cllr: cllr(&targets, &non_targets)?,
        };
        self.calibration = Some(calibration);
        Ok(report)
    }

    /// Clips from recordings spread over all that a voice has.
    fn clips(&self, recordings: &[Audio]) -> Result<Vec<Vec<f32>>> {
        let sample_rate = self.recognizer.segmenter().sample_rate();
        let second = sample_rate as usize;
        spread(recordings, MAX_CLIPS_PER_VOICE, |audio| {
            let mut reader = SampleReader::new(audio, sample_rate)?;
            let clips = iter::repeat_with(move || reader.read(CLIP_SECONDS * second));
            Ok(clips.take_while(move |clip| !matches!(clip, Ok(clip) if clip.len() < second / 2)))
        })
    }

    /// A brief and a telephone voiceprint, from a voice's first clips.
    fn stand_ins(&self, clips: &[Vec<f32>], seed: usize) -> Result<Vec<R::Voiceprint>> {
        let sample_rate = self.recognizer.segmenter().sample_rate();
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed as u64);
        let all = clips[..stand_in_clips(clips)].concat();
        let brief_length = (rng.random_range(1.0..8.0) * sample_rate as f32) as usize;
        let brief = all[..all.len().min(brief_length)].to_vec();
        let mut voiceprints = Vec::new();
        for samples in [brief, augment::telephone(&all, sample_rate)?] {
            match self
                .recognizer
                .enroll(None, &[Audio::new(samples, sample_rate)?])
            {
                Ok(voiceprint) => voiceprints.push(voiceprint),
                Err(Error::TooLittleSpeech { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(voiceprints)
    }

    fn trials(
        &self,
        corpus: &Corpus,
        models: &[Model<'_, R::Voiceprint>],
        progress: Progress<'_>,
    ) -> Result<Vec<Trial>> {
        let segmenter = self.recognizer.segmenter();
        let sample_rate = segmenter.sample_rate();
        let voiceprints: Vec<_> = models.iter().map(|model| model.voiceprint).collect();
        let scorer = Scorer::new(&self.recognizer, &voiceprints)?;
        let noises = Noises::gather(corpus, &[], sample_rate)?;
        let voices: Vec<_> = corpus.speakers().enumerate().collect();
        let probes = PROBES.div_ceil(voices.len());
        let kept_share = (MAX_NON_TARGETS as f64 / models.len() as f64).min(1.0);

        let stage = progress.stage("scoring degraded clips", voices.len())?;
        let trials = parallel::try_map(&voices, |&(index, (name, recordings))| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(!(index as u64));
            let clips = self.clips(recordings)?;
            let reserved = stand_in_clips(&clips);
            let mut trials = Vec::new();
            for first in (0..clips.len()).cycle().take(probes.min(16 * clips.len())) {
                let is_fresh = first >= reserved;
                let (skipped, material) = clips.split_at(if is_fresh { reserved } else { 0 });
                let probe = excerpt(material, first - skipped.len(), sample_rate, rng);
                let pieces = segmenter.cut(&degrade(probe, sample_rate, &noises, rng)?)?;
                let evidence = scorer.score(pieces.into_iter().map(Ok))?;
                for (model, comparison) in models.iter().zip(&evidence.comparisons) {
                    let is_target = model.speaker == name;
                    let counts = if is_target {
                        is_fresh || !model.is_stand_in
                    } else {
                        rng.random_bool(kept_share)
                    };
                    let enrolled_seconds = self.recognizer.speech_seconds(model.voiceprint);
                    let raw = RawScore::new(&evidence, comparison, enrolled_seconds);
                    trials.extend(counts.then_some(Trial {
                        score: raw.score,
                        conditions: raw.conditions,
                        is_target,
                    }));
                }
            }
            stage.advance()?;
            Ok(trials)
        })?;
        Ok(trials.concat())
    }
}

impl<'a, V> Model<'a, V> {
    fn new(speaker: &'a str, voiceprint: &'a V, is_stand_in: bool) -> Self {
        Self {
            speaker,
            voiceprint,
            is_stand_in,
        }
    }
}

/// How many of a voice's first clips go into its stand-ins.
fn stand_in_clips(clips: &[Vec<f32>]) -> usize {
    clips.len() / 3
}

/// From 0.5 to 30 s, mostly short, of the clips from `first` on.
fn excerpt(clips: &[Vec<f32>], first: usize, sample_rate: u32, rng: &mut impl Rng) -> Vec<f32> {
    let seconds = 0.5 * 60.0_f32.powf(rng.random::<f32>().powf(1.3));
    let length = (seconds * sample_rate as f32) as usize;
    let start = rng.random_range(0..=clips[first].len().saturating_sub(length));
    let samples = clips[first..].iter().chain(&clips[..first]).flatten();
    samples.skip(start).take(length).copied().collect()
}

fn degrade(
    mut samples: Vec<f32>,
    sample_rate: u32,
    noises: &Noises,
    rng: &mut impl Rng,
) -> Result<Vec<f32>> {
    if rng.random_bool(0.1) {
        let (seconds, direct_db) = (rng.random_range(0.2..0.7), rng.random_range(0.0..15.0));
        samples = augment::room(&samples, sample_rate, seconds, direct_db, rng)?;
    }
    if rng.random_bool(0.6) {
        let noise = noises.draw(samples.len(), rng)?;
        samples = augment::mix(&samples, &noise, rng.random_range(-3.0..18.0))?;
    }
    if rng.random_bool(0.2) {
        samples = augment::telephone(&samples, sample_rate)?;
    }
    Ok(samples)
}
