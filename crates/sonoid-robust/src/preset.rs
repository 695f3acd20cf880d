//! The `robust` preset.
//!
//! Its bands were picked one at a time from about forty, each for what it added to the others, and
//! their weights were fitted by gradient descent on a smoothed error. `docs/accuracy.md` says on
//! which speakers.

use std::ops::Range;

use sonoid_dsp::{Compression, MelSettings};

use crate::{BandRecipe, RobustRecipe};

/// The default filters whose centres lie between 300 and 3400 Hz.
const TELEPHONE: Range<usize> = 9..57;
/// Those of them above 620 Hz, which an intercom has too.
const INTERCOM: Range<usize> = 18..57;

const LOG: Compression = Compression::Log { floor: 1e-5 };

const fn root(exponent: f32) -> Compression {
    Compression::Power {
        floor: 1e-5,
        exponent,
    }
}

impl Default for RobustRecipe {
    fn default() -> Self {
        Self {
            mel: MelSettings {
                frame_length: 640,
                fft_size: 1024,
                ..MelSettings::default()
            },
            bands: [wide_bands(), pitch_bands(), narrow_bands()].concat(),
            piece_seconds: 3.0,
            delta_reach: 2,
            quiet_share: 0.15,
            frame_step: 2,
            enrollment_snrs_db: vec![40.0, 25.0, 15.0, 10.0, 6.0, 3.0, 0.0],
            clean_weight: 2.5,
            relevance: 12.0,
            nap_kept: 0.7,
            cohort_rank: 28,
            seed: 0,
        }
    }
}

/// What the bands have in common.
fn band(filters: Range<usize>, cepstra: [usize; 2], aligned: [usize; 2]) -> BandRecipe {
    BandRecipe {
        filters,
        level_filters: 0..80,
        smoothing_reach: 1,
        noise_subtraction: 2.0,
        dereverberation: 0.3,
        spectral_floor: 0.0,
        compression: LOG,
        cepstra: [cepstra[0], cepstra[1], 0],
        aligned,
        mean_subtraction: 0.0,
        transform: None,
        channel_share: 0.6,
        training_snrs_db: vec![45.0, 30.0, 20.0, 13.0, 8.0, 4.0, 0.0],
        components: 256,
        nuisance_rank: 56,
        weight: 0.0,
        fallback_weight: 1.0,
        embedding_dimensions: 0,
    }
}

fn wide_bands() -> Vec<BandRecipe> {
    let envelope = BandRecipe {
        spectral_floor: 0.1,
        components: 512,
        weight: 1.7,
        fallback_weight: 1.7,
        embedding_dimensions: 208,
        ..band(0..80, [20, 10], [20, 8])
    };
    // Half the mean goes before the alignment, which helps when the microphone changes. It ends at
    // 5 kHz, so that old MP3s and audio once sampled at 11 kHz keep a wide band.
    let detail = BandRecipe {
        level_filters: 0..68,
        smoothing_reach: 0,
        compression: root(0.06),
        mean_subtraction: 0.5,
        channel_share: 0.3,
        weight: 0.8,
        fallback_weight: 2.2,
        embedding_dimensions: 112,
        ..band(0..68, [28, 8], [26, 6])
    };
    // From 1.4 and from 2.8 kHz up, where most noise is weak.
    let upper = BandRecipe {
        compression: root(0.1),
        weight: 0.9,
        fallback_weight: 0.9,
        embedding_dimensions: 112,
        ..band(33..80, [22, 10], [16, 8])
    };
    let top = BandRecipe {
        components: 192,
        weight: 0.8,
        fallback_weight: 0.8,
        embedding_dimensions: 80,
        ..band(50..80, [16, 6], [16, 6])
    };
    vec![envelope, detail, upper, top]
}

/// Up to 600 and 1000 Hz, where the filters resolve the harmonics of the pitch. Alone they are
/// poor, but they err on other clips than the wide bands do.
fn pitch_bands() -> Vec<BandRecipe> {
    let lowest = BandRecipe {
        level_filters: 0..TELEPHONE.end,
        smoothing_reach: 0,
        noise_subtraction: 0.0,
        dereverberation: 0.0,
        components: 384,
        weight: 1.0,
        fallback_weight: 0.9,
        embedding_dimensions: 112,
        ..band(0..18, [16, 6], [16, 6])
    };
    let low = BandRecipe {
        level_filters: 0..TELEPHONE.end,
        smoothing_reach: 0,
        compression: root(0.1),
        weight: 0.85,
        fallback_weight: 0.55,
        embedding_dimensions: 96,
        ..band(0..26, [22, 8], [20, 6])
    };
    vec![lowest, low]
}

/// The bands that are left on a telephone.
fn narrow_bands() -> Vec<BandRecipe> {
    let line = BandRecipe {
        level_filters: TELEPHONE,
        spectral_floor: 0.1,
        components: 384,
        fallback_weight: 1.2,
        embedding_dimensions: 112,
        ..band(TELEPHONE, [20, 10], [20, 8])
    };
    let first_formant = BandRecipe {
        level_filters: TELEPHONE,
        smoothing_reach: 0,
        fallback_weight: 0.9,
        embedding_dimensions: 56,
        ..band(TELEPHONE.start..33, [20, 6], [20, 6])
    };
    let intercom = BandRecipe {
        level_filters: INTERCOM,
        fallback_weight: 1.1,
        embedding_dimensions: 88,
        ..band(INTERCOM, [18, 8], [18, 8])
    };
    let upper_formants = BandRecipe {
        level_filters: INTERCOM,
        components: 128,
        fallback_weight: 0.85,
        embedding_dimensions: 48,
        ..band(33..TELEPHONE.end, [16, 6], [16, 6])
    };
    let mut bands = vec![line, first_formant, intercom, upper_formants];
    // They have little left to go by in heavy noise, and lose by learning it.
    for band in &mut bands {
        band.training_snrs_db.retain(|&snr_db| snr_db > 5.0);
    }
    bands
}
