//! A time-delay network from mel energies to d-vectors. `train_dvectors.py` has its twin.

use std::sync::LazyLock;

use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis};
use sonoid_dsp::{Compression, Error};
use sonoid_simd::{Matrix, multiply, multiply_add};

pub(crate) const FILTERS: usize = 80;
/// The frames of 10 ms in a step of the network, which reads the first and the third.
pub(crate) const STEP_FRAMES: usize = 4;
pub(crate) const STEP_INPUTS: usize = 2 * FILTERS;
pub(crate) const DIMENSIONS: usize = 96;

const CHANNELS: usize = 128;
const HIDDEN: usize = 512;
const DILATIONS: [usize; 2] = [1, 2];
/// Applied to a spectrum whose mean is 1.
const COMPRESSION: Compression = Compression::Log { floor: 1e-4 };

/// y = x·W + b.
struct Dense {
    /// Inputs by outputs.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Dense {
    fn apply(&self, rows: ArrayView2<'_, f32>) -> Array2<f32> {
        let ((count, inputs), outputs) = (rows.dim(), self.bias.len());
        let rows = rows.to_slice().expect("the layers' rows are contiguous");
        let mut out = self.bias.repeat(count);
        let weights = Matrix::new(&self.weights, inputs, outputs);
        multiply_add(Matrix::new(rows, count, inputs), weights, &mut out);
        Array2::from_shape_vec((count, outputs), out).expect("each row has its outputs")
    }

    fn rectified(&self, rows: ArrayView2<'_, f32>) -> Array2<f32> {
        self.apply(rows).mapv_into(|value| value.max(0.0))
    }
}

struct Weights {
    input: Dense,
    convolutions: [Dense; DILATIONS.len()],
    hidden: Dense,
    output: Dense,
}

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    // The upper halves of `f32`s, layer by layer: the weights and then the bias.
    let halves = include_bytes!("../weights.bin").as_chunks().0.iter();
    let values = &mut halves.map(|&half| f32::from_bits(u32::from(u16::from_le_bytes(half)) << 16));
    let mut dense = |inputs: usize, outputs: usize| Dense {
        weights: values.take(inputs * outputs).collect(),
        bias: values.take(outputs).collect(),
    };
    Weights {
        input: dense(STEP_INPUTS, CHANNELS),
        convolutions: DILATIONS.map(|_| dense(3 * CHANNELS, CHANNELS)),
        hidden: dense(CHANNELS, HIDDEN),
        output: dense(HIDDEN, DIMENSIONS),
    }
});

/// Appends a frame's spectrum without its level, so that loudness is no cue.
pub(crate) fn push_spectrum(inputs: &mut Vec<f32>, energies: &[f32]) {
    let mean = energies.iter().sum::<f32>() / FILTERS as f32;
    let gain = mean.max(f32::MIN_POSITIVE).recip();
    inputs.extend(energies.iter().map(|energy| energy * gain));
}

/// From the spectra of consecutive steps to a d-vector for each group of them, of so many steps.
pub(crate) fn d_vectors(spectra: Vec<f32>, groups: &[usize]) -> Result<Array2<f32>, Error> {
    let steps = spectra.len() / STEP_INPUTS;
    let mut inputs = Array2::from_shape_vec((steps, STEP_INPUTS), spectra).expect("whole steps");
    COMPRESSION.apply(inputs.view_mut(), 1.0)?;

    let mut channels = WEIGHTS.input.rectified(inputs.view());
    for (layer, dilation) in WEIGHTS.convolutions.iter().zip(DILATIONS) {
        channels += &layer.rectified(taps(channels.view(), dilation).view());
    }
    let hidden = WEIGHTS.hidden.rectified(channels.view());

    let (mut pooled, mut rows) = (Array2::zeros((groups.len(), HIDDEN)), hidden.outer_iter());
    for (mut mean, &length) in pooled.outer_iter_mut().zip(groups) {
        for row in rows.by_ref().take(length) {
            mean.scaled_add((length as f32).recip(), &row);
        }
    }
    let mut vectors = WEIGHTS.output.apply(pooled.view());
    vectors.outer_iter_mut().for_each(normalize);
    Ok(vectors)
}

/// Each step's channels between those of the steps `dilation` before and after it, or zeros.
fn taps(channels: ArrayView2<'_, f32>, dilation: usize) -> Array2<f32> {
    let steps = channels.nrows();
    let mut padded = Array2::zeros((steps + 2 * dilation, CHANNELS));
    padded
        .slice_axis_mut(Axis(0), (dilation..dilation + steps).into())
        .assign(&channels);
    let mut taps = Array2::zeros((steps, 3 * CHANNELS));
    for (tap, mut columns) in taps.axis_chunks_iter_mut(Axis(1), CHANNELS).enumerate() {
        columns
            .assign(&padded.slice_axis(Axis(0), (tap * dilation..tap * dilation + steps).into()));
    }
    taps
}

/// Scales a vector to unit length, unless it is zero.
pub(crate) fn normalize(mut vector: ArrayViewMut1<'_, f32>) {
    vector *= vector.dot(&vector).sqrt().max(1e-12).recip();
}

/// The dot product of each row of `a` with each row of `b`.
pub(crate) fn products(a: ArrayView2<'_, f32>, b: ArrayView2<'_, f32>) -> Array2<f32> {
    fn matrix(rows: ArrayView2<'_, f32>) -> Matrix<'_> {
        let values = rows.to_slice().expect("d-vectors are contiguous");
        Matrix::new(values, rows.nrows(), DIMENSIONS)
    }
    let mut out = vec![0.0; a.nrows() * b.nrows()];
    multiply(matrix(a), matrix(b).transposed(), &mut out);
    Array2::from_shape_vec((a.nrows(), b.nrows()), out).expect("each pair has a product")
}
