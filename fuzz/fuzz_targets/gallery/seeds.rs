//! A tiny gallery of each recogniser, trained when the fuzzer starts so that none goes stale.

use std::sync::LazyLock;

use sonoid::{
    Audio, Corpus, Gallery, Progress, Recipe, Voiceprint,
    dsp::augment::change_speed,
    papers::{GmmUbmRecipe, MultiSnrRecipe},
    robust::RobustRecipe,
};
use sonoid_fuzz::{SAMPLE_RATE, speech};

use crate::file::File;

pub static SEEDS: LazyLock<Seeds> = LazyLock::new(Seeds::train);

pub struct Seeds {
    pub galleries: [Seed; 3],
    /// Short, for speed, but with enough speech to be scored.
    pub clip: Audio,
}

pub struct Seed {
    pub gallery: Gallery,
    pub file: File,
    pub voiceprint: File,
}

impl Seeds {
    fn train() -> Self {
        let clip = audio(&speech("test/john")[..SAMPLE_RATE as usize * 3 / 4]);
        let pretrained = Gallery::pretrained().unwrap().to_bytes().unwrap();
        let calibration = File::of(&pretrained).manifest["calibration"].take();
        let background = background();
        let galleries = [robust(), multi_snr(), gmm_ubm()].map(|recipe| {
            let mut gallery = if recipe.needs_training() {
                Gallery::train(&recipe, &background, &[], Progress::SILENT).unwrap()
            } else {
                Gallery::from_recipe(&recipe).unwrap()
            };
            for name in ["john", "linda"] {
                let recording = audio(&speech(&format!("test/{name}")));
                gallery.enroll(name, &recording).unwrap();
            }
            let mut file = File::of(&gallery.to_bytes().unwrap());
            if recipe.needs_training() {
                file.manifest["calibration"] = calibration.clone();
            }
            let seed = Seed {
                gallery: Gallery::from_bytes(&file.clone().into_bytes(&[], |_| {})).unwrap(),
                voiceprint: File::of(&gallery.voiceprint("john").unwrap().to_bytes()),
                file,
            };
            assert_usable(&seed, &clip);
            seed
        });
        Self { galleries, clip }
    }
}

/// Without this, a change of format would leave the fuzzer testing only refusals.
fn assert_usable(seed: &Seed, clip: &Audio) {
    let mut gallery = seed.gallery.clone();
    let bytes = seed.voiceprint.clone().into_bytes(&[], |_| {});
    gallery
        .insert("jack", Voiceprint::from_bytes(&bytes).unwrap())
        .unwrap();
    gallery.enroll("newcomer", clip).unwrap();
    assert_eq!(gallery.identify(clip).unwrap().ranking().len(), 4);
}

fn audio(samples: &[f32]) -> Audio {
    Audio::new(samples, SAMPLE_RATE).unwrap()
}

/// Twelve speakers, made of two voices at six speeds.
fn background() -> Corpus {
    let mut corpus = Corpus::default();
    for voice in ["john", "linda"] {
        let samples = speech(&format!("enroll/{voice}/1"));
        corpus.extend([0.8, 0.9, 0.95, 1.05, 1.1, 1.2].map(|speed| {
            let changed = change_speed(&samples, speed).unwrap();
            (format!("{voice} {speed}"), audio(&changed))
        }));
    }
    corpus
}

fn robust() -> Recipe {
    let mut recipe = RobustRecipe::default();
    (recipe.enrollment_snrs_db, recipe.cohort_rank) = (vec![10.0], 2);
    recipe.bands.drain(1..recipe.bands.len() - 1);
    for band in &mut recipe.bands {
        (band.cepstra, band.aligned) = ([4, 2, 1], [3, 1]);
        (band.components, band.nuisance_rank) = (3, 2);
        (band.training_snrs_db, band.embedding_dimensions) = (vec![10.0], 1);
    }
    Recipe::Robust(recipe)
}

fn multi_snr() -> Recipe {
    let mut recipe = MultiSnrRecipe {
        snrs_db: vec![None, Some(10.0)],
        band_weights: Some(vec![0.5, 0.5]),
        ..MultiSnrRecipe::default()
    };
    recipe.front_end.bands.truncate(2);
    recipe.training.components = 2;
    Recipe::MultiSnr(recipe)
}

fn gmm_ubm() -> Recipe {
    let mut recipe = GmmUbmRecipe {
        top: 2,
        ..GmmUbmRecipe::default()
    };
    recipe.front_end.bands[0].cepstra = 1..4;
    recipe.training.components = 3;
    Recipe::GmmUbm(recipe)
}
