//! Triangular filters on the mel scale.

use sonoid_simd::spectrum::Filter;

use super::MelSettings;
use crate::error::{Error, Result};

/// A bin that lies on a filter's edge gets a weight of rounding error, which is no cover.
const LEAST_WEIGHT: f64 = 1e-9;

pub(crate) fn mel(hz: f64) -> f64 {
    1127.0 * (hz / 700.0).ln_1p()
}

fn hz(mel: f64) -> f32 {
    (700.0 * (mel / 1127.0).exp_m1()) as f32
}

/// The filters, and their `filters + 2` edges in Hz.
pub(super) fn design(settings: &MelSettings) -> Result<(Vec<Filter>, Vec<f32>)> {
    let low = mel(settings.low_hz.into());
    let step = (mel(settings.high_hz.into()) - low) / (settings.filters + 1) as f64;
    let edges_hz: Vec<f32> = (0..settings.filters + 2)
        .map(|i| hz(low + step * i as f64))
        .collect();
    let spacing_hz = f64::from(settings.sample_rate) / settings.fft_size as f64;
    // Counted in filter steps, so that edge i is at i.
    let places: Vec<f64> = (0..=settings.fft_size / 2)
        .map(|bin| (mel(bin as f64 * spacing_hz) - low) / step)
        .collect();
    let triangle = |filter: usize| {
        let peak = (filter + 1) as f64;
        let first_bin = places.partition_point(|place| peak - place > 1.0 - LEAST_WEIGHT);
        let weights: Vec<f32> = places[first_bin..]
            .iter()
            .map(|place| 1.0 - (place - peak).abs())
            .take_while(|&weight| weight >= LEAST_WEIGHT)
            .map(|weight| weight as f32)
            .collect();
        if weights.is_empty() {
            return Err(Error::EmptyFilter {
                filter,
                low_hz: edges_hz[filter],
                high_hz: edges_hz[filter + 2],
                spacing_hz: spacing_hz as f32,
            });
        }
        Ok(Filter { first_bin, weights })
    };
    let filters = (0..settings.filters).map(triangle).collect::<Result<_>>()?;
    Ok((filters, edges_hz))
}
