//! Starting a gallery with a built-in recogniser.

use super::Gallery;
use crate::{
    Audio, Builtin, Corpus, Error, Progress, Recipe, Result,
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
        Ok(Self::new(match recipe {
            Recipe::Robust(recipe) => {
                Builtin::Robust(Robust::train(recipe, corpus, noise, progress)?)
            }
            Recipe::GmmUbm(recipe) if noise.is_empty() => {
                Builtin::GmmUbm(GmmUbm::train(recipe, corpus, progress)?)
            }
            Recipe::GmmUbm(_) => {
                let allowed = "0, because only the robust recipe trains with noise";
                return Err(Error::setting("the number of noises", noise.len(), allowed));
            }
            Recipe::MultiSnr(_) => {
                let allowed = "one with a background model; this one enrols without training";
                return Err(Error::setting(
                    "the recipe",
                    recipe.preset_name().unwrap_or("multi-snr"),
                    allowed,
                ));
            }
        }))
    }
}
