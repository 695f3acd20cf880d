//! Starting a gallery with a built-in recogniser.

use super::Gallery;
use crate::{
    Audio, Augmentation, Builtin, Corpus, Error, Progress, Recipe, Result, TrainingReport,
    papers::{GmmUbm, MultiSnr},
    robust::Robust,
};

impl Gallery {
    /// An empty gallery with the embedded background model and its calibration, ready to enrol.
    ///
    /// # Errors
    ///
    /// Only if this program's own bytes are damaged.
    #[cfg(feature = "pretrained")]
    pub fn pretrained() -> Result<Self> {
        Self::from_bytes(sonoid_model::GALLERY)
    }

    /// An empty gallery for a recipe that needs no training, or for the default recipe, whose
    /// background model is embedded.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the recipe needs [`train`](Self::train).
    pub fn from_recipe(recipe: &Recipe) -> Result<Self> {
        match recipe {
            Recipe::MultiSnr(recipe) => Ok(Self::new(Builtin::MultiSnr(MultiSnr::new(recipe)?))),
            #[cfg(feature = "pretrained")]
            _ if *recipe == Recipe::default() => Self::pretrained(),
            _ => Err(Error::NeedsTraining),
        }
    }

    /// An empty gallery with a background model of your own, from a corpus of many speakers who
    /// will not be enrolled. It is closed-set until it is [calibrated](Self::calibrate).
    ///
    /// `noise` is recorded noise for the `robust` recipe to train and enrol with, and may be empty.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the recipe has no background model or no use for noise, a
    /// recording cannot be read, there is too little speech, or `progress` cancels.
    pub fn train(
        recipe: &Recipe,
        corpus: &Corpus,
        noise: &[Audio],
        progress: Progress<'_>,
    ) -> Result<Self> {
        Ok(Self::train_with(recipe, corpus, &noise.into(), progress)?.0)
    }

    /// [`train`](Self::train) with measured rooms too. The `robust` recipe also reports what it
    /// used, as [`Robust::train_with`] describes.
    ///
    /// # Errors
    ///
    /// As [`train`](Self::train).
    pub fn train_with(
        recipe: &Recipe,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<(Self, Option<TrainingReport>)> {
        let extras = augmentation.noise.len() + augmentation.rooms.len();
        let (recognizer, report) = match recipe {
            Recipe::Robust(recipe) => {
                let (robust, report) = Robust::train_with(recipe, corpus, augmentation, progress)?;
                (Builtin::Robust(robust), Some(report))
            }
            Recipe::GmmUbm(recipe) if extras == 0 => (
                Builtin::GmmUbm(GmmUbm::train(recipe, corpus, progress)?),
                None,
            ),
            Recipe::GmmUbm(_) => {
                let allowed = "0, because only the robust recipe trains with them";
                return Err(Error::setting(
                    "the number of noises and rooms",
                    extras,
                    allowed,
                ));
            }
            #[cfg(feature = "onnx")]
            Recipe::Onnx(_) => {
                let allowed = "another, because a neural gallery starts from its model's file";
                return Err(Error::setting("the recipe", "onnx", allowed));
            }
            Recipe::MultiSnr(_) => {
                let allowed = "one with a background model; this one enrols without training";
                return Err(Error::setting(
                    "the recipe",
                    recipe.preset_name().unwrap_or("multi-snr"),
                    allowed,
                ));
            }
        };
        Ok((Self::new(recognizer), report))
    }
}
