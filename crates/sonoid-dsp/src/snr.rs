//! Estimating the signal-to-noise ratio of speech.

use ndarray::{ArrayView2, Axis, aview1};

use crate::error::Result;
use crate::{Compression, MelPlan};

/// Rumble below this is inaudible and masks no speech, so it is left out.
const LOWEST_HZ: f32 = 110.0;

/// Even fluent speech leaves one frame in so many to the background.
const PAUSE_EVERY: usize = 10;
/// The frames that are considered for each of those.
const SHORTLIST: usize = 4;

/// The mean power of a stretch of speech above its background, over the background's, from −20 to
/// 60 dB. `energies` are those of `plan`, frames by filters, without digital silence.
///
/// The background is what the quietest tenth of the frames hold. So noise that comes and goes, such
/// as babble, partly counts as signal and reads 5 to 10 dB high.
///
/// # Errors
///
/// If the columns are not the plan's filters, or an energy is not from 0 to 1e32.
pub fn estimate_snr_db(plan: &MelPlan, energies: ArrayView2<'_, f32>) -> Result<f32> {
    let values = plan.checked_energies(energies)?;
    let weights = plan.de_emphasis();
    let first = plan.filters_within(0.0..LOWEST_HZ).end;
    let power = |frame: &[f32]| aview1(&frame[first..]).dot(&aview1(&weights[first..]));

    let mut logs = energies.to_owned();
    Compression::Log { floor: 1e-30 }.apply(logs.view_mut(), 1.0)?;
    let powers = values.chunks_exact(plan.filters()).map(power);
    let mut frames: Vec<(f32, f32)> = logs.sum_axis(Axis(1)).into_iter().zip(powers).collect();
    // Power alone would pick the frames in which the noise happens to dip, and the geometric mean
    // alone would pick a loud tone. So the first makes a shortlist, which the second ranks.
    let pauses = frames.len().div_ceil(PAUSE_EVERY);
    let shortlist = frames.len().min(SHORTLIST * pauses);
    frames.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    frames[..shortlist].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

    let mean = |frames: &[(f32, f32)]| {
        frames
            .iter()
            .map(|&(_, power)| f64::from(power))
            .sum::<f64>()
            / frames.len() as f64
    };
    let noise = mean(&frames[..pauses]);
    let ratio = mean(&frames) / noise - 1.0;
    // Nothing at all gives NaN, which `max` drops.
    Ok((10.0 * ratio.max(1e-2).log10() as f32).min(60.0))
}
