//! The recogniser and its voiceprints as records.

use std::sync::Arc;

use ndarray::{Array2, aview1};
use serde::{Deserialize, Serialize};
use sonoid_core::{Error, Persistent, Record, Result, check_range};

use crate::{
    Network, Onnx, OnnxVoiceprint, Statistics,
    cohort::{Cohort, Side},
    statistics::EXTRAS,
    voiceprint::{Enrolled, MAX_FOLDS},
};

/// The sizes of a stored [`Onnx`] recogniser. It has nothing to set: the rest is in its model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OnnxRecipe {
    model_bytes: usize,
    cohort: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Speaker {
    folds: usize,
    /// These two follow from the arrays, but are slow to work out for a large gallery.
    offset: f32,
    self_score: Option<f32>,
}

impl Onnx {
    /// The settings that it is stored with.
    pub fn recipe(&self) -> OnnxRecipe {
        OnnxRecipe {
            model_bytes: self.network.as_bytes().len(),
            cohort: self.cohort.embeddings.nrows(),
        }
    }
}

impl Persistent for Onnx {
    fn to_record(&self) -> Result<Record<'_>> {
        Ok(Record::new(&self.recipe())?
            .with("model", aview1(self.network.as_bytes()))
            .with("cohort", self.cohort.embeddings.view()))
    }

    fn from_record(record: &Record<'_>) -> Result<Self> {
        let OnnxRecipe {
            model_bytes,
            cohort,
        } = record.settings()?;
        let (bytes, _) = record
            .array("model", model_bytes)?
            .into_raw_vec_and_offset();
        let mut onnx = Self::new(&Network::load(bytes)?)?;
        let embeddings = record.array("cohort", (cohort, onnx.network.dimensions()))?;
        for &value in &embeddings {
            check_range("a value of the cohort", value, -1.01..=1.01)?;
        }
        onnx.cohort = Arc::new(Cohort::new(embeddings));
        Ok(onnx)
    }

    fn voiceprint_to_record<'a>(&self, voiceprint: &'a OnnxVoiceprint) -> Result<Record<'a>> {
        let Enrolled {
            total,
            folds,
            side,
            self_score,
        } = &*voiceprint.0;
        let speaker = Speaker {
            folds: folds.len(),
            offset: side.offset,
            self_score: *self_score,
        };
        let shape = (folds.len(), total.0.len());
        let folds = Array2::from_shape_fn(shape, |(fold, index)| folds[fold].0[index]);
        Ok(Record::new(&speaker)?
            .with("total", total.0.view())
            .with_copy("folds", &folds))
    }

    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<OnnxVoiceprint> {
        let Speaker {
            folds,
            offset,
            self_score,
        } = record.settings()?;
        let length = EXTRAS + self.network.dimensions();
        let total = Statistics(record.array("total", length)?);
        let rows: Array2<f64> = record.array("folds", (folds, length))?;
        let check = || {
            check_range("the number of folds", folds, 0..=MAX_FOLDS)?;
            check_range("the seconds of speech", total.seconds(), 0.0..=1e12)?;
            check_range("an offset", offset, -2.0..=2.0)?;
            check_range("a self score", self_score.unwrap_or(0.0), -4.0..=4.0)?;
            let mut sums = total.0.iter().chain(&rows);
            sums.try_for_each(|&sum| check_range("a sum", sum, -1e12..=1e12))
        };
        check().map_err(Error::damaged)?;
        Ok(OnnxVoiceprint(Arc::new(Enrolled {
            folds: rows
                .outer_iter()
                .map(|row| Statistics(row.to_owned()))
                .collect(),
            side: Side {
                vector: self.cohort.center(&total),
                offset,
            },
            total,
            self_score,
        })))
    }
}
