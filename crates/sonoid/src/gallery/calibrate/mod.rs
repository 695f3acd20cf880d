//! Fitting a gallery's calibration to recordings whose speakers are known.

mod audit;
mod material;
mod sessions;
mod table;

use std::slice;

use serde::Serialize;
use sonoid_core::{Simulator, check_count};
use sonoid_scoring::metrics::{DetCurve, cllr};

pub use self::material::HeldOutRates;
use self::material::Material;
use super::Gallery;
use crate::{Augmentation, Corpus, Progress, Recognizer, Result, Warning};

const MIN_VOICES: usize = 10;
const MIN_ENROLLED_CLIPS: usize = 20;

/// What a calibration was fitted on, and how well it does.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    /// How the fit does on clips that it has not seen: on half the voices at a time if the gallery
    /// had a calibration, or else on each corpus in turn. `None` for a first fit to one corpus.
    pub held_out: Option<HeldOutRates>,
    /// How the calibration that the gallery had does on those clips.
    pub before: Option<HeldOutRates>,
    /// Whether the gallery took the fit. It refuses one that does worse than what it had.
    pub is_applied: bool,
    /// The voices and recordings that were left out or are imperfect, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl<R: Recognizer> Gallery<R> {
    /// Fits the likelihood ratios and the thresholds to recordings of your own, which makes the
    /// gallery [open-set](Self::is_open_set).
    ///
    /// A calibration that is there already moves only as far as the number of voices supports, and
    /// not at all if that would do worse on voices left out of the fit.
    /// [`undo_calibration`](Self::undo_calibration) brings it back.
    ///
    /// `corpus` holds recordings that were **not** used for enrolment: of enrolled speakers under
    /// their names, and of strangers under any others. It needs at least 10 voices in all and 20
    /// clips of enrolled speakers, where a long recording is a clip for every 6 s. Up to 200 voices
    /// and 24 clips of each are used, and each file is read three times. Recordings that were
    /// [enrolled](Warning::Enrolled), and voices that are plainly
    /// [another speaker's](Warning::Mislabelled), are named in the report.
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
        let (mut tables, mut warnings, mut speakers, mut voices) = (Vec::new(), Vec::new(), 0, 0);
        let sample_rate = self.recognizer.segmenter().sample_rate();
        for (index, corpus) in corpora.iter().enumerate() {
            let audited = self.audit(corpus, &mut warnings, progress)?;
            let simulator = Simulator::new(corpus, augmentation, sample_rate)?;
            let sessions = self.sessions(audited, index, simulator, progress)?;
            speakers += sessions.enrolled_voices();
            voices += sessions.voices();
            tables.push(sessions.score(progress)?);
        }
        let of_files = corpora.iter().flat_map(Corpus::warnings);
        warnings.extend(of_files.chain(augmentation.warnings()).map(Warning::Audio));
        self.fit(&tables, [speakers, voices - speakers], warnings, progress)
    }

    /// Calibrates a gallery in which nobody is enrolled, on stand-ins alone.
    #[cfg(feature = "onnx")]
    pub(super) fn calibrate_alone(
        &mut self,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<CalibrationReport> {
        check_count("voices with speech", corpus.speakers().len(), MIN_VOICES)?;
        let voices = corpus.speakers().map(|(name, recordings)| audit::Voice {
            name,
            recordings: recordings.iter().collect(),
        });
        let sample_rate = self.recognizer.segmenter().sample_rate();
        let simulator = Simulator::new(corpus, augmentation, sample_rate)?;
        let sessions = self.sessions(voices.collect(), 0, simulator, progress)?;
        let (voices, tables) = (sessions.voices(), sessions.score(progress)?);
        let report = self.fit(&[tables], [0, voices], Vec::new(), progress)?;
        self.calibration = self.calibration.take().map(|it| it.with_plain_allowance());
        Ok(report)
    }

    /// Takes the tables of each corpus, and how many voices are enrolled and how many are not.
    fn fit(
        &mut self,
        tables: &[Vec<table::Table>],
        [speakers, strangers]: [usize; 2],
        warnings: Vec<Warning>,
        progress: Progress<'_>,
    ) -> Result<CalibrationReport> {
        let materials = Vec::from_iter(tables.iter().map(|it| Material::new(it)));
        let earlier = self.calibration.as_ref();
        let calibration = material::fit(earlier, materials.iter())?;
        let [before, held_out] = match earlier {
            Some(earlier) => material::leave_out_voices(earlier, tables)?.map(Some),
            None => [None, material::leave_out_corpora(&materials, progress)?],
        };
        let is_worse = held_out
            .zip(before)
            .is_some_and(|(now, before)| now.is_worse_than(&before));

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
            strangers,
            target_trials: targets.len(),
            non_target_trials: non_targets.len(),
            equal_error_rate: DetCurve::new(&targets, &non_targets)?.equal_error_rate(),
            cllr: cllr(&targets, &non_targets)?,
            held_out,
            before,
            is_applied: !is_worse,
            warnings,
        };
        if report.is_applied {
            self.earlier_calibrations
                .extend(self.calibration.replace(calibration));
        }
        Ok(report)
    }

    /// Goes back to the calibration that the last [`calibrate`](Self::calibrate) replaced, and says
    /// whether there was one. A gallery file keeps them all.
    pub fn undo_calibration(&mut self) -> bool {
        let earlier = self.earlier_calibrations.pop();
        earlier.map(|it| self.calibration = Some(it)).is_some()
    }
}
