//! The default recogniser: both papers' ideas, made to hold up in noise and to know strangers.
//!
//! Most programs reach it through [`Gallery::pretrained`](crate::Gallery::pretrained) and need
//! nothing from here. Use [`RobustRecipe`] to train a background model with other settings.
//!
//! # How it works
//!
//! Audio is cut into pieces of 3 s. Pieces without speech are dropped, and the rest are turned into
//! mel energies once. Each *band* then takes its own view of those energies: a range of filters,
//! with or without noise subtraction, and its own cepstra. From there on, for each band:
//!
//! 1. A background mixture assigns the frames to components. Each component *c* gets a count
//!    n꜀ and a sum f꜀ of its frames' deviations ([`Encoder`](sonoid_adapt::Encoder)).
//! 2. A piece to be scored becomes the *probe* p = f꜀/√(n꜀ + 0.1), scaled to unit length. A
//!    recording's probe is the mean of its pieces', weighted by their speech.
//! 3. Enrolment sums n and f over the pieces and over noisy copies of each, and takes the MAP
//!    shift of the means, g = w꜀^¼ f꜀/(n꜀ + r), with w the mixture's weights. It then damps the
//!    directions in which one speaker's probes vary ([`Nuisance`](sonoid_adapt::Nuisance)).
//! 4. The band's score is g·p, in deviations of what background speakers' probes score against g.
//!
//! The scores of the bands that both sides have are summed with fixed weights, and the sum is
//! measured against what background speakers' voiceprints score for this recording. No enrolled
//! speaker has a part in another's score.

mod augment;
mod band;
mod band_training;
mod compact;
mod features;
mod fusion;
mod pieces;
mod recipe;
mod scorer;
mod storage;
mod training;
mod voiceprint;

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2};
use sonoid_adapt::Deviations;
use sonoid_dsp::Bandwidth;

use self::{
    augment::NoiseBank,
    band::Band,
    features::{FeaturePlan, Views, from_rows},
    pieces::Analyzer,
    scorer::PieceScorer,
};
pub use self::{
    fusion::RobustRoster,
    recipe::{BandRecipe, RobustRecipe},
    voiceprint::RobustVoiceprint,
};
use crate::{
    Audio, Corpus, Error, Progress, Recognizer, Result, ScoreRule, Scorer, error::check_count,
};

/// The default recogniser. A clone shares its background model.
#[derive(Clone)]
pub struct Robust(Arc<Model>);

struct Model {
    recipe: RobustRecipe,
    analyzer: Analyzer,
    bands: Vec<Band>,
    noise_bank: NoiseBank,
}

impl Robust {
    /// Trains a background model on at least 10 speakers; hundreds are better.
    ///
    /// Up to 500 speakers and 100 minutes of speech are used, spread over the corpus. Babble and
    /// coloured noise are made up, and `noise` adds recordings to them. A band that fewer than 10
    /// speakers' audio covers is left out of the recipe.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a recording cannot be read, there is too little speech, or
    /// `progress` cancels.
    pub fn train(
        recipe: &RobustRecipe,
        corpus: &Corpus,
        noise: &[Audio],
        progress: Progress<'_>,
    ) -> Result<Self> {
        Ok(Self(Arc::new(training::train(
            recipe, corpus, noise, progress,
        )?)))
    }

    /// The recipe that it was made from.
    pub fn recipe(&self) -> &RobustRecipe {
        &self.0.recipe
    }

    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.0.bands.iter().map(|band| band.encoder.size())
    }

    fn check(&self, voiceprint: &RobustVoiceprint) -> Result<()> {
        let expected = self.0.bands.iter().map(Band::voiceprint_lengths);
        let found = voiceprint.bands.iter();
        let found = found.map(|band| {
            [
                band.vector.values.len(),
                band.counts.len(),
                band.removed.len(),
            ]
        });
        if found.eq(expected) {
            return Ok(());
        }
        Err(Error::foreign_voiceprint())
    }
}

/// Each band's frames of a recording, as a recogniser of this recipe would see them: what a band's
/// [`Transform`](crate::Transform) is fitted on. A band that the audio lacks has no frames.
///
/// # Errors
///
/// If a setting is out of range, or the recording cannot be read.
pub fn features(recipe: &RobustRecipe, audio: &Audio) -> Result<Vec<Array2<f32>>> {
    let (analyzer, plans) = Model::plan(recipe)?;
    let mut bands = vec![Vec::new(); plans.len()];
    analyzer.read(audio, |piece| {
        let views = &mut Views::new(piece.energies.view());
        for (plan, values) in plans.iter().zip(&mut bands) {
            if plan.fits(piece.bandwidth) {
                values.extend(plan.frames(views)?);
            }
        }
        Ok(())
    })?;
    let bands = bands.into_iter().zip(&plans);
    Ok(bands
        .map(|(values, plan)| from_rows(values, plan.dimensions))
        .collect())
}

impl Model {
    fn plan(recipe: &RobustRecipe) -> Result<(Analyzer, Vec<FeaturePlan>)> {
        recipe.check()?;
        let analyzer = Analyzer::new(recipe.mel)?;
        let plans = recipe
            .bands
            .iter()
            .map(|band| FeaturePlan::new(band, &analyzer.mel));
        let plans = plans.collect::<Result<_>>()?;
        Ok((analyzer, plans))
    }

    /// The index and the deviations of each band that lies within `bandwidth`.
    fn encode(
        &self,
        energies: ArrayView2<'_, f32>,
        bandwidth: Bandwidth,
    ) -> Result<Vec<(usize, Deviations)>> {
        let views = &mut Views::new(energies);
        let encoders = self.bands.iter().map(|band| &band.encoder).enumerate();
        encoders
            .filter(|(_, encoder)| encoder.features.fits(bandwidth))
            .map(|(index, encoder)| Ok((index, encoder.encode(views)?)))
            .collect()
    }
}

impl Recognizer for Robust {
    type Voiceprint = RobustVoiceprint;
    type Roster = RobustRoster;

    fn sample_rate(&self) -> u32 {
        self.0.analyzer.sample_rate()
    }

    fn has_background(&self) -> bool {
        true
    }

    fn enroll(
        &self,
        earlier: Option<&RobustVoiceprint>,
        recordings: &[Audio],
    ) -> Result<RobustVoiceprint> {
        check_count("recordings", recordings.len(), 1)?;
        earlier.map_or(Ok(()), |earlier| self.check(earlier))?;
        self.0.enroll(earlier, recordings)
    }

    fn speech_seconds(&self, voiceprint: &RobustVoiceprint) -> f32 {
        voiceprint.speech_seconds
    }

    fn roster(&self, voiceprints: &[&RobustVoiceprint]) -> Result<RobustRoster> {
        voiceprints
            .iter()
            .try_for_each(|voiceprint| self.check(voiceprint))?;
        Ok(RobustRoster::new(self.sizes().collect(), voiceprints))
    }

    fn scorer<'a>(
        &'a self,
        roster: &'a RobustRoster,
        rule: Option<&dyn ScoreRule>,
    ) -> Result<Box<dyn Scorer + 'a>> {
        if let Some(rule) = rule {
            let allowed = "left out, because the robust recipe has no frame scores";
            return Err(Error::setting(
                "the score rule",
                format_args!("{rule:?}"),
                allowed,
            ));
        }
        if !self.sizes().eq(roster.sizes.iter().copied()) {
            return Err(Error::foreign_voiceprint());
        }
        Ok(Box::new(PieceScorer::new(&self.0, roster)?))
    }
}

impl fmt::Debug for Robust {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Robust")
            .field("recipe", self.recipe())
            .finish_non_exhaustive()
    }
}
