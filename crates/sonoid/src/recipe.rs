//! A recogniser's settings, as data.

use serde::{Deserialize, Serialize};

use crate::{
    papers::{GmmUbmRecipe, MultiSnrRecipe},
    robust::RobustRecipe,
};

/// Which recogniser to use, with all its settings. A gallery file stores its recipe.
///
/// In JSON it is an object with one key: `robust`, `multi-snr`, `gmm-ubm` or `onnx`.
///
/// ```
/// use sonoid::{Gallery, Recipe};
///
/// let recipe = Recipe::preset("multi-snr-subband").unwrap();
/// assert!(!recipe.needs_training());
/// let gallery = Gallery::from_recipe(&recipe)?;
/// # Ok::<(), sonoid::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Recipe {
    /// The default recogniser.
    Robust(RobustRecipe),
    /// A mixture for each speaker, band and noise level.
    MultiSnr(MultiSnrRecipe),
    /// Speakers adapted from one background mixture.
    GmmUbm(GmmUbmRecipe),
    /// A neural model. Its gallery starts from the model's file, and not from a recipe: see
    /// [`Gallery::from_network`](crate::Gallery::from_network).
    #[cfg(feature = "onnx")]
    Onnx(crate::onnx::OnnxRecipe),
}

impl Recipe {
    /// The named recipes, the default first.
    pub fn presets() -> impl Iterator<Item = (&'static str, Self)> {
        [
            ("robust", Self::default()),
            (
                "multi-snr-subband",
                Self::MultiSnr(MultiSnrRecipe::multi_snr_subband()),
            ),
            (
                "clean-subband",
                Self::MultiSnr(MultiSnrRecipe::clean_subband()),
            ),
            (
                "multi-snr-fullband",
                Self::MultiSnr(MultiSnrRecipe::multi_snr_fullband()),
            ),
            (
                "clean-fullband",
                Self::MultiSnr(MultiSnrRecipe::clean_fullband()),
            ),
            ("gmm", Self::MultiSnr(MultiSnrRecipe::gmm())),
            ("gmm-ubm", Self::GmmUbm(GmmUbmRecipe::default())),
        ]
        .into_iter()
    }

    /// The preset of this name, if there is one.
    pub fn preset(name: &str) -> Option<Self> {
        Self::presets().find_map(|(known, recipe)| (known == name).then_some(recipe))
    }

    /// The name of the preset that this is, if it is one.
    pub fn preset_name(&self) -> Option<&'static str> {
        Self::presets().find_map(|(name, recipe)| (recipe == *self).then_some(name))
    }

    /// Whether it learns a background model, through [`Gallery::train`](crate::Gallery::train).
    pub fn needs_training(&self) -> bool {
        !matches!(self, Self::MultiSnr(_))
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self::Robust(RobustRecipe::default())
    }
}
