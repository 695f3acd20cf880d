//! The settings of the two recognisers, and the papers' values for them.

use serde::{Deserialize, Serialize};
use sonoid_adapt::Map;
use sonoid_core::{Result, check_range};
use sonoid_gmm::{Floors, Training};
use sonoid_scoring::FrameNormalization;

use crate::{CepstralSettings, Rule, ScoreRule};

/// The settings of a [`MultiSnr`](crate::MultiSnr) recogniser. Start from a preset and change what
/// you like; the default is [`multi_snr_subband`](Self::multi_snr_subband).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MultiSnrRecipe<F = CepstralSettings> {
    /// How samples become features.
    pub front_end: F,
    /// The ratios of speech to white noise at which models are trained: 1 to 16 of them, each from
    /// −30 to 100 dB, or `None` for no added noise.
    pub snrs_db: Vec<Option<f32>>,
    /// How each model is trained, with at most 4,096 components and 1,000 iterations of each kind.
    /// Its seed also decides the noise.
    pub training: Training,
    /// The most frames of one enrolment that a model is trained on, up to 10⁸. Of longer audio, an
    /// even sample is taken.
    pub max_frames: usize,
    /// A weight from 0 to 1,000 for each band, or `None` for equal weights that sum to 1.
    pub band_weights: Option<Vec<f64>>,
    /// The rule that applies unless another is asked for.
    pub rule: Rule,
    /// The settings that suit this recipe when frame normalisation is asked for.
    pub frame_normalization: FrameNormalization,
}

impl MultiSnrRecipe {
    /// The multi-SNR paper's model: four subbands with 16 components each, trained clean and at 40,
    /// 30, 20, 10 and 0 dB.
    pub fn multi_snr_subband() -> Self {
        Self {
            front_end: CepstralSettings::subband(),
            snrs_db: vec![
                None,
                Some(40.0),
                Some(30.0),
                Some(20.0),
                Some(10.0),
                Some(0.0),
            ],
            training: training(16),
            max_frames: 40_000,
            band_weights: None,
            rule: Rule::Sum,
            frame_normalization: FrameNormalization::default(),
        }
    }

    /// The subband model with no added noise.
    pub fn clean_subband() -> Self {
        Self {
            snrs_db: vec![None],
            ..Self::multi_snr_subband()
        }
    }

    /// One band with 64 components, at the six noise levels.
    pub fn multi_snr_fullband() -> Self {
        Self {
            front_end: CepstralSettings::fullband(),
            training: training(64),
            ..Self::multi_snr_subband()
        }
    }

    /// The fullband model with no added noise.
    pub fn clean_fullband() -> Self {
        Self {
            snrs_db: vec![None],
            ..Self::multi_snr_fullband()
        }
    }

    /// The GMM-UBM paper's baseline: its telephone front end, and one model of 128 components.
    pub fn gmm() -> Self {
        Self {
            front_end: CepstralSettings::telephone(),
            // Half a minute gives a component under 20 frames, too few to trust a small variance.
            training: Training {
                floors: Floors {
                    relative_variance: 0.1,
                    ..Floors::default()
                },
                ..training(128)
            },
            frame_normalization: FrameNormalization {
                exponent: 8,
                ..FrameNormalization::default()
            },
            ..Self::clean_subband()
        }
    }
}

impl Default for MultiSnrRecipe {
    fn default() -> Self {
        Self::multi_snr_subband()
    }
}

impl<F> MultiSnrRecipe<F> {
    /// The same recipe around another front end, for [`MultiSnr::custom`](crate::MultiSnr::custom).
    pub fn with_front_end<G>(&self, front_end: G) -> MultiSnrRecipe<G> {
        MultiSnrRecipe {
            front_end,
            snrs_db: self.snrs_db.clone(),
            training: self.training,
            max_frames: self.max_frames,
            band_weights: self.band_weights.clone(),
            rule: self.rule,
            frame_normalization: self.frame_normalization,
        }
    }

    /// Checks all but the front end, and returns the weights of its `bands`.
    pub(crate) fn check(&self, bands: usize) -> Result<Vec<f64>> {
        check_range("the number of SNRs", self.snrs_db.len(), 1..=16)?;
        for &snr_db in self.snrs_db.iter().flatten() {
            check_range("an SNR", snr_db, -30.0..=100.0)?;
        }
        check_training(&self.training, self.max_frames)?;
        check_rule(self.rule)?;
        check_rule(self.frame_normalization.into())?;
        band_weights(self.band_weights.as_deref(), bands)
    }
}

/// The settings of a [`GmmUbm`](crate::GmmUbm) recogniser. The default is the paper's system.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GmmUbmRecipe<F = CepstralSettings> {
    /// How samples become features. Each band gets a background model of its own.
    pub front_end: F,
    /// How the background model is trained, with at most 4,096 components and 1,000 iterations of
    /// each kind.
    pub training: Training,
    /// The most frames that training, or one enrolment, holds in memory, up to 10⁸. Of longer
    /// audio, an even sample is taken. The default holds four hours.
    pub max_frames: usize,
    /// How speakers are adapted from the background model.
    pub adaptation: Map,
    /// How many of the background model's best components are scored in each frame.
    pub top: usize,
    /// A weight from 0 to 1,000 for each band, or `None` for equal weights that sum to 1.
    pub band_weights: Option<Vec<f64>>,
    /// The settings that suit this recipe when frame normalisation is asked for.
    pub frame_normalization: FrameNormalization,
}

impl Default for GmmUbmRecipe {
    fn default() -> Self {
        Self {
            front_end: CepstralSettings::telephone(),
            training: Training {
                max_iterations: 15,
                ..training(512)
            },
            max_frames: 1_100_000,
            adaptation: Map {
                relevance: 50.0,
                weights: true,
                means: true,
                variances: true,
            },
            top: 5,
            band_weights: None,
            frame_normalization: FrameNormalization::default(),
        }
    }
}

impl<F> GmmUbmRecipe<F> {
    /// The same recipe around another front end, for
    /// [`GmmUbm::train_custom`](crate::GmmUbm::train_custom).
    pub fn with_front_end<G>(&self, front_end: G) -> GmmUbmRecipe<G> {
        GmmUbmRecipe {
            front_end,
            training: self.training,
            max_frames: self.max_frames,
            adaptation: self.adaptation,
            top: self.top,
            band_weights: self.band_weights.clone(),
            frame_normalization: self.frame_normalization,
        }
    }

    /// Checks all but the front end, and returns the weights of its `bands`.
    pub(crate) fn check(&self, bands: usize) -> Result<Vec<f64>> {
        check_training(&self.training, self.max_frames)?;
        self.adaptation.check()?;
        check_range("top", self.top, 1..=self.training.components)?;
        check_rule(self.frame_normalization.into())?;
        band_weights(self.band_weights.as_deref(), bands)
    }
}

fn training(components: usize) -> Training {
    Training {
        components,
        max_iterations: 10,
        ..Training::default()
    }
}

fn check_training(training: &Training, max_frames: usize) -> Result<()> {
    check_range("components", training.components, 1..=4096)?;
    check_range("kmeans_iterations", training.kmeans_iterations, 0..=1000)?;
    check_range("max_iterations", training.max_iterations, 1..=1000)?;
    check_range("max_frames", max_frames, training.components..=100_000_000)?;
    Ok(training.check()?)
}

fn check_rule(rule: Rule) -> Result<()> {
    rule.tally(&[1.0], 1, 1).map(drop)
}

fn band_weights(given: Option<&[f64]>, bands: usize) -> Result<Vec<f64>> {
    let Some(weights) = given else {
        return Ok(vec![1.0 / bands as f64; bands]);
    };
    check_range("the number of band weights", weights.len(), bands..=bands)?;
    for &weight in weights {
        check_range("a band weight", weight, 0.0..=1000.0)?;
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    check_range("the largest band weight", largest, 0.001..=1000.0)?;
    Ok(weights.to_vec())
}
