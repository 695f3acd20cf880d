//! Mixtures in and out of records.

use ndarray::{Array, ArrayView, Axis, Dimension, RemoveAxis};
use sonoid_gmm::Gmm;

use crate::{Error, Record, Result};

/// Adds the mixtures of one band, which all have one shape, as three arrays whose first axis
/// counts them.
pub(crate) fn with_mixtures<'a>(record: Record<'a>, band: usize, mixtures: &[Gmm]) -> Record<'a> {
    fn stack<'a, D: Dimension<Larger: RemoveAxis>>(
        mixtures: &'a [Gmm],
        part: impl Fn(&'a Gmm) -> ArrayView<'a, f32, D>,
    ) -> Array<f32, D::Larger> {
        let parts: Vec<_> = mixtures.iter().map(part).collect();
        ndarray::stack(Axis(0), &parts).expect("a band's mixtures have one shape")
    }
    record
        .with_copy(format!("{band}.weights"), &stack(mixtures, Gmm::weights))
        .with_copy(format!("{band}.means"), &stack(mixtures, Gmm::means))
        .with_copy(
            format!("{band}.variances"),
            &stack(mixtures, Gmm::variances),
        )
}

/// The inverse of [`with_mixtures`]. `shape` is mixtures by components by dimensions.
pub(crate) fn read_mixtures(
    record: &Record<'_>,
    band: usize,
    shape: (usize, usize, usize),
) -> Result<Vec<Gmm>> {
    let weights = record.array::<f32, _>(&format!("{band}.weights"), (shape.0, shape.1))?;
    let means = record.array::<f32, _>(&format!("{band}.means"), shape)?;
    let variances = record.array::<f32, _>(&format!("{band}.variances"), shape)?;
    let parts = weights
        .outer_iter()
        .zip(means.outer_iter())
        .zip(variances.outer_iter());
    parts
        .map(|((w, m), v)| Gmm::new(w.to_owned(), m.to_owned(), v.to_owned()))
        .collect::<Result<_, _>>()
        .map_err(Error::damaged)
}
