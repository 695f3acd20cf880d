//! Fast scoring against scoring every component.

use rayon::prelude::*;
use sonoid::gmm::Bank;
use sonoid::ndarray::{Array1, Axis};
use sonoid::papers::{GmmUbm, GmmUbmVoiceprint, Rule, features};
use sonoid::{Recognizer, Result};

use super::experiment::{Trials, totals};

/// The percentage of clips on which the recipe's top components and all of them pick one speaker.
pub(crate) fn agreement(
    ubm: &GmmUbm,
    voiceprints: &[GmmUbmVoiceprint],
    trials: &Trials,
) -> Result<f64> {
    let fast = ubm.roster(&Vec::from_iter(voiceprints))?;
    let adapted = voiceprints.iter().map(|voiceprint| ubm.adapt(voiceprint));
    let adapted = adapted.collect::<Result<Vec<_>>>()?;
    let full = Bank::new(adapted.iter().map(|bands| &bands[0]))?;
    let agrees = |clip| {
        let bands = features(ubm.front_end(), clip)?;
        let exact = full.log_densities(bands[0].view())?.mapv(f64::from);
        let quick = totals(&fast, &[Rule::Sum], &bands)?;
        Ok(usize::from(
            best(&exact.sum_axis(Axis(0))) == best(&quick[0]),
        ))
    };
    let agreed = trials.clips.par_iter().map(agrees).sum::<Result<usize>>()?;
    Ok(100.0 * agreed as f64 / trials.clips.len() as f64)
}

fn best(totals: &Array1<f64>) -> Option<usize> {
    (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b]))
}
