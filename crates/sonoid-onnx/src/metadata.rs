//! What a model says about its input, in the keys that sherpa-onnx reads.

use std::ops::RangeInclusive;

use rten::ModelMetadata;
use sonoid_core::{Error, Result};

const FRAMEWORKS: [&str; 2] = ["3d-speaker", "wespeaker"];

pub(crate) struct Metadata {
    pub(crate) sample_rate: u32,
    pub(crate) dimensions: usize,
    /// What a sample of 1 is to the model.
    pub(crate) full_scale: f32,
    pub(crate) subtracts_mean: bool,
}

pub(crate) fn unusable(reason: impl ToString) -> Error {
    Error::InvalidModel {
        path: None,
        reason: reason.to_string(),
    }
}

impl Metadata {
    pub(crate) fn read(entries: &ModelMetadata) -> Result<Self> {
        let text = |key| {
            let hint = "use a model as sherpa-onnx publishes it, or add the entry";
            let missing = || unusable(format!("its metadata has no {key:?}; {hint}"));
            entries.get(key).ok_or_else(missing)
        };
        let refuse = |key, value: &str, allowed: &str| {
            let value = String::from_iter(value.chars().take(40));
            unusable(format!("its {key} is {value:?}, but must be {allowed}"))
        };
        let number = |key, range: RangeInclusive<u32>| {
            let (text, allowed) = (
                text(key)?,
                format!("from {} to {}", range.start(), range.end()),
            );
            let number = text.trim().parse().ok().filter(|it| range.contains(it));
            number.ok_or_else(|| refuse(key, text, &allowed))
        };

        let framework = text("framework")?;
        if !FRAMEWORKS.contains(&framework) {
            return Err(refuse("framework", framework, &FRAMEWORKS.join(" or ")));
        }
        let key = "feature_normalize_type";
        Ok(Self {
            sample_rate: number("sample_rate", 8_000..=96_000)?,
            dimensions: number("output_dim", 2..=1_024)? as usize,
            full_scale: match number("normalize_samples", 0..=1)? {
                0 => 32_768.0,
                _ => 1.0,
            },
            subtracts_mean: match entries.get(key).unwrap_or_default() {
                "" => false,
                "global-mean" => true,
                other => return Err(refuse(key, other, "global-mean or empty")),
            },
        })
    }
}
