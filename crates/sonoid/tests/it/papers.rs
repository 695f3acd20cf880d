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
use sonoid::{Audio, Corpus, Gallery, Identification, Progress, Recognizer};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples");
const RATE: usize = 16_000;

fn samples(name: &str) -> Vec<f32> {
    let audio = Audio::open(format!("{SAMPLES}/{name}.flac")).unwrap();
    audio.to_vec().unwrap().0
}

fn audio(samples: &[f32]) -> Audio {
    Audio::new(samples, RATE as u32).unwrap()
}

fn corpus() -> Corpus {
    Corpus::open(format!("{SAMPLES}/enroll")).unwrap()
}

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
    let mut gallery = Gallery::new(recognizer);
    gallery.enroll_all(&corpus(), Progress::SILENT).unwrap();
    gallery
}

fn identify<R: Recognizer>(gallery: &Gallery<R>, samples: &[f32]) -> Identification {
    gallery.identify(&audio(samples)).unwrap()
}

#[track_caller]
fn assert_names_both<R: Recognizer>(gallery: &Gallery<R>) {
    for name in ["john", "linda"] {
        let result = identify(gallery, &samples(&format!("test/{name}")));
        assert_eq!(result.decision().speaker(), Some(name));
    }
}
