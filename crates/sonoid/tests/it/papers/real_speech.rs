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
    let root = crate::common::real_corpus();
    let enrolled = Corpus::open(root.join("enroll")).unwrap();
    (root, enrolled)
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn the_multi_snr_subband_model_holds_its_error_clean_and_at_10_db() {
    let (root, enrolled) = corpus();
    let model = MultiSnr::new(&MultiSnrRecipe::multi_snr_subband()).unwrap();
    let roster = roster(&model, &enrolled).unwrap();
    let systems = [(&roster, &[Rule::Sum, Rule::Blocks { frames: 1 }][..])];
    let errors = |trials: &Trials| trials.errors(model.front_end(), &systems).unwrap();

    let clean = Trials::open(&root.join("test-same"), &enrolled).unwrap();
    let quiet = errors(&clean);
    assert!(quiet.iter().all(|&error| error <= 2.5), "{quiet:?}");
    let noisy =
        mean(&NOISES.map(|noise| errors(&clean.with_noise(&root, &[noise], 10.0).unwrap())));
    assert!(noisy[0] <= 25.0 && noisy[1] <= 20.5, "{noisy:?}");
}

#[test]
#[ignore = "needs SONOID_CORPUS"]
fn the_multi_snr_subband_model_beats_the_other_three_in_noise() {
    let (root, enrolled) = corpus();
    let clean = Trials::open(&root.join("test-same"), &enrolled).unwrap();
    // The fullband models are slow, so each clip gets one of the noises and not all five.
    let noisy = clean.with_noise(&root, &NOISES, 10.0).unwrap();
    let errors = FourModels::enroll(&enrolled)
        .unwrap()
        .errors(&noisy, &[Rule::Sum])
        .unwrap();
    assert!(
        errors[..3].iter().all(|&other| other > errors[3] + 5.0),
        "{errors:?}"
    );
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
