//! Nuisance attribute projection.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use crate::{Error, PrincipalAxes, error::check, product::product};

/// Nuisance attribute projection (NAP): damps the subspace in which one speaker's supervectors vary
/// with noise, microphone and words.
///
/// The projection is soft: a vector's part along an axis of variance λ is scaled by k λₘᵢₙ/λ, where
/// the weakest axis has the variance λₘᵢₙ and keeps the share k. That approximates dividing by
/// the within-speaker covariance, so in a dot product only one side needs it.
///
/// ```
/// use ndarray::array;
/// use sonoid_adapt::{Nap, PrincipalAxes};
///
/// // Recordings differ from their own speakers' means along the first dimension only.
/// let residuals = array![[2.0, 0.0], [-2.0, 0.0]];
/// let nap = Nap::new(PrincipalAxes::fit(residuals.view(), 1)?, 0.3)?;
/// let mut vectors = array![[10.0, 10.0]];
/// nap.remove(vectors.view_mut())?;
/// assert!((vectors[[0, 0]] - 3.0).abs() < 1e-4 && vectors[[0, 1]] == 10.0);
/// # Ok::<(), sonoid_adapt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Nap {
    axes: Array2<f32>,
    removed_shares: Array1<f32>,
}

impl Nap {
    /// From the principal axes of supervectors less their speakers' means, and the share k.
    ///
    /// # Errors
    ///
    /// If there is not one variance for each axis, one is negative or not finite, or the share is
    /// not from 0 to 1.
    pub fn new(
        PrincipalAxes { axes, variances }: PrincipalAxes,
        weakest_kept: f32,
    ) -> Result<Self, Error> {
        let is_valid = (0.0..=1.0).contains(&weakest_kept);
        check(
            is_valid,
            "the kept share",
            weakest_kept.into(),
            "from 0 to 1",
        )?;
        Error::check_shape((variances.len(), axes.ncols()), axes.dim())?;
        let mut weakest = f32::MAX;
        for &variance in &variances {
            let is_valid = (0.0..=f32::MAX).contains(&variance);
            check(
                is_valid,
                "a variance",
                variance.into(),
                "finite and not negative",
            )?;
            weakest = if variance > 0.0 {
                weakest.min(variance)
            } else {
                weakest
            };
        }
        let removed_shares =
            variances.mapv(|variance| (1.0 - weakest_kept * weakest / variance).max(0.0));
        Ok(Self {
            axes,
            removed_shares,
        })
    }

    /// Removes the nuisance from each row, and returns what it took along each axis.
    ///
    /// # Errors
    ///
    /// If the rows are not as long as the axes.
    pub fn remove(&self, mut vectors: ArrayViewMut2<'_, f32>) -> Result<Array2<f32>, Error> {
        Error::check_shape(vectors.dim(), (vectors.nrows(), self.axes.ncols()))?;
        let removed = product(vectors.view(), self.axes.t()) * &self.removed_shares;
        vectors -= &product(removed.view(), self.axes.view());
        Ok(removed)
    }

    /// Undoes [`remove`](Self::remove), given what it returned.
    ///
    /// # Errors
    ///
    /// If the shapes are not those of that call.
    pub fn restore(
        &self,
        mut vectors: ArrayViewMut2<'_, f32>,
        removed: ArrayView2<'_, f32>,
    ) -> Result<(), Error> {
        Error::check_shape(vectors.dim(), (vectors.nrows(), self.axes.ncols()))?;
        Error::check_shape(removed.dim(), (vectors.nrows(), self.axes.nrows()))?;
        vectors += &product(removed, self.axes.view());
        Ok(())
    }
}
