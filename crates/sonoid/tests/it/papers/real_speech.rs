//! The figures that the presets must reach, measured as the `reproduce` example measures them.

#[path = "../../../examples/reproduce/experiment.rs"]
mod experiment;
#[path = "../../../examples/reproduce/top_five.rs"]
mod top_five;

use std::path::PathBuf;

use experiment::{FourModels, NOISES, Trials, mean, roster, voiceprints};
use sonoid::papers::{GmmUbm, GmmUbmRecipe, MultiSnr, MultiSnrRecipe, Rule};
use sonoid::{Corpus, Progress, Recognizer};

fn corpus() -> (PathBuf, Corpus) {
    let root = PathBuf::from(std::env::var_os("SONOID_CORPUS").expect("SONOID_CORPUS is not set"));
    let enrolled = Corpus::open(root.join("enroll")).unwrap();
    (root, enrolled)
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn the_multi_snr_subband_model_beats_the_other_three_in_noise() {
    let (root, enrolled) = corpus();
    let models = FourModels::enroll(&enrolled).unwrap();
    let clean = Trials::open(&root.join("test-same"), &enrolled).unwrap();
    let errors = |trials: &Trials| {
        models
            .errors(trials, &[Rule::Sum, Rule::Blocks { frames: 1 }])
            .unwrap()
    };

    let quiet = errors(&clean);
    assert!(quiet.iter().all(|&error| error <= 2.5), "{quiet:?}");
    let noisy =
        mean(&NOISES.map(|noise| errors(&clean.with_noise(&root, &[noise], 10.0).unwrap())));
    let (others, whole, blocks) = (&noisy[..3], noisy[3], noisy[4]);
    assert!(whole <= 25.0 && blocks <= 20.5, "{noisy:?}");
    assert!(others.iter().all(|&other| other > whole + 5.0), "{noisy:?}");
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn adaptation_and_frame_normalisation_lower_the_error() {
    let (root, enrolled) = corpus();
    let (gmm_recipe, ubm_recipe) = (MultiSnrRecipe::gmm(), GmmUbmRecipe::default());
    let background = Corpus::open(root.join("background")).unwrap();
    let ubm = GmmUbm::train(&ubm_recipe, &background, Progress::SILENT).unwrap();
    let speakers = voiceprints(&ubm, &enrolled).unwrap();
    let adapted = ubm.roster(&Vec::from_iter(&speakers)).unwrap();
    let baseline = roster(&MultiSnr::new(&gmm_recipe).unwrap(), &enrolled).unwrap();
    let systems = [
        (
            &baseline,
            &[Rule::Sum, gmm_recipe.frame_normalization.into()][..],
        ),
        (
            &adapted,
            &[Rule::Sum, ubm_recipe.frame_normalization.into()],
        ),
    ];

    let trials = |test| Trials::open(&root.join(test), &enrolled).unwrap();
    let same = trials("test-same");
    let errors = same.errors(ubm.front_end(), &systems).unwrap();
    assert!(errors[1] < errors[0] && errors[3] < errors[2], "{errors:?}");
    let errors = trials("test-cross")
        .errors(ubm.front_end(), &systems)
        .unwrap();
    assert!(errors[2] <= 37.5 && errors[2] < errors[0], "{errors:?}");
    let agreement = top_five::agreement(&ubm, &speakers, &same).unwrap();
    assert!(agreement >= 95.0, "{agreement}");
}
