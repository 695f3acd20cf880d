//! Limits on a stored calibration, within which its ratios and thresholds are finite.

use serde::{Deserialize, Deserializer, de::Error};

const LARGEST: f64 = f32::MAX as f64;

pub(super) fn weights<'de, D: Deserializer<'de>, const N: usize>(
    source: D,
) -> Result<[f64; N], D::Error>
where
    [f64; N]: Deserialize<'de>,
{
    let weights = <[f64; N]>::deserialize(source)?;
    for weight in weights {
        check("weight", weight, -LARGEST)?;
    }
    Ok(weights)
}

/// Weights that are left off the end are 0, so that terms can be added under a stored calibration.
pub(super) fn allowance<'de, D: Deserializer<'de>, const N: usize>(
    source: D,
) -> Result<[f64; N], D::Error> {
    let stored = Vec::<f64>::deserialize(source)?;
    let mut weights = [0.0; N];
    if stored.len() > N {
        return Err(D::Error::invalid_length(stored.len(), &"fewer weights"));
    }
    for (weight, stored) in weights.iter_mut().zip(stored) {
        *weight = check("weight", stored, -LARGEST)?;
    }
    Ok(weights)
}

pub(super) fn number<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    check("mean", f64::deserialize(source)?, -LARGEST)
}

pub(super) fn size<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    check("deviation", f64::deserialize(source)?, 0.0)
}

fn check<E: Error>(name: &str, value: f64, least: f64) -> Result<f64, E> {
    if (least..=LARGEST).contains(&value) {
        return Ok(value);
    }
    Err(E::custom(format_args!(
        "a calibration's {name} is {value:e}, but must be from {least:.1e} to {LARGEST:.1e}"
    )))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::calibration::{Calibration, Conditions, Search, TERMS, allowance};

    fn load(slope: f64, even: f64, weight: f64) -> serde_json::Result<Calibration> {
        let (slope, even) = ([slope; TERMS], [even; TERMS]);
        let allowance = [weight; allowance::TERMS];
        serde_json::from_value(
            json!({ "log_slope": slope, "even_score": even, "allowance": allowance, "non_target_mean": -LARGEST, "non_target_deviation": LARGEST }),
        )
    }

    #[test]
    fn a_stored_calibration_is_refused_or_gives_finite_numbers() {
        for [slope, even, weight] in [[1e39, 0.0, 0.0], [0.0, -1e308, 0.0], [0.0, 0.0, 1e69]] {
            assert!(load(slope, even, weight).is_err());
        }

        let conditions = Conditions {
            speech_seconds: 0.0,
            enrolled_seconds: 0.0,
            snr_db: -20.0,
            bandwidth: 0.0,
        };
        for slope in [-LARGEST, LARGEST] {
            let extreme = load(slope, LARGEST, LARGEST).unwrap();
            assert!(extreme.log_likelihood_ratio(1.0, &conditions).is_finite());
            assert!(extreme.threshold(1e-9, 100_000).is_finite());
            let search = Search {
                score: 0.0,
                conditions,
                self_score: Some(f32::MAX),
                enrolled_snr_db: Some(f32::MAX),
                narrowing: f32::MAX,
                others: vec![f32::MAX],
            };
            assert!(extreme.allowance(&search).is_finite());
        }
    }
}
