//! Fitting a gallery's calibration to recordings whose speakers are known.

mod sessions;
mod table;

use std::slice;

use serde::Serialize;
use sonoid_core::{check_count, parallel};
use sonoid_scoring::{
    calibration::{Calibration, Search, Searches, Trial},
    metrics::{DetCurve, cllr},
};

use self::table::Table;
use super::{Gallery, IdentifyOptions, threshold::OperatingPoint};
use crate::{Augmentation, Corpus, Progress, Recognizer, Result};

const MIN_VOICES: usize = 10;
const MIN_ENROLLED_CLIPS: usize = 20;

/// What a calibration was fitted on, and how well it does.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationReport {
    /// The voices that were used and are enrolled.
    pub speakers: usize,
    /// Those that are not.
    pub strangers: usize,
    /// Comparisons of a clip, as it is or degraded, with its own speaker.
    pub target_trials: usize,
    /// Comparisons with somebody else.
    pub non_target_trials: usize,
    /// The equal error rate of those trials, from 0 to 1.
    pub equal_error_rate: f64,
    /// Their log-likelihood-ratio cost in bits: 0 is perfect and 1 is useless.
    pub cllr: f64,
    /// How it does on a corpus that it was not fitted to; `None` if there was only one.
    pub held_out: Option<HeldOutRates>,
}

/// Decisions at the default false-accept rate on each corpus in turn, as it was recorded, by a
/// calibration that was fitted on the others. Galleries have from 1 to 30 speakers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOutRates {
    /// The share of clips with their speaker ranked first that got the name, as a mean over corpora.
    pub named: f64,
    /// The share of strangers' clips that got a name, as a mean over corpora.
    pub strangers_named: f64,
    /// That share in the corpus where it is highest.
    pub most_strangers_named: f64,
}

/// All that one corpus gives to fit on.
struct Material {
    /// For the likelihood ratios, which leave shared settings to the allowance.
    trials: Vec<Trial>,
    /// The first are those of the gallery's own voiceprints and the clips as they are.
    settings: Vec<Searches>,
}

impl<R: Recognizer> Gallery<R> {
    /// Fits the likelihood ratios and the thresholds to recordings of your own, which makes the
    /// gallery [open-set](Self::is_open_set), and replaces any earlier fit.
    ///
    /// `corpus` holds recordings that were **not** used for enrolment: of enrolled speakers under
    /// their names, and of strangers under any others. It needs at least 10 voices in all and 20
    /// clips of enrolled speakers, where a long recording is a clip for every 6 s. Up to 200 voices
    /// and 24 clips of each are used, and each file is read twice.
    ///
    /// So that the fit covers more than the conditions at hand, the clips are cut, joined and put
    /// into [simulated settings](sonoid_core::Simulator). In some of those everybody is enrolled
    /// afresh, so that strangers share the enrolments' room, noise and microphone.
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
        self.calibrate_with(slice::from_ref(corpus), &Augmentation::default(), progress)
    }

    /// [`calibrate`](Self::calibrate) on several corpora, such as one for each device, and with
    /// recorded noise and rooms in the simulated settings.
    ///
    /// Voices are compared within their own corpus, and the false-accept rate is held in each.
    ///
    /// # Errors
    ///
    /// As [`calibrate`](Self::calibrate), for each corpus.
    pub fn calibrate_with(
        &mut self,
        corpora: &[Corpus],
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<CalibrationReport> {
        if !self.recognizer.has_background() {
            return Err(self.closed_set());
        }
        check_count("corpora to calibrate on", corpora.len(), 1)?;
        for corpus in corpora {
            check_count(
                "voices to calibrate on",
                corpus.speakers().len(),
                MIN_VOICES,
            )?;
        }
        let (mut materials, mut speakers, mut voices) = (Vec::new(), 0, 0);
        for (index, corpus) in corpora.iter().enumerate() {
            let sessions = self.sessions(corpus, index, augmentation, progress)?;
            speakers += sessions.enrolled_voices();
            voices += sessions.voices();
            let tables = sessions.score(progress)?;
            materials.push(Material {
                trials: tables
                    .iter()
                    .filter(|it| !it.is_shared)
                    .flat_map(Table::trials)
                    .collect(),
                settings: tables.iter().map(Table::searches).collect(),
            });
        }
        let calibration = fit(materials.iter())?;

        let ratios = |is_target| -> Vec<f32> {
            let trials = materials.iter().flat_map(|material| &material.trials);
            let class = trials.filter(|trial| trial.is_target == is_target);
            class
                .map(|trial| calibration.log_likelihood_ratio(trial.score, &trial.conditions))
                .collect()
        };
        let (targets, non_targets) = (ratios(true), ratios(false));
        let report = CalibrationReport {
            speakers,
            strangers: voices - speakers,
            target_trials: targets.len(),
            non_target_trials: non_targets.len(),
            equal_error_rate: DetCurve::new(&targets, &non_targets)?.equal_error_rate(),
            cllr: cllr(&targets, &non_targets)?,
            held_out: held_out(&materials, progress)?,
        };
        self.calibration = Some(calibration);
        Ok(report)
    }
}

fn fit<'a>(materials: impl Iterator<Item = &'a Material> + Clone) -> Result<Calibration> {
    let trials = materials.clone().flat_map(|material| &material.trials);
    let mut calibration = Calibration::fit(&Vec::from_iter(trials.copied()))?;
    calibration.fit_allowance(materials.flat_map(|material| &material.settings))?;
    Ok(calibration)
}

fn held_out(materials: &[Material], progress: Progress<'_>) -> Result<Option<HeldOutRates>> {
    if materials.len() < 2 {
        return Ok(None);
    }
    let stage = progress.stage("leaving out each corpus", materials.len())?;
    let rates = parallel::try_map(materials, |left_out| {
        let others = materials.iter().filter(|it| !std::ptr::eq(*it, left_out));
        let point = OperatingPoint {
            calibration: fit(others)?,
            false_accept: IdentifyOptions::DEFAULT_FALSE_ACCEPT,
        };
        let share_named = |searches: &[Search]| {
            let named = searches.iter().filter(|search| point.accepts(search));
            named.count() as f64 / searches.len().max(1) as f64
        };
        stage.advance()?;
        let recorded = &left_out.settings[0];
        Ok((
            share_named(&recorded.targets),
            share_named(&recorded.strangers),
        ))
    })?;
    let (named, strangers): (Vec<_>, Vec<_>) = rates.into_iter().unzip();
    let mean = |rates: &[f64]| rates.iter().sum::<f64>() / rates.len() as f64;
    Ok(Some(HeldOutRates {
        named: mean(&named),
        strangers_named: mean(&strangers),
        most_strangers_named: strangers.iter().copied().fold(0.0, f64::max),
    }))
}
