use std::f64::consts::{SQRT_2, TAU};

/// The standard normal deviate below which lies `probability`: the scale of a DET plot's axes.
///
/// It is −∞ at 0, +∞ at 1 and NaN outside them.
pub fn probit(probability: f64) -> f64 {
    if probability > 0.5 {
        return -probit(1.0 - probability);
    }
    if probability == 0.0 {
        return f64::NEG_INFINITY;
    }
    // Newton's method on ln Φ, which is concave: from this start, which lies below the root, it
    // climbs without overshooting and is exact to rounding within six steps.
    let log_probability = probability.clamp(f64::MIN_POSITIVE, 0.5).ln();
    let mut x = -(-2.0 * log_probability).sqrt();
    for _ in 0..6 {
        let below = 0.5 * libm::erfc(-x / SQRT_2);
        let density = (-0.5 * x * x).exp() / TAU.sqrt();
        x += (log_probability - below.ln()) * below / density;
    }
    if probability > 0.0 { x } else { f64::NAN }
}
