//! A linear map of features that a recipe carries.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, check_range};

/// A matrix that a band's features are multiplied by, such as an LDA or a whitening.
///
/// It has a row for each input dimension and a column for each output dimension, and in a recipe
/// file it is a list of those rows. Applying one needs no cargo feature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<f32>>", into = "Vec<Vec<f32>>")]
pub struct Transform(Array2<f32>);

impl Transform {
    /// The most dimensions that features may have.
    pub const MAX_DIMENSIONS: usize = 512;

    /// Wraps a matrix of inputs by outputs.
    ///
    /// # Errors
    ///
    /// If a side is 0 or over 512, or a value is not within ±10⁶.
    pub fn new(matrix: Array2<f32>) -> Result<Self> {
        check_range(
            "a transform's rows",
            matrix.nrows(),
            1..=Self::MAX_DIMENSIONS,
        )?;
        check_range(
            "a transform's columns",
            matrix.ncols(),
            1..=Self::MAX_DIMENSIONS,
        )?;
        for &value in &matrix {
            check_range("a transform's value", value, -1e6..=1e6)?;
        }
        Ok(Self(matrix))
    }

    /// The matrix, inputs by outputs.
    pub fn matrix(&self) -> ArrayView2<'_, f32> {
        self.0.view()
    }

    /// The dimensions that come out when features of `inputs` dimensions go in.
    ///
    /// # Errors
    ///
    /// If the matrix has another number of rows.
    pub fn outputs(&self, inputs: usize) -> Result<usize> {
        check_range("a transform's rows", self.0.nrows(), inputs..=inputs)?;
        Ok(self.0.ncols())
    }

    /// Multiplies features, as frames by dimensions, by the matrix.
    ///
    /// # Errors
    ///
    /// As [`outputs`](Self::outputs).
    pub fn apply(&self, features: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        self.outputs(features.ncols())?;
        Ok(features.dot(&self.0))
    }
}

impl TryFrom<Vec<Vec<f32>>> for Transform {
    type Error = Error;

    fn try_from(rows: Vec<Vec<f32>>) -> Result<Self> {
        let columns = rows.first().map_or(0, Vec::len);
        for row in &rows {
            check_range("a transform's row length", row.len(), columns..=columns)?;
        }
        let shape = (rows.len(), columns);
        Self::new(Array2::from_shape_fn(shape, |(row, column)| {
            rows[row][column]
        }))
    }
}

impl From<Transform> for Vec<Vec<f32>> {
    fn from(transform: Transform) -> Self {
        transform.0.outer_iter().map(|row| row.to_vec()).collect()
    }
}
