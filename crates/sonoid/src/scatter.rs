//! Fitting the [`Transform`] that a recipe carries.

use ndarray::ArrayView2;
use sonoid_adapt::ScatterMatrices;
use sonoid_core::{Result, Transform};

/// How features vary within and between classes, from which a [`Transform`] is fitted.
///
/// Add a band's features for each speaker, fit, and put the result in that band of a recipe. Only
/// fitting needs the `linalg` feature: the recipe holds a plain matrix.
///
/// ```
/// # #[link(name = "openblas")] unsafe extern "C" {}
/// use sonoid::{Scatter, ndarray::array};
///
/// // Two speakers who differ in the second feature alone.
/// let mut scatter = Scatter::new(2)?;
/// let ada = array![[-9.0, 0.0], [9.0, 0.0], [-9.0, 2.0], [9.0, 2.0]];
/// scatter.add_class(ada.view())?;
/// scatter.add_class((ada + array![0.0, 5.0]).view())?;
/// let lda = scatter.lda(1)?;
/// assert!(lda.matrix()[[0, 0]].abs() < 1e-6 && lda.matrix()[[1, 0]] > 0.9);
/// # Ok::<(), sonoid::Error>(())
/// ```
///
/// # Linking
///
/// The eigenproblems are solved by `ndarray-linalg`, which needs a LAPACK when your program is
/// linked. Choose one in your own manifest, such as the system's OpenBLAS:
///
/// ```toml
/// ndarray-linalg = { version = "0.18", default-features = false, features = ["openblas-system"] }
/// ```
#[derive(Debug, Clone)]
pub struct Scatter(ScatterMatrices);

impl Scatter {
    /// Starts with no classes, for features of so many dimensions.
    ///
    /// # Errors
    ///
    /// As [`ScatterMatrices::new`].
    pub fn new(dimensions: usize) -> Result<Self> {
        Ok(Self(ScatterMatrices::new(dimensions)?))
    }

    /// Adds one class's features, as frames by dimensions.
    ///
    /// # Errors
    ///
    /// As [`ScatterMatrices::add_class`].
    pub fn add_class(&mut self, features: ArrayView2<'_, f32>) -> Result<()> {
        Ok(self.0.add_class(features)?)
    }

    /// The `outputs` principal components of all frames, each scaled to variance 1.
    ///
    /// # Errors
    ///
    /// As [`ScatterMatrices::whitening`].
    pub fn whitening(&self, outputs: usize) -> Result<Transform> {
        Transform::new(self.0.whitening(outputs)?)
    }

    /// The `outputs` directions that best tell the classes apart.
    ///
    /// # Errors
    ///
    /// As [`ScatterMatrices::lda`].
    pub fn lda(&self, outputs: usize) -> Result<Transform> {
        Transform::new(self.0.lda(outputs)?)
    }
}
