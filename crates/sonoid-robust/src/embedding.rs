//! From a probe to a short vector for cosines.

use ndarray::Array1;
use sonoid_core::Result;

use crate::{RobustProbe, model::Model};

/// Wide-band audio keeps this share of the fallback bands' weight, so that it can be compared with
/// a telephone call.
const FALLBACK_SHARE: f32 = 0.3;

impl Model {
    /// The bands' projections side by side, with zeros for a band that the recording lacks.
    pub(crate) fn embedding(&self, probe: &RobustProbe) -> Result<Option<Vec<f32>>> {
        let supervectors = probe.centered(self);
        let is_whole = supervectors.iter().all(Option::is_some);
        let mut embedding = Vec::with_capacity(self.recipe.embedding_dimensions());
        for (band, supervector) in self.bands.iter().zip(supervectors) {
            let recipe = band.recipe();
            let mut part = Array1::zeros(recipe.embedding_dimensions);
            if let (Some(projection), Some(vector)) = (&band.projection, supervector) {
                let matrix = vector.into_shape_with_order(band.extractor.shape());
                part = projection.apply(matrix.expect("the probe was checked").view())?;
                let weight = match is_whole {
                    true => recipe.weight.max(FALLBACK_SHARE * recipe.fallback_weight),
                    false => recipe.fallback_weight,
                };
                part *= (weight / part.len() as f32).sqrt();
            }
            embedding.extend(part);
        }
        let length = embedding.iter().map(|x| x * x).sum::<f32>().sqrt();
        embedding.iter_mut().for_each(|value| *value /= length);
        Ok(length.is_normal().then_some(embedding))
    }
}
