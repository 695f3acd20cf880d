//! Nuisance attribute projection.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, aview1};
use sonoid_simd::add_bytes;

use crate::{Error, Quantized, error::check};

/// Nuisance attribute projection (NAP): damps the subspace in which one speaker's supervectors vary
/// with noise, microphone and words.
///
/// The projection is soft: a vector's part along an axis of variance λ is scaled by k λₘᵢₙ/λ, where
/// the weakest axis has the variance λₘᵢₙ and keeps the share k. That approximates dividing by
/// the within-speaker covariance, so in a dot product only one side needs it.
///
/// ```
/// use ndarray::array;
/// use sonoid_adapt::{Nap, PrincipalAxes, Quantized};
///
/// // Recordings differ from their own speakers' means along the first dimension only.
/// let residuals = array![[2.0, 0.0], [-2.0, 0.0]];
/// let found = PrincipalAxes::fit(residuals.view(), 1)?;
/// let axes = vec![Quantized::bytes(&found.axes.row(0).to_vec())];
/// let nap = Nap::new(axes, found.variances.view(), 0.3)?;
/// let mut vectors = array![[10.0, 10.0]];
/// nap.remove(vectors.view_mut())?;
/// assert!((vectors[[0, 0]] - 3.0).abs() < 1e-4 && vectors[[0, 1]] == 10.0);
/// # Ok::<(), sonoid_adapt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Nap {
    /// In bytes, since reading them costs more than using them.
    axes: Vec<Quantized<i8>>,
    removed_shares: Array1<f32>,
}

impl Nap {
    /// From the principal axes of supervectors less their speakers' means, and the share k.
    ///
    /// # Errors
    ///
    /// If the axes are empty or of unequal lengths, there is not one variance for each, one is
    /// negative or not finite, or the share is
    /// not from 0 to 1.
    pub fn new(
        axes: Vec<Quantized<i8>>,
        variances: ArrayView1<'_, f32>,
        weakest_kept: f32,
    ) -> Result<Self, Error> {
        let is_valid = (0.0..=1.0).contains(&weakest_kept);
        check(
            is_valid,
            "the kept share",
            weakest_kept.into(),
            "from 0 to 1",
        )?;
        let size = axes.first().map_or(0, |axis| axis.values.len());
        check(size > 0, "the length of the axes", 0.0, "at least 1")?;
        for axis in &axes {
            Error::check_shape((axes.len(), axis.values.len()), (variances.len(), size))?;
        }
        let mut weakest = f32::MAX;
        for &variance in variances {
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
        let mut removed = Array2::zeros((vectors.nrows(), self.axes.len()));
        for (mut removed, vector) in removed.outer_iter_mut().zip(vectors.outer_iter()) {
            let parts = Quantized::words(&vector.to_vec()).dots(&self.axes)?;
            removed.assign(&(&aview1(&parts) * &self.removed_shares));
        }
        self.restore(vectors.view_mut(), (-&removed).view())?;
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
        let rows = Vec::from_iter(self.axes.iter().map(|axis| &axis.values[..]));
        Error::check_shape(vectors.dim(), (vectors.nrows(), rows[0].len()))?;
        Error::check_shape(removed.dim(), (vectors.nrows(), rows.len()))?;
        let scaled = removed.iter().zip(self.axes.iter().cycle());
        let weights = Vec::from_iter(scaled.map(|(part, axis)| part * axis.scale));
        if let Some(values) = vectors.as_slice_mut() {
            add_bytes(&weights, &rows, values);
        } else {
            let mut copy = vectors.as_standard_layout().into_owned();
            self.restore(copy.view_mut(), removed)?;
            vectors.assign(&copy);
        }
        Ok(())
    }
}
