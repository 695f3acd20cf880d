//! The crate's error, and the checks that give it.

use std::ops::RangeInclusive;

use sonoid_simd::spectrum::all_within;

/// The sample rates that this crate takes, in Hz.
pub const SAMPLE_RATES: RangeInclusive<u32> = 1_000..=384_000;

/// The largest magnitude of a sample. It admits unscaled 32-bit audio, and no energy overflows.
pub const MAX_SAMPLE: f32 = 1e10;

/// Why settings or input were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is outside its range.
    #[error("{name} is {}, but must be from {} to {}", short(*value), short(*min), short(*max))]
    OutOfRange {
        /// What was checked.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The least that is allowed.
        min: f64,
        /// The most that is allowed.
        max: f64,
    },
    /// The FFT size is odd.
    #[error("fft_size is {size}, but must be even")]
    OddFftSize {
        /// The size asked for.
        size: usize,
    },
    /// A mel filter falls between two FFT bins.
    #[error(
        "mel filter {filter} ({low_hz:.1} to {high_hz:.1} Hz) covers no FFT bin, as these are \
         {spacing_hz:.1} Hz apart: use fewer filters or a larger FFT"
    )]
    EmptyFilter {
        /// The filter, counted from 0.
        filter: usize,
        /// Its lower edge.
        low_hz: f32,
        /// Its upper edge.
        high_hz: f32,
        /// The distance between bins.
        spacing_hz: f32,
    },
    /// A sample is NaN, infinite or beyond [`MAX_SAMPLE`].
    #[error("sample {index} is {value:?}, but must be a number within ±{MAX_SAMPLE:e}")]
    BadSample {
        /// Its place in the slice that was passed.
        index: usize,
        /// Its value.
        value: f32,
    },
    /// Two sizes that must agree do not.
    #[error("found {found} {what}, but expected {expected}")]
    SizeMismatch {
        /// What was counted.
        what: &'static str,
        /// The size that was passed.
        found: usize,
        /// The size that is needed.
        expected: usize,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Whole numbers without a point, and the rest with no more digits than an f32 has.
fn short(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e12 {
        value.to_string()
    } else {
        format!("{:?}", value as f32)
    }
}

pub(crate) fn check<T: Into<f64> + Copy>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let (value, min, max) = (value.into(), (*range.start()).into(), (*range.end()).into());
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange {
            name,
            value,
            min,
            max,
        })
    }
}

pub(crate) fn check_count(
    name: &'static str,
    value: usize,
    range: RangeInclusive<usize>,
) -> Result<()> {
    check(
        name,
        value as f64,
        *range.start() as f64..=*range.end() as f64,
    )
}

pub(crate) fn check_rate(sample_rate: u32) -> Result<()> {
    check("the sample rate", sample_rate, SAMPLE_RATES)
}

pub(crate) fn check_size(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::SizeMismatch {
            what,
            found,
            expected,
        })
    }
}

fn first_outside(values: &[f32], min: f32, max: f32) -> Option<(usize, f32)> {
    if all_within(values, min, max) {
        return None;
    }
    values
        .iter()
        .copied()
        .enumerate()
        .find(|(_, value)| !(min..=max).contains(value))
}

pub(crate) fn check_samples(samples: &[f32]) -> Result<()> {
    first_outside(samples, -MAX_SAMPLE, MAX_SAMPLE).map_or(Ok(()), |(index, value)| {
        Err(Error::BadSample { index, value })
    })
}

pub(crate) fn check_energies(energies: &[f32], max: f32) -> Result<()> {
    first_outside(energies, 0.0, max)
        .map_or(Ok(()), |(_, value)| check("an energy", value, 0.0..=max))
}
