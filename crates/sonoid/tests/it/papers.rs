//! The paper recognisers, on the synthetic speech in `samples/`.

#![cfg(feature = "files")]

mod enrolment;
#[cfg(feature = "threads")]
mod real_speech;
mod recipes;
mod scoring;
#[cfg(feature = "linalg")]
mod transforms;

use sonoid::papers::{GmmUbm, GmmUbmRecipe, MultiSnr, MultiSnrRecipe};
use sonoid::{Gallery, Progress, Recognizer};

use crate::common::{SECOND, assert_names_both, audio, corpus, identify, samples};

fn subband() -> MultiSnr {
    MultiSnr::new(&MultiSnrRecipe::default()).unwrap()
}

fn small_ubm_recipe() -> GmmUbmRecipe {
    let mut recipe = GmmUbmRecipe::default();
    recipe.training.components = 32;
    recipe
}

fn small_ubm() -> GmmUbm {
    GmmUbm::train(&small_ubm_recipe(), &corpus(), Progress::SILENT).unwrap()
}

fn enrolled<R: Recognizer>(recognizer: R) -> Gallery<R> {
    crate::common::enrolled(Gallery::new(recognizer))
}
