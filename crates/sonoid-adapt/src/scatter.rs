//! Linear discriminant analysis (LDA) and whitening.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ndarray_linalg::{Eigh, UPLO};

use crate::{Error, error::check};

const MAX_DIMENSIONS: usize = 512;
/// No direction is taken to have less than this share of the largest variance, so that one in
/// which the features never vary is not blown up.
const VARIANCE_FLOOR: f64 = 1e-8;

type Result<T> = std::result::Result<T, Error>;

/// The within-class and between-class scatter of features, and the projections that they give, as
/// matrices of inputs by outputs.
///
/// The eigenproblems are solved by `ndarray-linalg`, so the final program must link a LAPACK.
#[derive(Debug, Clone)]
pub struct ScatterMatrices {
    classes: usize,
    frames: f64,
    mean: Array1<f64>,
    /// Sums of outer products: of frames about their class's mean, and of those means about `mean`.
    within: Array2<f64>,
    between: Array2<f64>,
}

impl ScatterMatrices {
    /// Starts with no classes, for features of so many dimensions.
    ///
    /// # Errors
    ///
    /// If `dimensions` is not from 1 to 512.
    pub fn new(dimensions: usize) -> Result<Self> {
        let is_valid = (1..=MAX_DIMENSIONS).contains(&dimensions);
        check(
            is_valid,
            "the number of dimensions",
            dimensions as f64,
            "from 1 to 512",
        )?;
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
        Error::check_shape(features.dim(), (features.nrows(), self.mean.len()))?;
        if let Some(&value) = features.iter().find(|value| !value.is_finite()) {
            return check(false, "a feature", value.into(), "finite");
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
    pub fn whitening(&self, outputs: usize) -> Result<Array2<f32>> {
        self.check(outputs)?;
        let total = (&self.within + &self.between) / self.frames;
        Ok(leading(&whiten(&total)?, outputs))
    }

    /// Linear discriminant analysis: the `outputs` directions that best tell the classes apart,
    /// best first, each scaled to variance 1 within a class.
    ///
    /// # Errors
    ///
    /// As [`whitening`](Self::whitening), or if there are no more classes than `outputs`.
    pub fn lda(&self, outputs: usize) -> Result<Array2<f32>> {
        self.check(outputs)?;
        let classes = self.classes as f64;
        check(
            self.classes > outputs,
            "the number of classes",
            classes,
            "above that of outputs",
        )?;
        let white = whiten(&(&self.within / self.frames))?;
        let (_, rotation) = eigenvectors(&white.t().dot(&self.between).dot(&white))?;
        Ok(leading(&white.dot(&rotation), outputs))
    }

    fn check(&self, outputs: usize) -> Result<()> {
        let dimensions = self.mean.len();
        let is_valid = (1..=dimensions).contains(&outputs);
        check(
            is_valid,
            "the number of outputs",
            outputs as f64,
            "from 1 to that of dimensions",
        )?;
        let is_enough = self.frames > dimensions as f64;
        check(
            is_enough,
            "the number of frames",
            self.frames,
            "above that of dimensions",
        )
    }
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors as columns.
fn eigenvectors(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let solved = matrix.eigh(UPLO::Lower);
    let (mut values, mut vectors) = solved.map_err(|error| Error::Eigen(error.into()))?;
    values.invert_axis(Axis(0));
    vectors.invert_axis(Axis(1));
    Ok((values, vectors))
}

fn whiten(covariance: &Array2<f64>) -> Result<Array2<f64>> {
    let (variances, directions) = eigenvectors(covariance)?;
    let largest = variances[0];
    check(largest > 0.0, "the features' variance", largest, "above 0")?;
    Ok(directions / variances.mapv(|variance| variance.max(VARIANCE_FLOOR * largest).sqrt()))
}

/// The first columns, each with its largest value positive, since LAPACKs differ in their signs.
fn leading(columns: &Array2<f64>, outputs: usize) -> Array2<f32> {
    let mut matrix = columns
        .slice_axis(Axis(1), (..outputs).into())
        .mapv(|value| value as f32);
    for mut column in matrix.columns_mut() {
        let largest = column.fold(0.0_f32, |a, &b| if b.abs() > a.abs() { b } else { a });
        column *= largest.signum();
    }
    matrix
}
