//! Supervectors to short vectors.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Error, Packed, PrincipalAxes, Quantized, error::check, product::product};

/// The supervectors from which the basis is fitted. It has few values, so a sample is enough.
const BASIS_SAMPLE: usize = 1000;
/// No axis is taken to have less than this share of the first one's variance.
const VARIANCE_FLOOR: f32 = 1e-4;

/// Whitened principal component analysis of supervectors, in two stages.
///
/// A voice moves neighbouring components alike, so a small *basis* of mixtures of components holds
/// nearly all that tells voices apart. The principal axes are then taken within it. That needs a
/// tenth of the values of plain PCA, and fewer speakers to fit.
///
/// ```
/// use ndarray::array;
/// use sonoid_adapt::{Projection, Quantized};
///
/// // Two components of one dimension, which only ever move together.
/// let voices = [Quantized::bytes(&[3.0, 3.0]), Quantized::bytes(&[-3.0, -3.0])];
/// let projection = Projection::fit(&voices, (2, 1), 1, 1)?;
/// let short = projection.apply(array![[6.0], [6.0]].view())?;
/// assert!((short[0].abs() - 2.0).abs() < 0.2); // two deviations
/// # Ok::<(), sonoid_adapt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Projection {
    basis: Array2<f32>,
    axes: Packed,
    rows: Vec<Quantized<i8>>,
}

impl Projection {
    /// Fits `rank` axes, within `basis_rank` mixtures of components, to supervectors whose `shape`
    /// is components by dimensions. They are not centred first.
    ///
    /// # Errors
    ///
    /// If there are no supervectors, one does not have that shape, or a rank is not from 1 to 1,024.
    pub fn fit(
        supervectors: &[Quantized<i8>],
        shape: (usize, usize),
        basis_rank: usize,
        rank: usize,
    ) -> Result<Self, Error> {
        let count = supervectors.len();
        check(count > 0, "the number of supervectors", 0.0, "at least 1")?;
        let matrix = |vector: &Quantized<i8>| {
            let size = shape.0.saturating_mul(shape.1);
            Error::check_shape((1, vector.values.len()), (1, size))?;
            let values = Array2::from_shape_vec(shape, vector.to_floats().collect());
            Ok::<_, Error>(values.expect("the length was checked"))
        };
        let mut columns = Array2::zeros((0, shape.0));
        for vector in supervectors.iter().step_by(count.div_ceil(BASIS_SAMPLE)) {
            let appended = columns.append(Axis(0), matrix(vector)?.t());
            appended.expect("the shape was checked");
        }
        let basis = PrincipalAxes::fit(columns.view(), basis_rank)?.axes;

        let mut reduced = Array2::zeros((count, basis_rank * shape.1));
        for (mut row, vector) in reduced.outer_iter_mut().zip(supervectors) {
            row.assign(&product(basis.view(), matrix(vector)?.view()).into_flat());
        }
        let PrincipalAxes { axes, variances } = PrincipalAxes::fit(reduced.view(), rank)?;
        let floor = (VARIANCE_FLOOR * variances[0]).max(1e-12);
        let gains = variances.mapv(|variance| variance.max(floor).sqrt().recip());
        let whitened = axes * gains.insert_axis(Axis(1));
        Ok(Self::from_parts(basis, Packed::new(whitened.view())))
    }

    /// The inverse of [`parts`](Self::parts).
    pub fn from_parts(basis: Array2<f32>, axes: Packed) -> Self {
        Self {
            basis,
            rows: axes.rows().collect(),
            axes,
        }
    }

    /// The basis, as mixtures by components, and the axes within it, each over its deviation.
    pub fn parts(&self) -> (ArrayView2<'_, f32>, &Packed) {
        (self.basis.view(), &self.axes)
    }

    /// The short vector of a supervector, which is given as components by dimensions.
    ///
    /// # Errors
    ///
    /// If it has another shape than those of the fit.
    pub fn apply(&self, supervector: ArrayView2<'_, f32>) -> Result<Array1<f32>, Error> {
        Error::check_shape(supervector.dim(), (self.basis.ncols(), supervector.ncols()))?;
        let reduced = product(self.basis.view(), supervector).into_flat();
        Ok(Quantized::words(&reduced.to_vec()).dots(&self.rows)?.into())
    }
}
