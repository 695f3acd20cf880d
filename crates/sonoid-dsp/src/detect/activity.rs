//! How far each frame rises above the background.

use std::f32::consts::LN_10;
use std::ops::Range;

use sonoid_simd::spectrum::compress;

use super::Clock;
use super::series::{quantile, slide, sum};

/// Decibels in one unit of a power's natural logarithm.
pub(super) const DB: f32 = 10.0 / LN_10;

/// Filters are summed into about this many bands, whose levels are steadier.
const BANDS: usize = 14;

/// Added to each filter, as a share of the frame's energy in the voice range and of all its
/// energy. It hides the window's leakage, which flickers even for a pure tone.
const VOICE_MASK: f32 = 1e-4;
const TOTAL_MASK: f32 = 1e-5;

/// A band's background is the level that it is below for this share of the time.
const BACKGROUND_SHARE: f32 = 0.1;

/// The filters of the voice range in each frame, masked and scaled by the loudest frame.
pub(super) fn masked(frames: &[&[f32]], totals: &[f32], voice: Range<usize>) -> Vec<f32> {
    let gain = super::series::max(totals).recip();
    let mut out = Vec::with_capacity(frames.len() * voice.len());
    for (frame, total) in frames.iter().zip(totals) {
        let energies = &frame[voice.clone()];
        let mask = VOICE_MASK * sum(energies) + TOTAL_MASK * total;
        out.extend(energies.iter().map(|energy| gain * (energy + mask)));
    }
    out
}

/// For each masked frame, the root mean square over bands of its rise above the background, in dB.
pub(super) fn rises_db(masked: &[f32], filters: usize, clock: Clock) -> Vec<f32> {
    let width = ((filters + BANDS / 2) / BANDS).max(1);
    let (bands, frames) = (filters / width, masked.len() / filters);
    let mut levels = vec![0.0; frames * bands];
    for (levels, frame) in levels
        .chunks_exact_mut(bands)
        .zip(masked.chunks_exact(filters))
    {
        for (level, band) in levels.iter_mut().zip(frame.chunks_exact(width)) {
            *level = band.iter().sum();
        }
    }
    compress(&mut levels, 1.0, 0.0, None);
    // The least level over more than a frame's length forgets a click; the sum then calms noise.
    let reach = (clock.apart + 1).div_ceil(2);
    let held = slide(&levels, bands, reach, |a, b| if a < b { a } else { b });
    let smooth = slide(&held, bands, reach, |a, b| a + b);

    let mut column = Vec::with_capacity(frames);
    let background: Vec<f32> = (0..bands)
        .map(|band| {
            column.clear();
            column.extend(smooth[band..].iter().step_by(bands * reach));
            quantile(&mut column, BACKGROUND_SHARE)
        })
        .collect();
    let rise_db = |levels: &[f32]| {
        let squares = levels
            .iter()
            .zip(&background)
            .map(|(level, floor)| (level - floor).max(0.0).powi(2));
        (squares.sum::<f32>() / bands as f32).sqrt() * DB / (2 * reach + 1) as f32
    };
    smooth.chunks_exact(bands).map(rise_db).collect()
}
