//! Baum-Welch statistics under a universal background model, and supervectors of them.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use sonoid_gmm::{Floors, Gmm, Statistics, em};
use sonoid_simd::gaussian::{Aligner, Parameters};

use crate::{Error, error::check, product::product};

/// Frames that are scored at once, which bounds the table of posteriors.
const BLOCK: usize = 512;

/// A universal background model (UBM) that gathers [`BaumWelch`] statistics.
///
/// Only the first few columns of a frame align it, that is, give its posteriors. The others can
/// then hold fine detail, which tells speakers apart but would make the alignment noisy.
///
/// ```
/// use ndarray::array;
/// use sonoid_adapt::Ubm;
/// use sonoid_gmm::Gmm;
///
/// let means = array![[-10.0, 0.0], [10.0, 0.0]];
/// let background = Gmm::new(array![0.5, 0.5], means, array![[1.0, 4.0], [1.0, 4.0]])?;
/// let ubm = Ubm::new(background, 1)?;
/// let statistics = ubm.statistics(array![[11.0, 6.0]].view(), 0.0)?;
/// assert!((statistics.sums[[1, 1]] - 3.0).abs() < 1e-5); // 6 is three deviations of 2
/// # Ok::<(), sonoid_adapt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ubm {
    background: Gmm,
    aligner: Aligner,
}

/// Zeroth- and first-order Baum-Welch statistics, centred and whitened by a [`Ubm`]. Those of
/// separate frames add.
#[derive(Clone, Debug, PartialEq)]
pub struct BaumWelch {
    /// n = Σ p for each component, where p is its posterior.
    pub counts: Array1<f32>,
    /// f = Σ p·(x − μ)/σ, as components by dimensions.
    pub sums: Array2<f32>,
}

impl BaumWelch {
    /// Adds `factor` times other statistics: 1 to pool them, and −1 to take them out again.
    ///
    /// # Errors
    ///
    /// If they have another shape.
    pub fn add_scaled(&mut self, factor: f32, other: &Self) -> Result<(), Error> {
        Error::check_shape(other.sums.dim(), self.sums.dim())?;
        Error::check_shape((other.counts.len(), 1), (self.counts.len(), 1))?;
        self.counts.scaled_add(factor, &other.counts);
        self.sums.scaled_add(factor, &other.sums);
        Ok(())
    }

    /// The supervector f/√(n + `count_floor`), in which every value has about the same variance.
    /// The floor damps components that the frames hardly touch.
    pub fn into_supervector(mut self, count_floor: f32) -> Array1<f32> {
        for (mut sums, count) in self.sums.outer_iter_mut().zip(self.counts) {
            sums *= (count + count_floor).sqrt().recip();
        }
        self.sums.into_flat()
    }
}

impl Ubm {
    /// Assigns frames to the components of `background` by their first `aligned` columns.
    ///
    /// # Errors
    ///
    /// If `aligned` is not from 1 to the model's dimensions, or it has over 65,536 components.
    pub fn new(background: Gmm, aligned: usize) -> Result<Self, Error> {
        let is_valid = (1..=background.dimensions()).contains(&aligned);
        let allowed = "from 1 to the model's dimensions";
        check(is_valid, "the aligned columns", aligned as f64, allowed)?;
        let components = background.components();
        let is_valid = components <= Aligner::MAX_COMPONENTS;
        check(
            is_valid,
            "the components",
            components as f64,
            "at most 65,536",
        )?;
        let weights = background.weights().to_vec();
        let leading = |columns: usize| {
            [background.means(), background.variances()].map(|matrix| {
                let rows = matrix
                    .to_slice()
                    .expect("a mixture is row-major")
                    .chunks(matrix.ncols());
                Vec::from_iter(rows.map(|row| &row[..columns])).concat()
            })
        };
        let parts = [leading(background.dimensions()), leading(aligned)];
        let [whole, aligned] = parts.each_ref().map(|[means, variances]| Parameters {
            weights: &weights,
            means,
            variances,
        });
        Ok(Self {
            aligner: Aligner::new(whole, aligned),
            background,
        })
    }

    /// Extends a model of the first columns of `frames` to all of them, by one step of EM.
    ///
    /// # Errors
    ///
    /// If there are no frames, they have fewer columns than `aligner`, or a value is not finite.
    pub fn fit(aligner: &Gmm, frames: ArrayView2<'_, f32>) -> Result<Self, Error> {
        let (components, dimensions) = (aligner.components(), frames.ncols());
        let mean = frames.mean_axis(Axis(0));
        let mean = mean.unwrap_or_else(|| Array1::zeros(dimensions));
        let mut counts = Array1::<f64>::zeros(components);
        let mut first = Array2::<f64>::zeros((components, dimensions));
        let mut second = first.clone();
        for block in frames.axis_chunks_iter(Axis(0), BLOCK) {
            let posteriors = posteriors(aligner, block)?;
            // Centred, so that the squares do not cancel in f32.
            let block = &block - &mean;
            counts += &posteriors.sum_axis(Axis(0)).mapv(f64::from);
            first += &product(posteriors.t(), block.view()).mapv(f64::from);
            second += &product(posteriors.t(), block.pow2().view()).mapv(f64::from);
        }
        let (zeros, ones) = (Array2::zeros(first.dim()), Array2::ones(first.dim()));
        let unused = Gmm::new(aligner.weights().to_owned(), zeros, ones)?;
        let statistics = Statistics::new(counts, first, Some(second))?;
        let centred = em::maximization(&unused, &statistics, &Floors::default())?;
        let (weights, variances) = (centred.weights().to_owned(), centred.variances().to_owned());
        let background = Gmm::new(weights, &centred.means() + &mean, variances)?;
        Self::new(background, aligner.dimensions())
    }

    /// The mixture, in all its dimensions.
    pub fn gmm(&self) -> &Gmm {
        &self.background
    }

    /// The statistics of frames by dimensions, less the `channel_share`, from 0 to 1, of the one
    /// shift of all frames that best explains them.
    ///
    /// A microphone adds such a bias to cepstra. Unlike cepstral mean subtraction, this
    /// maximum-likelihood estimate does not depend on which sounds were spoken. Part of the bias
    /// is the voice's own, so removing all of it loses accuracy.
    ///
    /// It is made for speed on a few seconds of speech. Sums are `f32`, and posteriors below 2⁻¹³
    /// of a frame's largest count as zero. On x86 the others come from 16-bit integers, and err by
    /// a few parts in a thousand. [`Gmm::statistics`] is exact.
    ///
    /// # Errors
    ///
    /// If the frames do not have the model's dimensions, an aligned value is not finite or
    /// overflows, or the share is out of range.
    pub fn statistics(
        &self,
        frames: ArrayView2<'_, f32>,
        channel_share: f32,
    ) -> Result<BaumWelch, Error> {
        let shape = self.background.means().dim();
        Error::check_shape((shape.0, frames.ncols()), shape)?;
        let is_valid = (0.0..=1.0).contains(&channel_share);
        check(is_valid, "the share", channel_share.into(), "from 0 to 1")?;
        let frames = frames.as_standard_layout();
        let values = frames.as_slice().expect("the layout is standard");
        let (mut counts, mut sums) = (vec![0.0; shape.0], vec![0.0; shape.0 * shape.1]);
        if !(self.aligner).statistics(values, channel_share, &mut counts, &mut sums) {
            let value = values.iter().max_by_key(|value| value.abs().to_bits());
            let value = value.map_or(f64::NAN, |&value| value.into());
            check(false, "a frame's value", value, "within the model's reach")?;
        }
        Ok(BaumWelch {
            counts: counts.into(),
            sums: Array2::from_shape_vec(shape, sums).expect("each component has its row"),
        })
    }

    /// The column w^¼/(n + r) that turns [`BaumWelch::sums`] into a speaker's supervector: relevance
    /// MAP of the means with the factor r, scaled by the fourth root of the mixture's weights.
    ///
    /// # Errors
    ///
    /// If there is not one count for each component.
    pub fn map_gains(
        &self,
        counts: ArrayView1<'_, f32>,
        relevance: f32,
    ) -> Result<Array2<f32>, Error> {
        Error::check_shape((counts.len(), 1), (self.background.components(), 1))?;
        let gains = self.background.weights().sqrt().sqrt() / (&counts + relevance);
        Ok(gains.insert_axis(Axis(1)))
    }
}

fn posteriors(aligner: &Gmm, frames: ArrayView2<'_, f32>) -> Result<Array2<f32>, Error> {
    let aligned = aligner.dimensions().min(frames.ncols());
    Ok(aligner.posteriors(frames.slice_axis(Axis(1), (..aligned).into()))?)
}
