//! The definitions, in `f64` and with no regard for speed.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use sonoid_gmm::Gmm;

/// ln(wₖ pₖ(x)) as frames by components.
pub(crate) fn joint(gmm: &Gmm, frames: &Array2<f32>) -> Array2<f64> {
    let (means, variances) = (gmm.means().mapv(f64::from), gmm.variances().mapv(f64::from));
    let scales = (&variances * TAU).ln().sum_axis(Axis(1));
    Array2::from_shape_fn((frames.nrows(), gmm.components()), |(t, k)| {
        let term = |d| (f64::from(frames[[t, d]]) - means[[k, d]]).powi(2) / variances[[k, d]];
        let distance: f64 = (0..gmm.dimensions()).map(term).sum();
        f64::from(gmm.weights()[k]).ln() - 0.5 * (scales[k] + distance)
    })
}

pub(crate) fn log_sum_exp(logs: ArrayView1<'_, f64>) -> f64 {
    let peak = logs.fold(f64::MIN, |peak, &log| peak.max(log));
    peak + (&logs - peak).exp().sum().ln()
}

pub(crate) fn log_densities(gmm: &Gmm, frames: &Array2<f32>) -> Array1<f64> {
    joint(gmm, frames).map_axis(Axis(1), log_sum_exp)
}

pub(crate) fn posteriors(gmm: &Gmm, frames: &Array2<f32>) -> Array2<f64> {
    let joint = joint(gmm, frames);
    (&joint - joint.map_axis(Axis(1), log_sum_exp).insert_axis(Axis(1))).exp()
}

/// Log densities under the given components of each frame alone.
pub(crate) fn selected(gmm: &Gmm, frames: &Array2<f32>, components: &Array2<u32>) -> Array1<f64> {
    let joint = joint(gmm, frames);
    Array1::from_shape_fn(frames.nrows(), |t| {
        log_sum_exp(components.row(t).mapv(|k| joint[[t, k as usize]]).view())
    })
}

/// One Lloyd iteration.
pub(crate) fn lloyd(frames: &Array2<f32>, centres: &Array2<f32>) -> Array2<f64> {
    let (frames, mut centres) = (frames.mapv(f64::from), centres.mapv(f64::from));
    let nearest = frames.map_axis(Axis(1), |frame| {
        let distances = (&centres - &frame).pow2().sum_axis(Axis(1));
        (0..centres.nrows()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
    });
    for (k, mut centre) in centres.outer_iter_mut().enumerate() {
        let own: Vec<_> = (0..frames.nrows())
            .filter(|&t| nearest[t] == Some(k))
            .collect();
        if let Some(mean) = frames.select(Axis(0), &own).mean_axis(Axis(0)) {
            centre.assign(&mean);
        }
    }
    centres
}
