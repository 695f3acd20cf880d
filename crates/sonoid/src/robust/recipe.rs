//! The settings of the default recogniser.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sonoid_dsp::{Compression, MelSettings};

use crate::{Result, Transform, error::check_range};

/// The settings of a [`Robust`](super::Robust) recogniser. The default is the `robust` preset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobustRecipe {
    /// The mel energies that all bands share, at 8 to 96 kHz and 20 to 500 frames a second.
    pub mel: MelSettings,
    /// From 1 to 64 views of those energies, each scored by itself.
    pub bands: Vec<BandRecipe>,
    /// Each piece of background speech is used clean, and with noise at each of these.
    pub training_snrs_db: Vec<f32>,
    /// The same for each piece of enrolment speech.
    pub enrollment_snrs_db: Vec<f32>,
    /// The MAP relevance factor, in frames of all those copies together.
    pub relevance: f32,
    /// The axes, from 1 to 256, that stand for the cohort of background speakers.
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
    /// The Gaussians of the background model, from 1 to 4,096.
    pub components: usize,
    /// The axes of the nuisance subspace, from 1 to 1,024.
    pub nuisance_rank: usize,
    /// Its share in the sum of the bands' scores when both sides have every band, up to 1,000. At
    /// 0 the band is only a fallback.
    pub weight: f32,
    /// Its share when one side lacks some other band, from 0.001 to 1,000.
    pub fallback_weight: f32,
}

/// The filters of the default mel settings that lie between 300 and 3400 Hz.
const TELEPHONE: Range<usize> = 10..56;
const ALL: Range<usize> = 0..80;

impl Default for RobustRecipe {
    fn default() -> Self {
        let log = Compression::Log { floor: 1e-5 };
        let root = Compression::Power {
            floor: 1e-5,
            exponent: 0.1,
        };
        // Filters, denoised, compression, cepstra, aligned, components, nuisance rank, weight.
        let bands = [
            (ALL, true, log, [32, 24, 12], [16, 12], 128, 144, 0.55),
            (ALL, true, log, [20, 20, 12], [20, 8], 128, 144, 0.6),
            (ALL, true, root, [24, 20, 12], [14, 10], 128, 128, 0.5),
            (40..80, false, log, [24, 16, 8], [14, 8], 128, 128, 0.7),
            (0..20, true, log, [16, 12, 0], [16, 12], 128, 96, 0.5),
            (0..12, false, log, [12, 12, 6], [12, 12], 64, 96, 0.4),
            (TELEPHONE, false, log, [20, 16, 12], [12, 10], 128, 128, 0.2),
            (TELEPHONE, false, log, [32, 16, 0], [24, 8], 128, 96, 0.2),
            (10..33, false, log, [20, 12, 8], [14, 8], 64, 96, 0.13),
            (33..56, false, log, [16, 14, 8], [10, 8], 64, 96, 0.13),
        ];
        let bands = bands.map(|row| BandRecipe {
            level_filters: if row.0.end <= TELEPHONE.end {
                TELEPHONE
            } else {
                ALL
            },
            filters: row.0,
            noise_subtraction: if row.1 { 2.0 } else { 0.0 },
            compression: row.2,
            cepstra: row.3,
            aligned: row.4,
            transform: None,
            components: row.5,
            nuisance_rank: row.6,
            weight: row.7,
            fallback_weight: row.7,
        });
        Self {
            mel: MelSettings::default(),
            bands: bands.into(),
            training_snrs_db: vec![40.0, 25.0, 15.0, 10.0, 5.0, 0.0],
            enrollment_snrs_db: vec![30.0, 20.0, 10.0, 5.0, 5.0, 0.0, 0.0],
            relevance: 64.0,
            cohort_rank: 24,
            seed: 0,
        }
    }
}

impl RobustRecipe {
    /// Checks what the plans that are made from it do not.
    pub(super) fn check(&self) -> Result<()> {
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
        for snrs_db in [&self.training_snrs_db, &self.enrollment_snrs_db] {
            check_range("the number of SNRs", snrs_db.len(), 0..=32)?;
            for &snr_db in snrs_db {
                check_range("an SNR", snr_db, -20.0..=100.0)?;
            }
        }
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
