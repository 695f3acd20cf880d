//! A telephone line.

use crate::error::Result;
use crate::resample;

/// The rate that the filters are designed for: twice the line's.
const RATE: u32 = 16_000;

/// a₁ and a₂ of each section of SciPy's `butter(6, (300, 3400), "bandpass", fs=16000)`. Every
/// section here has the numerator 1 − z⁻², which makes the same product.
const POLES: [[f64; 2]; 6] = [
    [-0.401_147_93, 0.063_985_184],
    [-0.365_852_12, 0.237_987_71],
    [-0.395_250_98, 0.642_485_7],
    [-1.752_029_7, 0.768_850_74],
    [-1.835_626_8, 0.850_277_36],
    [-1.934_545_3, 0.948_256_5],
];
const BAND_GAIN: f64 = 0.008_868_095;

/// SciPy's `firwin(41, 0.5, window=("kaiser", 5))`: the centre, and the taps at odd distances from
/// it. The others are zero.
const CENTRE_TAP: f32 = 0.500_258_74;
const ODD_TAPS: [f32; 10] = [
    0.316_700_34,
    -0.100_930_2,
    0.055_288_285,
    -0.034_340_18,
    0.022_023_12,
    -0.013_989_973,
    0.008_556_559,
    -0.004_894_834_5,
    0.002_508_966_7,
    -0.001_051_458_8,
];

const MU: f32 = 255.0;
const TOP_CODE: usize = 127;

/// The clip after a telephone line, at its own rate, length and level: a sixth-order Butterworth
/// band-pass from 300 to 3400 Hz, sampling at 8 kHz, and 8-bit μ-law with the peak at half of full
/// scale.
///
/// # Errors
///
/// If the rate or a sample is out of range.
pub fn telephone(samples: &[f32], sample_rate: u32) -> Result<Vec<f32>> {
    let mut wide = resample(samples, sample_rate, RATE)?;
    band_pass(&mut wide);
    let mut line = halve_rate(&wide);
    quantize(&mut line);
    let mut out = resample(&double_rate(&line), RATE, sample_rate)?;
    out.truncate(samples.len());
    Ok(out)
}

fn band_pass(samples: &mut [f32]) {
    /// Keeps the state out of slow subnormal numbers in silence, and is zero as an f32.
    const BIAS: f64 = 1e-100;
    let mut states = [[0.0; 2]; POLES.len()];
    for sample in samples {
        let mut value = BAND_GAIN * f64::from(*sample);
        for (state, [a1, a2]) in states.iter_mut().zip(POLES) {
            let next = (value + BIAS - a2 * state[1]) - a1 * state[0];
            value = next - state[1];
            *state = [next, state[0]];
        }
        *sample = value as f32;
    }
}

/// The odd taps' response half-way between each sample and the next (`shift` 1) or the one before
/// (`shift` 0).
fn between(samples: &[f32], length: usize, shift: usize) -> Vec<f32> {
    const REACH: usize = ODD_TAPS.len();
    let padded = [&[0.0; REACH][..], samples, &[0.0; REACH + 1]].concat();
    let mut out = vec![0.0; length];
    for (distance, tap) in ODD_TAPS.iter().enumerate() {
        let before = &padded[REACH + shift - 1 - distance..];
        let after = &padded[REACH + shift + distance..];
        for ((out, before), after) in out.iter_mut().zip(before).zip(after) {
            *out += tap * (before + after);
        }
    }
    out
}

fn halve_rate(samples: &[f32]) -> Vec<f32> {
    let odd: Vec<f32> = samples.chunks_exact(2).map(|pair| pair[1]).collect();
    let mut out = between(&odd, samples.len().div_ceil(2), 0);
    for (out, even) in out.iter_mut().zip(samples.iter().step_by(2)) {
        *out += CENTRE_TAP * even;
    }
    out
}

fn double_rate(samples: &[f32]) -> Vec<f32> {
    let pairs = samples.iter().zip(between(samples, samples.len(), 1));
    pairs
        .flat_map(|(even, odd)| [2.0 * CENTRE_TAP * even, 2.0 * odd])
        .collect()
}

fn quantize(samples: &mut [f32]) {
    let full_scale = 2.0
        * samples
            .iter()
            .fold(0.0f32, |peak, sample| peak.max(sample.abs()));
    if !full_scale.is_normal() {
        return;
    }
    let step = MU.ln_1p() / TOP_CODE as f32;
    let levels: [f32; TOP_CODE + 1] =
        std::array::from_fn(|code| (step * code as f32).exp_m1() / MU * full_scale);
    let mut logs: Vec<f32> = samples
        .iter()
        .map(|sample| sample.abs() / full_scale)
        .collect();
    let curve = sonoid_simd::spectrum::Curve {
        gain: MU,
        floor: 1.0,
        exponent: None,
    };
    curve.apply(&mut logs);
    for (sample, log) in samples.iter_mut().zip(logs) {
        *sample = levels[(log / step + 0.5) as usize].copysign(*sample);
    }
}
