//! The settings of the default recogniser.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sonoid_core::{Result, Transform, check_range};
use sonoid_dsp::{Compression, MelSettings};

/// The settings of a [`Robust`](crate::Robust) recogniser. The default is the `robust` preset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobustRecipe {
    /// The mel energies that all bands share, at 8 to 96 kHz and 20 to 500 frames a second.
    pub mel: MelSettings,
    /// From 1 to 64 views of those energies, each scored by itself.
    pub bands: Vec<BandRecipe>,
    /// Each piece of enrolment speech is used clean, and with noise at each of these.
    pub enrollment_snrs_db: Vec<f32>,
    /// The MAP relevance factor, in frames of all those copies together.
    pub relevance: f32,
    /// The axes, from 1 to 256, that stand for the Z-norm and the T-norm cohort.
    pub cohort_rank: usize,
    /// Decides all noise and the start of training.
    pub seed: u64,
}

/// One view of the mel energies, with a background model of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BandRecipe {
    /// The mel filters that the cepstra are taken of.
    pub filters: Range<usize>,
    /// The filters by which a piece's level is set and its quietest fifth is dropped.
    pub level_filters: Range<usize>,
    /// The factor of [`subtract_noise`](sonoid_dsp::subtract_noise); 0 for none.
    pub noise_subtraction: f32,
    /// What is applied to energies whose mean is 1.
    pub compression: Compression,
    /// How many cepstra from c₀ on, deltas and second deltas there are, in falling order.
    pub cepstra: [usize; 3],
    /// How many of the cepstra and of the deltas assign a frame to components. They come first in
    /// a frame, and the rest follow in the order above.
    pub aligned: [usize; 2],
    /// Applied to those frames. As many of its first outputs as `aligned` sums to then assign them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// Each piece of background speech is used clean, and with noise at each of these.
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
}

/// The default filters whose centres lie between 300 and 3400 Hz.
const TELEPHONE: Range<usize> = 9..57;

const LOG: Compression = Compression::Log { floor: 1e-5 };
const ROOT: Compression = Compression::Power {
    floor: 1e-5,
    exponent: 0.1,
};

/// The bands that score wideband audio.
fn wide_bands() -> Vec<BandRecipe> {
    let full = BandRecipe {
        filters: 0..80,
        level_filters: 0..80,
        noise_subtraction: 2.0,
        compression: LOG,
        cepstra: [28, 18, 8],
        aligned: [16, 12],
        transform: None,
        training_snrs_db: vec![50.0, 30.0, 20.0, 12.0, 6.0, 0.0],
        components: 256,
        nuisance_rank: 96,
        weight: 0.55,
        fallback_weight: 0.55,
    };
    vec![
        full.clone(),
        BandRecipe {
            cepstra: [20, 18, 8],
            aligned: [20, 8],
            weight: 0.7,
            fallback_weight: 0.7,
            ..full.clone()
        },
        BandRecipe {
            filters: 33..80,
            compression: ROOT,
            cepstra: [22, 12, 6],
            aligned: [16, 8],
            nuisance_rank: 80,
            weight: 0.75,
            fallback_weight: 0.75,
            ..full.clone()
        },
        // Up to 5.3 kHz, so that audio once sampled at 11 kHz keeps a wide band.
        BandRecipe {
            filters: 0..68,
            level_filters: 0..68,
            compression: ROOT,
            cepstra: [24, 16, 8],
            aligned: [14, 10],
            components: 128,
            fallback_weight: 1.6,
            ..full.clone()
        },
        // Up to 600 Hz, where the filters resolve the harmonics of the pitch.
        BandRecipe {
            filters: 0..18,
            level_filters: TELEPHONE,
            noise_subtraction: 0.0,
            cepstra: [16, 10, 4],
            aligned: [16, 6],
            nuisance_rank: 64,
            weight: 0.85,
            fallback_weight: 0.8,
            ..full
        },
    ]
}

/// The bands that count only when one side lacks a wide one.
fn telephone_bands() -> Vec<BandRecipe> {
    let full = BandRecipe {
        filters: TELEPHONE,
        level_filters: TELEPHONE,
        noise_subtraction: 0.0,
        compression: LOG,
        cepstra: [24, 16, 8],
        aligned: [18, 12],
        transform: None,
        // Heavy noise leaves too little of so narrow a band, and training on it raised the error.
        training_snrs_db: vec![60.0, 40.0, 30.0, 22.0, 16.0, 10.0],
        components: 128,
        nuisance_rank: 48,
        weight: 0.0,
        fallback_weight: 0.55,
    };
    vec![
        full.clone(),
        BandRecipe {
            compression: ROOT,
            cepstra: [20, 12, 4],
            aligned: [16, 8],
            fallback_weight: 0.7,
            ..full.clone()
        },
        BandRecipe {
            filters: 9..25,
            cepstra: [16, 8, 0],
            aligned: [16, 4],
            components: 160,
            nuisance_rank: 32,
            fallback_weight: 0.65,
            ..full.clone()
        },
        BandRecipe {
            filters: 30..57,
            cepstra: [16, 10, 0],
            aligned: [12, 8],
            components: 160,
            nuisance_rank: 32,
            fallback_weight: 0.85,
            ..full
        },
    ]
}

impl Default for RobustRecipe {
    fn default() -> Self {
        Self {
            mel: MelSettings {
                frame_length: 640,
                fft_size: 1024,
                ..MelSettings::default()
            },
            bands: [wide_bands(), telephone_bands()].concat(),
            enrollment_snrs_db: vec![35.0, 20.0, 12.0, 8.0, 5.0, 2.0, 0.0],
            relevance: 80.0,
            cohort_rank: 28,
            seed: 0,
        }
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
        check_snrs(&self.enrollment_snrs_db)?;
        check_range("relevance", self.relevance, 0.01..=1e6)?;
        let weights = self.bands.iter().map(|band| band.weight).sum();
        check_range("the sum of the bands' weights", weights, 1e-3..=1e6)?;
        check_range("cohort_rank", self.cohort_rank, 1..=256)?;
        self.bands
            .iter()
            .try_for_each(|band| band.check(self.mel.filters))
    }
}

impl BandRecipe {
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
        check_range("noise_subtraction", self.noise_subtraction, 0.0..=100.0)?;
        self.compression.check()?;
        let [cepstra, deltas, second_deltas] = self.cepstra;
        check_range("a band's cepstra", cepstra, 1..=self.filters.len().min(128))?;
        check_range("a band's deltas", deltas, 0..=cepstra)?;
        check_range("a band's second deltas", second_deltas, 0..=deltas)?;
        check_range("a band's aligned cepstra", self.aligned[0], 1..=cepstra)?;
        check_range("a band's aligned deltas", self.aligned[1], 0..=deltas)?;
        check_range("a band's components", self.components, 1..=4096)?;
        check_range("nuisance_rank", self.nuisance_rank, 1..=1024)?;
        check_range("a band's weight", self.weight, 0.0..=1e3)?;
        check_range("fallback_weight", self.fallback_weight, 1e-3..=1e3)
    }
}

fn check_snrs(snrs_db: &[f32]) -> Result<()> {
    check_range("the number of SNRs", snrs_db.len(), 0..=32)?;
    snrs_db
        .iter()
        .try_for_each(|&snr_db| check_range("an SNR", snr_db, -20.0..=100.0))
}
