//! Mixtures in and out of records.

use ndarray::{Array, ArrayView, Axis, Dimension, RemoveAxis};
use sonoid_gmm::Gmm;

use crate::{Error, Record, Result};

impl Record<'_> {
    /// Adds the mixtures of one band as three arrays, whose first axis counts them.
    ///
    /// # Errors
    ///
    /// If there are none, or their shapes differ.
    pub fn with_mixtures(self, band: usize, mixtures: &[Gmm]) -> Result<Self> {
        let name = |part| format!("{band}.{part}");
        Ok(self
            .with_copy(name("weights"), &stack(mixtures, Gmm::weights)?)
            .with_copy(name("means"), &stack(mixtures, Gmm::means)?)
            .with_copy(name("variances"), &stack(mixtures, Gmm::variances)?))
    }

    /// The inverse of [`with_mixtures`](Self::with_mixtures). `shape` is mixtures by components
    /// by dimensions.
    ///
    /// # Errors
    ///
    /// If an array is missing or has another shape, or a mixture is not valid.
    pub fn mixtures(&self, band: usize, shape: (usize, usize, usize)) -> Result<Vec<Gmm>> {
        let weights = self.array::<f32, _>(&format!("{band}.weights"), (shape.0, shape.1))?;
        let means = self.array::<f32, _>(&format!("{band}.means"), shape)?;
        let variances = self.array::<f32, _>(&format!("{band}.variances"), shape)?;
        let parts = weights
            .outer_iter()
            .zip(means.outer_iter())
            .zip(variances.outer_iter());
        parts
            .map(|((w, m), v)| Gmm::new(w.to_owned(), m.to_owned(), v.to_owned()))
            .collect::<Result<_, _>>()
            .map_err(Error::damaged)
    }
}

fn stack<'a, D: Dimension<Larger: RemoveAxis>>(
    mixtures: &'a [Gmm],
    part: impl Fn(&'a Gmm) -> ArrayView<'a, f32, D>,
) -> Result<Array<f32, D::Larger>> {
    let parts: Vec<_> = mixtures.iter().map(part).collect();
    ndarray::stack(Axis(0), &parts).map_err(|_| {
        Error::setting(
            "a band's list of mixtures",
            "ragged or empty",
            "of one shape",
        )
    })
}
