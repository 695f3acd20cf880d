//! The recogniser as a gallery sees it.

use std::{fmt, sync::Arc};

use ndarray::{Array2, Axis};
use sonoid_core::{
    Audio, Augmentation, Comparison, Corpus, Error, Piece, Pieces, Progress, Recognizer, Result,
    Segmenter, TrainingReport,
};

use crate::{
    RobustProbe, RobustRecipe, RobustRoster, RobustVoiceprint, band::Band,
    features::SharedEnergies, model::Model, probe, training,
};

/// The default recogniser. A clone shares its background model.
#[derive(Clone)]
pub struct Robust(pub(crate) Arc<Model>);

impl Robust {
    /// Trains a background model on at least 10 speakers; hundreds are better. Babble and coloured
    /// noise are made up, and `noise` adds recordings to them.
    ///
    /// # Errors
    ///
    /// As [`train_with`](Self::train_with).
    pub fn train(
        recipe: &RobustRecipe,
        corpus: &Corpus,
        noise: &[Audio],
        progress: Progress<'_>,
    ) -> Result<Self> {
        Ok(Self::train_with(recipe, corpus, &noise.into(), progress)?.0)
    }

    /// [`train`](Self::train) with measured rooms too, and with a report of what was used.
    ///
    /// All speech is used, and each recording is read twice. Memory does not grow with the corpus:
    /// the default recipe takes up to about 2 GB. A band that fewer than 10 speakers' audio covers
    /// is left out of the recipe.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a recording cannot be read, there is too little speech, or
    /// `progress` cancels.
    pub fn train_with(
        recipe: &RobustRecipe,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<(Self, TrainingReport)> {
        let (model, report) = training::train(recipe, corpus, augmentation, progress)?;
        Ok((Self(Arc::new(model)), report))
    }

    /// The recipe that it was made from.
    pub fn recipe(&self) -> &RobustRecipe {
        &self.0.recipe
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
        Err(misshapen("a voiceprint"))
    }
}

fn misshapen(what: &'static str) -> Error {
    Error::setting(what, "of another shape", "of this model")
}

/// Each band's frames of a recording, as a recogniser of this recipe would see them: what a band's
/// [`Transform`](sonoid_core::Transform) is fitted on. A band that the audio lacks has no frames.
///
/// # Errors
///
/// If a setting is out of range, or the recording cannot be read.
pub fn features(recipe: &RobustRecipe, audio: &Audio) -> Result<Vec<Array2<f32>>> {
    let (segmenter, plans) = Model::plan(recipe)?;
    let empty = plans.iter().map(|plan| Array2::zeros((0, plan.dimensions)));
    let mut bands: Vec<_> = empty.collect();
    for piece in segmenter.read(audio)? {
        let piece = piece?;
        let shared = &mut SharedEnergies::new(&piece);
        for (plan, frames) in plans.iter().zip(&mut bands) {
            if plan.fits(piece.bandwidth()) {
                let appended = frames.append(Axis(0), plan.frames(shared)?.view());
                appended.expect("a plan's frames have its dimensions");
            }
        }
    }
    Ok(bands)
}

impl Recognizer for Robust {
    type Voiceprint = RobustVoiceprint;
    type Roster = RobustRoster;
    type Probe = RobustProbe;

    fn segmenter(&self) -> &Segmenter {
        &self.0.segmenter
    }

    fn has_background(&self) -> bool {
        true
    }

    fn enroll_pieces(
        &self,
        earlier: Option<&RobustVoiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<RobustVoiceprint> {
        earlier.map_or(Ok(()), |earlier| self.check(earlier))?;
        self.0.enroll(earlier, pieces)
    }

    fn speech_seconds(&self, voiceprint: &RobustVoiceprint) -> f32 {
        voiceprint.speech_seconds
    }

    fn self_score(&self, voiceprint: &RobustVoiceprint) -> Option<f32> {
        voiceprint.self_score.map(|score| score.mean)
    }

    fn roster(&self, voiceprints: &[&RobustVoiceprint]) -> Result<RobustRoster> {
        voiceprints
            .iter()
            .try_for_each(|voiceprint| self.check(voiceprint))?;
        Ok(RobustRoster::new(self.0.sizes().collect(), voiceprints))
    }

    fn add_piece(&self, probe: &mut RobustProbe, piece: &Piece) -> Result<()> {
        if !probe.fits(&self.0) {
            return Err(misshapen("a probe"));
        }
        probe.add(
            &self.0,
            self.0.statistics(piece)?,
            probe::clear_seconds(piece),
        );
        Ok(())
    }

    fn compare(&self, probe: &RobustProbe, roster: &RobustRoster) -> Result<Vec<Comparison>> {
        if !probe.fits(&self.0) || !self.0.sizes().eq(roster.sizes.iter().copied()) {
            return Err(misshapen("a probe or a roster"));
        }
        roster.compare(&probe.bands(&self.0)?)
    }

    fn embed(&self, pieces: Pieces<'_>) -> Result<Option<Vec<f32>>> {
        let mut probe = RobustProbe::default();
        // Before any audio is read, this refuses a model that has no embedding.
        self.embed_probe(&probe)?;
        for piece in pieces {
            let piece = &piece?;
            probe.add(
                &self.0,
                self.0.kept_statistics(piece)?,
                probe::clear_seconds(piece),
            );
        }
        self.embed_probe(&probe)
    }

    fn embed_probe(&self, probe: &RobustProbe) -> Result<Option<Vec<f32>>> {
        if self.0.recipe.embedding_dimensions() == 0 {
            return Err(Error::NoEmbedding);
        }
        if !probe.fits(&self.0) {
            return Err(misshapen("a probe"));
        }
        self.0.embedding(probe)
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
