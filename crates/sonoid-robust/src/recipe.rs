//! The settings of the default recogniser.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sonoid_core::{Result, Transform, check_range};
use sonoid_dsp::{Compression, Enhancement, MelSettings};

/// The settings of a [`Robust`](crate::Robust) recogniser. The default is the `robust` preset.
///
/// In JSON, a field whose description ends with a value in brackets may be left out, and then has
/// that value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobustRecipe {
    /// The mel energies that all bands share, at 8 to 96 kHz and 20 to 500 frames a second.
    pub mel: MelSettings,
    /// From 1 to 64 views of those energies, each scored by itself.
    pub bands: Vec<BandRecipe>,
    /// The length of the pieces in which noise and channel are taken to be steady (3).
    #[serde(default = "omitted::piece_seconds")]
    pub piece_seconds: f32,
    /// The frames on each side over which deltas are taken (2).
    #[serde(default = "omitted::delta_reach")]
    pub delta_reach: usize,
    /// The share of a piece's frames that are dropped as the quietest, up to 0.9 (0.2).
    #[serde(default = "omitted::quiet_share")]
    pub quiet_share: f32,
    /// One in so many of the other frames is used, up to 10. Frames overlap, so 2 loses nothing (1).
    #[serde(default = "omitted::frame_step")]
    pub frame_step: usize,
    /// Each piece of enrolment speech is used clean, and with noise at each of these.
    pub enrollment_snrs_db: Vec<f32>,
    /// How many copies the clean piece counts as, from 0.1 to 100 (1).
    // Left out at 1, or the fingerprints of stored models would move.
    #[serde(
        default = "omitted::clean_weight",
        skip_serializing_if = "omitted::is_clean_weight"
    )]
    pub clean_weight: f32,
    /// The MAP relevance factor, in used frames of all those copies together.
    pub relevance: f32,
    /// The share of a voiceprint that [NAP](sonoid_adapt::Nap) leaves along its weakest axis (0.3).
    #[serde(default = "omitted::nap_kept")]
    pub nap_kept: f32,
    /// The axes, from 1 to 256, that stand for the Z-norm and the T-norm cohort.
    pub cohort_rank: usize,
    /// Decides all noise and the start of training.
    pub seed: u64,
}

/// One view of the mel energies, with a background model of its own. Its front end's steps apply
/// in the order of the fields.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BandRecipe {
    /// The mel filters that the cepstra are taken of.
    pub filters: Range<usize>,
    /// The filters by which a piece's level is set and its quietest frames are found.
    pub level_filters: Range<usize>,
    /// See [`Enhancement::smoothing_reach`] (0).
    #[serde(default)]
    pub smoothing_reach: usize,
    /// See [`Enhancement::noise_subtraction`].
    pub noise_subtraction: f32,
    /// See [`Enhancement::dereverberation`] (0).
    #[serde(default)]
    pub dereverberation: f32,
    /// See [`Enhancement::spectral_floor`] (0).
    #[serde(default)]
    pub spectral_floor: f32,
    /// What is applied to energies whose mean is 1.
    pub compression: Compression,
    /// How many cepstra from c₀ on, deltas and second deltas there are, in falling order.
    pub cepstra: [usize; 3],
    /// How many of the cepstra and of the deltas assign a frame to components. They come first in
    /// a frame, and the rest follow in the order above.
    pub aligned: [usize; 2],
    /// The share of a piece's mean frame that is subtracted, from 0 to 1 (0).
    #[serde(default)]
    pub mean_subtraction: f32,
    /// Applied to those frames. As many of its first outputs as `aligned` sums to then assign them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// The share of the statistics' [bias](sonoid_adapt::Ubm::statistics) that is put down to the
    /// channel and removed (0.6).
    #[serde(default = "omitted::channel_share")]
    pub channel_share: f32,
    /// Each piece of background speech is used clean, and in a random setting at each of these.
    pub training_snrs_db: Vec<f32>,
    /// The Gaussians of the UBM, from 1 to 4,096.
    pub components: usize,
    /// The axes of the NAP subspace, from 1 to 1,024.
    pub nuisance_rank: usize,
    /// Its share in the sum of the bands' scores when both sides have every band, up to 1,000. At
    /// 0 the band is only a fallback.
    pub weight: f32,
    /// Its share when one side lacks some other band, from 0.001 to 1,000.
    pub fallback_weight: f32,
    /// Its values in an embedding, which has at most 1,024 in all (0).
    #[serde(default)]
    pub embedding_dimensions: usize,
}

/// The values with which gallery files of format version 1 were made.
mod omitted {
    pub(super) fn piece_seconds() -> f32 {
        3.0
    }
    pub(super) fn delta_reach() -> usize {
        2
    }
    pub(super) fn quiet_share() -> f32 {
        0.2
    }
    pub(super) fn frame_step() -> usize {
        1
    }
    pub(super) fn clean_weight() -> f32 {
        1.0
    }
    pub(super) fn is_clean_weight(weight: &f32) -> bool {
        *weight == clean_weight()
    }
    pub(super) fn nap_kept() -> f32 {
        0.3
    }
    pub(super) fn channel_share() -> f32 {
        0.6
    }
}

impl RobustRecipe {
    /// Checks what the plans that are made from it do not.
    pub(crate) fn check(&self) -> Result<()> {
        let MelSettings {
            sample_rate, hop, ..
        } = self.mel;
        check_range("sample_rate", sample_rate, 8_000..=96_000)?;
        check_range(
            "the frames in a second",
            sample_rate as usize / hop.max(1),
            20..=500,
        )?;
        check_range("the number of bands", self.bands.len(), 1..=64)?;
        check_range("quiet_share", self.quiet_share, 0.0..=0.9)?;
        check_range("frame_step", self.frame_step, 1..=10)?;
        check_snrs(&self.enrollment_snrs_db)?;
        check_range("clean_weight", self.clean_weight, 0.1..=100.0)?;
        check_range("relevance", self.relevance, 0.01..=1e6)?;
        check_range("nap_kept", self.nap_kept, 0.0..=1.0)?;
        check_range("cohort_rank", self.cohort_rank, 1..=256)?;
        for band in &self.bands {
            band.check(self.mel.filters)?;
        }
        let weights = self.bands.iter().map(|band| band.weight).sum();
        check_range("the sum of the bands' weights", weights, 1e-3..=1e6)?;
        let dimensions = self.embedding_dimensions();
        check_range("an embedding's dimensions", dimensions, 0..=1024)
    }

    pub(crate) fn embedding_dimensions(&self) -> usize {
        self.bands.iter().map(|it| it.embedding_dimensions).sum()
    }
}

impl BandRecipe {
    pub(crate) fn enhancement(&self) -> Enhancement {
        Enhancement {
            smoothing_reach: self.smoothing_reach,
            noise_subtraction: self.noise_subtraction,
            dereverberation: self.dereverberation,
            spectral_floor: self.spectral_floor,
        }
    }

    fn check(&self, filters: usize) -> Result<()> {
        for range in [&self.filters, &self.level_filters] {
            check_range("the end of a band's filters", range.end, 1..=filters)?;
            check_range(
                "the start of a band's filters",
                range.start,
                0..=range.end - 1,
            )?;
        }
        check_snrs(&self.training_snrs_db)?;
        self.enhancement().check()?;
        self.compression.check()?;
        let [cepstra, deltas, second_deltas] = self.cepstra;
        check_range("a band's cepstra", cepstra, 1..=self.filters.len().min(128))?;
        check_range("a band's deltas", deltas, 0..=cepstra)?;
        check_range("a band's second deltas", second_deltas, 0..=deltas)?;
        check_range("a band's aligned cepstra", self.aligned[0], 1..=cepstra)?;
        check_range("a band's aligned deltas", self.aligned[1], 0..=deltas)?;
        check_range("mean_subtraction", self.mean_subtraction, 0.0..=1.0)?;
        check_range("channel_share", self.channel_share, 0.0..=1.0)?;
        check_range("a band's components", self.components, 1..=4096)?;
        check_range("nuisance_rank", self.nuisance_rank, 1..=1024)?;
        check_range("a band's weight", self.weight, 0.0..=1e3)?;
        check_range("fallback_weight", self.fallback_weight, 1e-3..=1e3)?;
        check_range("embedding_dimensions", self.embedding_dimensions, 0..=1024)
    }
}

fn check_snrs(snrs_db: &[f32]) -> Result<()> {
    check_range("the number of SNRs", snrs_db.len(), 0..=32)?;
    snrs_db
        .iter()
        .try_for_each(|&snr_db| check_range("an SNR", snr_db, -20.0..=100.0))
}
