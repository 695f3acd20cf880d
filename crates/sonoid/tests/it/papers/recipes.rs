use approx::assert_abs_diff_eq;
use serde::{Deserialize, Serialize};
use sonoid::ndarray::{Array2, Axis};
use sonoid::papers::{Cepstral, CepstralSettings, FrontEnd, MultiSnr, MultiSnrRecipe, Rule};
use sonoid::{Corpus, Result, Transform};

use super::*;

#[test]
fn each_preset_has_its_papers_shape_and_names_the_speakers() {
    for (recipe, dimensions, levels, components) in [
        (MultiSnrRecipe::multi_snr_subband(), vec![10; 4], 6, 16),
        (MultiSnrRecipe::clean_subband(), vec![10; 4], 1, 16),
        (MultiSnrRecipe::multi_snr_fullband(), vec![48], 6, 64),
        (MultiSnrRecipe::clean_fullband(), vec![48], 1, 64),
        (MultiSnrRecipe::gmm(), vec![34], 1, 128),
    ] {
        assert_eq!(
            (recipe.snrs_db.len(), recipe.training.components),
            (levels, components)
        );
        let json = serde_json::to_string(&recipe).unwrap();
        let recognizer = MultiSnr::new(&serde_json::from_str(&json).unwrap()).unwrap();
        assert_eq!(recognizer.recipe(), recipe);
        assert_eq!(recognizer.front_end().dimensions(), dimensions);
        assert_names_both(&enrolled(recognizer));
    }
    let ubm = GmmUbm::train(&GmmUbmRecipe::default(), &corpus(), Progress::SILENT).unwrap();
    assert_eq!(ubm.background()[0].means().dim(), (512, 34));
    assert_eq!(ubm.recipe(), GmmUbmRecipe::default());
    // Two voices are too few for 512 components: each would already belong to one of them.
    assert_names_both(&enrolled(small_ubm()));
}

#[test]
fn the_telephone_front_end_drops_quiet_frames_and_subtracts_the_mean() {
    let clip = &samples("test/john")[..192 + 96 * 99];
    let front_end = Cepstral::new(&CepstralSettings::telephone()).unwrap();
    let features = &front_end.features(clip).unwrap()[0];
    assert_eq!(features.dim(), (88, 34));
    assert!(
        features
            .mean_axis(Axis(0))
            .unwrap()
            .iter()
            .all(|mean| mean.abs() < 1e-4)
    );
    assert_eq!(front_end.features(&[]).unwrap()[0].dim(), (0, 34));
}

#[test]
fn a_transform_multiplies_its_band_alone() {
    let mut settings = CepstralSettings::subband();
    let clip = samples("test/john");
    let features = |settings: &_| Cepstral::new(settings).unwrap().features(&clip).unwrap();
    let plain = features(&settings);
    let twice_the_third =
        Array2::from_shape_fn((10, 1), |(row, _)| if row == 2 { 2.0 } else { 0.0 });
    settings.bands[1].transform = Some(Transform::new(twice_the_third).unwrap());
    let changed = features(&settings);
    assert_eq!(changed[0], plain[0]);
    assert_abs_diff_eq!(
        (&plain[1].column(2) * 2.0 - changed[1].column(0))
            .abs()
            .sum(),
        0.0
    );
}

#[test]
fn bad_settings_are_refused_by_name() {
    type Change<R> = (&'static str, fn(&mut R));
    let changes: [Change<MultiSnrRecipe>; 15] = [
        ("hop", |r| r.front_end.mel.hop = 1),
        ("bands", |r| r.front_end.bands.clear()),
        ("filters", |r| r.front_end.bands[3].filters.end = 57),
        ("coefficient", |r| r.front_end.bands[0].cepstra = 1..15),
        ("transform", |r| {
            r.front_end.bands[0].transform = Transform::new(Array2::eye(9)).ok()
        }),
        ("delta_reach", |r| r.front_end.delta_reach = usize::MAX),
        ("quiet_share", |r| r.front_end.quiet_share = 1.0),
        ("SNRs", |r| r.snrs_db.clear()),
        ("SNR", |r| r.snrs_db[1] = Some(f32::NAN)),
        ("components", |r| r.training.components = usize::MAX),
        ("max_iterations", |r| r.training.max_iterations = usize::MAX),
        ("max_frames", |r| r.max_frames = 0),
        ("band weight", |r| r.band_weights = Some(vec![0.0; 4])),
        ("block", |r| r.rule = Rule::Blocks { frames: 0 }),
        ("exponent", |r| r.frame_normalization.exponent = 0),
    ];
    for (name, change) in changes {
        let mut recipe = MultiSnrRecipe::default();
        change(&mut recipe);
        let message = MultiSnr::new(&recipe).unwrap_err().to_string();
        assert!(message.contains(name), "{name}: {message}");
    }
    let changes: [Change<GmmUbmRecipe>; 3] = [
        ("top", |r| r.top = 513),
        ("relevance", |r| r.adaptation.relevance = 0.0),
        ("band weights", |r| r.band_weights = Some(vec![1.0; 2])),
    ];
    for (name, change) in changes {
        let mut recipe = GmmUbmRecipe::default();
        change(&mut recipe);
        let error = GmmUbm::train(&recipe, &Corpus::default(), Progress::SILENT).unwrap_err();
        assert!(error.to_string().contains(name), "{name}: {error}");
    }
}

/// The subband cepstra times a number, under dimensions that may be a lie.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Scaled(f32, Vec<usize>);

impl FrontEnd for Scaled {
    fn sample_rate(&self) -> u32 {
        crate::common::RATE
    }

    fn dimensions(&self) -> Vec<usize> {
        self.1.clone()
    }

    fn features(&self, stretch: &[f32]) -> Result<Vec<Array2<f32>>> {
        let bands = Cepstral::new(&CepstralSettings::subband())?.features(stretch)?;
        Ok(bands.into_iter().map(|band| band * self.0).collect())
    }
}

#[test]
fn a_users_front_end_serves_both_recognizers_and_is_saved() {
    let front_end = Scaled(3.0, vec![10; 4]);
    let recipe = MultiSnrRecipe::clean_subband().with_front_end(front_end.clone());
    let bytes = enrolled(MultiSnr::custom(recipe).unwrap())
        .to_bytes()
        .unwrap();
    assert_names_both(&Gallery::<MultiSnr<Scaled>>::from_bytes_custom(&bytes).unwrap());

    let recipe = small_ubm_recipe().with_front_end(front_end);
    let ubm = GmmUbm::train_custom(recipe, &corpus(), Progress::SILENT).unwrap();
    let bytes = enrolled(ubm).to_bytes().unwrap();
    assert_names_both(&Gallery::<GmmUbm<Scaled>>::from_bytes_custom(&bytes).unwrap());
}

#[test]
fn a_front_end_that_breaks_its_contract_gives_an_error() {
    let clip = [audio(&samples("test/john"))];
    for (front_end, word) in [
        (Scaled(1.0, vec![]), "bands"),
        (Scaled(1.0, vec![0; 4]), "dimensions"),
        (Scaled(1.0, vec![10; 3]), "shape"),
        (Scaled(1.0, vec![9; 4]), "shape"),
        (Scaled(f32::NAN, vec![10; 4]), "finite"),
    ] {
        let recognizer =
            MultiSnr::custom(MultiSnrRecipe::clean_subband().with_front_end(front_end));
        let error = recognizer
            .and_then(|it| it.enroll(None, &clip))
            .unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
}
