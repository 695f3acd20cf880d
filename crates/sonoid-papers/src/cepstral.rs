//! The front end of both papers.

use std::ops::Range;

use ndarray::{Array2, Axis, aview1};
use serde::{Deserialize, Serialize};
use sonoid_core::{Error, Result, Transform, check_range};
use sonoid_dsp::{
    Cepstra, CepstraSettings, Columns, Compression, MelPlan, MelSettings, Window, loud_frames,
    subtract_mean,
};

use crate::front_end::{FrontEnd, MAX_BANDS};

/// Added to energies before their logarithm, when the piece's mean power is 1.
const FLOOR: f32 = 1e-8;

/// The settings of a [`Cepstral`] front end, in the order in which they apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CepstralSettings {
    /// Frames and filters, with at most 1,000 frames a second.
    pub mel: MelSettings,
    /// The curve on the filters' energies, after the piece is scaled to a mean power of 1.
    pub compression: Compression,
    /// From 1 to 64 bands, which may overlap.
    pub bands: Vec<CepstralBand>,
    /// Whether the logarithm of a band's energy goes before its cepstra.
    pub energy: bool,
    /// The frames on each side over which deltas are taken, up to 100; 0 for no deltas.
    pub delta_reach: usize,
    /// The share of a piece's frames that are dropped as the quietest, from 0 to 0.9.
    pub quiet_share: f32,
    /// Whether each feature's mean over the piece is subtracted.
    pub subtract_mean: bool,
}

/// One band of a [`Cepstral`] front end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CepstralBand {
    /// Its mel filters, counted from 0.
    pub filters: Range<usize>,
    /// Its cepstral coefficients. `1..11` gives ten, without c₀.
    pub cepstra: Range<usize>,
    /// A matrix that its finished features are multiplied by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
}

impl CepstralBand {
    /// A band with no transform.
    pub fn new(filters: Range<usize>, cepstra: Range<usize>) -> Self {
        Self {
            filters,
            cepstra,
            transform: None,
        }
    }
}

impl CepstralSettings {
    /// The multi-SNR paper's subbands: at 16 kHz, 32 ms frames every 8 ms, and 56 filters as four
    /// bands of 14 with 10 cepstra each.
    pub fn subband() -> Self {
        let band = |index: usize| CepstralBand::new(14 * index..14 * (index + 1), 1..11);
        Self {
            mel: MelSettings {
                sample_rate: 16_000,
                frame_length: 512,
                hop: 128,
                fft_size: 512,
                filters: 56,
                low_hz: 0.0,
                high_hz: 8_000.0,
                pre_emphasis: 0.97,
                window: Window::Hamming,
                remove_dc: false,
            },
            compression: Compression::Log { floor: FLOOR },
            bands: (0..4).map(band).collect(),
            energy: false,
            delta_reach: 0,
            quiet_share: 0.0,
            subtract_mean: false,
        }
    }

    /// The same frames and filters as one band with 48 cepstra.
    pub fn fullband() -> Self {
        Self {
            bands: vec![CepstralBand::new(0..56, 1..49)],
            ..Self::subband()
        }
    }

    /// The GMM-UBM paper's: at 8 kHz, 24 ms frames every 12 ms, 300 to 3400 Hz, energy and 16
    /// cepstra with their deltas, the quietest 12% of frames dropped, and the mean subtracted.
    pub fn telephone() -> Self {
        let wide = Self::subband();
        Self {
            mel: MelSettings {
                sample_rate: 8_000,
                frame_length: 192,
                hop: 96,
                fft_size: 256,
                filters: 24,
                low_hz: 300.0,
                high_hz: 3_400.0,
                ..wide.mel
            },
            compression: wide.compression,
            bands: vec![CepstralBand::new(0..24, 1..17)],
            energy: true,
            delta_reach: 2,
            quiet_share: 0.12,
            subtract_mean: true,
        }
    }
}

/// Mel cepstra of one band or several: the built-in [`FrontEnd`]. It serialises as its settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "CepstralSettings", into = "CepstralSettings")]
pub struct Cepstral {
    settings: CepstralSettings,
    mel: MelPlan,
    plans: Vec<Cepstra>,
    dimensions: Vec<usize>,
}

impl Cepstral {
    /// Checks the settings and builds the tables.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range, a band has more than 512 features, or a transform does
    /// not have a row for each of them.
    pub fn new(settings: &CepstralSettings) -> Result<Self> {
        let mel = MelPlan::new(settings.mel)?;
        let least_hop = settings.mel.sample_rate.div_ceil(1000) as usize;
        check_range(
            "hop",
            settings.mel.hop,
            least_hop..=settings.mel.frame_length.max(least_hop),
        )?;
        check_range("the number of bands", settings.bands.len(), 1..=MAX_BANDS)?;
        check_range("delta_reach", settings.delta_reach, 0..=100)?;
        check_range("quiet_share", settings.quiet_share, 0.0..=0.9)?;
        let (mut plans, mut dimensions) = (Vec::new(), Vec::new());
        for band in &settings.bands {
            check_range(
                "the end of a band's filters",
                band.filters.end,
                1..=mel.filters(),
            )?;
            let statics = band.cepstra.len().saturating_add(settings.energy.into());
            let deltas = if settings.delta_reach > 0 { statics } else { 0 };
            let plan = Cepstra::new(CepstraSettings {
                filters: band.filters.clone(),
                compression: settings.compression,
                coefficients: band.cepstra.clone(),
                energy_floor: settings.energy.then_some(FLOOR),
                delta_reach: settings.delta_reach,
                layout: vec![Columns::Static(0..statics), Columns::Delta(0..deltas)],
            })?;
            let size = plan.dimensions();
            check_range("a band's dimensions", size, 1..=Transform::MAX_DIMENSIONS)?;
            dimensions.push(
                band.transform
                    .as_ref()
                    .map_or(Ok(size), |t| t.outputs(size))?,
            );
            plans.push(plan);
        }
        Ok(Self {
            settings: settings.clone(),
            mel,
            plans,
            dimensions,
        })
    }

    /// The settings that it was made from.
    pub fn settings(&self) -> &CepstralSettings {
        &self.settings
    }
}

impl FrontEnd for Cepstral {
    fn sample_rate(&self) -> u32 {
        self.settings.mel.sample_rate
    }

    fn dimensions(&self) -> Vec<usize> {
        self.dimensions.clone()
    }

    fn features(&self, piece: &[f32]) -> Result<Vec<Array2<f32>>> {
        let settings = &self.settings;
        let mut energies = self.mel.energies(piece)?;
        let power = aview1(piece).dot(&aview1(piece)) / piece.len().max(1) as f32;
        energies *= power.max(1e-30).recip();
        let is_loud = loud_frames(energies.sum_axis(Axis(1)).view(), settings.quiet_share)?;
        let band = |(plan, band): (&Cepstra, &CepstralBand)| {
            let mut features = plan.features(energies.view(), 1.0, &is_loud)?;
            if settings.subtract_mean {
                subtract_mean(features.view_mut());
            }
            match &band.transform {
                Some(transform) => transform.apply(features.view()),
                None => Ok(features),
            }
        };
        self.plans.iter().zip(&settings.bands).map(band).collect()
    }
}

impl TryFrom<CepstralSettings> for Cepstral {
    type Error = Error;

    fn try_from(settings: CepstralSettings) -> Result<Self> {
        Self::new(&settings)
    }
}

impl From<Cepstral> for CepstralSettings {
    fn from(front_end: Cepstral) -> Self {
        front_end.settings
    }
}
