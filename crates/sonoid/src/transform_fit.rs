//! Fitting a [`Transform`] to features.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ndarray_linalg::{Eigh, UPLO};

use crate::error::{check_count, check_range};
use crate::transform::MAX_DIMENSIONS;
use crate::{Error, Result, Transform};

/// No direction is taken to have less than this share of the largest variance, so that one in
/// which the features never vary is not blown up.
const VARIANCE_FLOOR: f64 = 1e-8;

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
pub struct Scatter {
    classes: usize,
    frames: f64,
    mean: Array1<f64>,
    /// Sums of outer products: of frames about their class's mean, and of those means about `mean`.
    within: Array2<f64>,
    between: Array2<f64>,
}

impl Scatter {
    /// Starts with no classes, for features of so many dimensions.
    ///
    /// # Errors
    ///
    /// If `dimensions` is not from 1 to 512.
    pub fn new(dimensions: usize) -> Result<Self> {
        check_range("the number of dimensions", dimensions, 1..=MAX_DIMENSIONS)?;
        Ok(Self {
            classes: 0,
            frames: 0.0,
            mean: Array1::zeros(dimensions),
            within: Array2::zeros((dimensions, dimensions)),
            between: Array2::zeros((dimensions, dimensions)),
        })
    }

    /// Adds one class's features, as frames by dimensions. A class with no frames is passed over.
    ///
    /// # Errors
    ///
    /// If the dimensions are wrong or a value is not finite. Nothing is added then.
    pub fn add_class(&mut self, features: ArrayView2<'_, f32>) -> Result<()> {
        let size = self.mean.len();
        check_range("the number of dimensions", features.ncols(), size..=size)?;
        if let Some(value) = features.iter().find(|value| !value.is_finite()) {
            return Err(Error::setting("a feature", value, "finite"));
        }
        if features.is_empty() {
            return Ok(());
        }
        let frames = features.nrows() as f64;
        let mean = features.fold_axis(Axis(0), 0.0, |sum, &x| sum + f64::from(x)) / frames;
        for block in features.axis_chunks_iter(Axis(0), 1024) {
            let centred = block.mapv(f64::from) - &mean;
            self.within += &centred.t().dot(&centred);
        }
        // An update about the running mean, which does not cancel as sums of squares would.
        let (shift, share) = (mean - &self.mean, frames / (self.frames + frames));
        let row = shift.view().insert_axis(Axis(0));
        self.between
            .scaled_add(self.frames * share, &row.t().dot(&row));
        self.mean.scaled_add(share, &shift);
        self.frames += frames;
        self.classes += 1;
        Ok(())
    }

    /// The `outputs` principal components of all frames, largest first, each scaled to variance 1.
    ///
    /// # Errors
    ///
    /// If `outputs` is not from 1 to the number of dimensions, there are no more frames than
    /// dimensions, or the features do not vary.
    pub fn whitening(&self, outputs: usize) -> Result<Transform> {
        self.check(outputs)?;
        leading(
            &whiten(&((&self.within + &self.between) / self.frames))?,
            outputs,
        )
    }

    /// Linear discriminant analysis: the `outputs` directions that best tell the classes apart,
    /// best first, each scaled to variance 1 within a class.
    ///
    /// # Errors
    ///
    /// As [`whitening`](Self::whitening), or if there are no more classes than `outputs`.
    pub fn lda(&self, outputs: usize) -> Result<Transform> {
        self.check(outputs)?;
        check_count("classes", self.classes, outputs + 1)?;
        let white = whiten(&(&self.within / self.frames))?;
        let (_, rotation) = eigenvectors(&white.t().dot(&self.between).dot(&white))?;
        leading(&white.dot(&rotation), outputs)
    }

    fn check(&self, outputs: usize) -> Result<()> {
        check_range("the number of outputs", outputs, 1..=self.mean.len())?;
        check_count("frames", self.frames as usize, self.mean.len() + 1)
    }
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors as columns.
fn eigenvectors(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let solved = matrix.eigh(UPLO::Lower);
    let (mut values, mut vectors) = solved.map_err(|error| Error::Custom(error.into()))?;
    values.invert_axis(Axis(0));
    vectors.invert_axis(Axis(1));
    Ok((values, vectors))
}

fn whiten(covariance: &Array2<f64>) -> Result<Array2<f64>> {
    let (variances, directions) = eigenvectors(covariance)?;
    let largest = variances[0];
    if largest <= 0.0 {
        return Err(Error::setting("the features' variance", largest, "above 0"));
    }
    Ok(directions / variances.mapv(|variance| variance.max(VARIANCE_FLOOR * largest).sqrt()))
}

/// The first columns, each with its largest value positive, since LAPACKs differ in their signs.
fn leading(columns: &Array2<f64>, outputs: usize) -> Result<Transform> {
    let mut matrix = columns
        .slice_axis(Axis(1), (..outputs).into())
        .mapv(|value| value as f32);
    for mut column in matrix.columns_mut() {
        let largest = column.fold(0.0_f32, |a, &b| if b.abs() > a.abs() { b } else { a });
        column *= largest.signum();
    }
    Transform::new(matrix)
}
