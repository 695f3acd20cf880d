//! The two kinds of layer: dense, and a streaming convolution over time.

use std::fmt;

use sonoid_simd::{Matrix, multiply_add};

/// The width of the convolutions.
pub(crate) const CHANNELS: usize = 64;
const TAPS: usize = 3;

/// y = x·W + b.
pub(crate) struct Dense {
    /// Inputs by outputs.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Dense {
    /// Takes the weights and then the bias from `values`.
    pub(crate) fn read(
        values: &mut impl Iterator<Item = f32>,
        inputs: usize,
        outputs: usize,
    ) -> Self {
        Self {
            weights: values.take(inputs * outputs).collect(),
            bias: values.take(outputs).collect(),
        }
    }

    /// Maps whole rows. Each result has the same bits however many rows come with it.
    pub(crate) fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.weights.len() / self.bias.len(), self.bias.len());
        let count = rows.len() / inputs;
        if count == 1 {
            // The product's path for a single row rounds differently.
            return self.apply(&rows.repeat(2)).split_off(outputs);
        }
        let mut out = self.bias.repeat(count);
        let weights = Matrix::new(&self.weights, inputs, outputs);
        multiply_add(Matrix::new(rows, count, inputs), weights, &mut out);
        out
    }
}

impl fmt::Debug for Dense {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Dense({} outputs)", self.bias.len())
    }
}

pub(crate) fn relu(value: f32) -> f32 {
    value.max(0.0)
}

/// The network's state at one step of 40 ms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) channels: [f32; CHANNELS],
    /// Which of its two rows are more than digital silence.
    pub(crate) audible: [bool; 2],
}

impl Step {
    pub(crate) const SILENT: Self = Self {
        channels: [0.0; CHANNELS],
        audible: [false; 2],
    };

    /// Adds to the channels, unless the step is silent: silence stays zero in every layer.
    pub(crate) fn plus(mut self, values: &[f32]) -> Self {
        if self.audible.contains(&true) {
            for (channel, value) in self.channels.iter_mut().zip(values) {
                *channel += value;
            }
        }
        self
    }
}

/// Where the three taps of a convolution lie, in steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Taps {
    pub(crate) dilation: usize,
    /// How far the last tap is ahead of the step that is computed.
    pub(crate) ahead: usize,
}

impl Taps {
    pub(crate) const INPUTS: usize = TAPS * CHANNELS;

    fn span(self) -> usize {
        (TAPS - 1) * self.dilation
    }

    fn behind(self) -> usize {
        self.span() - self.ahead
    }
}

/// A residual convolution, x + dense(relu(taps of x)), with the steps that it still needs.
#[derive(Clone, Debug)]
pub(crate) struct Convolution {
    dense: &'static Dense,
    taps: Taps,
    held: Vec<Step>,
}

impl Convolution {
    pub(crate) fn new(dense: &'static Dense, taps: Taps) -> Self {
        let held = vec![Step::SILENT; taps.behind()];
        Self { dense, taps, held }
    }

    /// Takes steps, and gives those whose last tap has now arrived.
    pub(crate) fn push(&mut self, mut steps: Vec<Step>) -> Vec<Step> {
        self.held.append(&mut steps);
        let mut inputs = Vec::with_capacity(TAPS * self.held.len());
        for window in self.held.windows(self.taps.span() + 1) {
            let taps = window.iter().step_by(self.taps.dilation);
            inputs.extend(taps.map(|tap| tap.channels.map(relu)));
        }
        let outputs = self.dense.apply(inputs.as_flattened());
        let residuals = self.held[self.taps.behind()..].iter();
        steps.extend(
            residuals
                .zip(outputs.chunks_exact(CHANNELS))
                .map(|(step, values)| step.plus(values)),
        );
        self.held.drain(..steps.len());
        steps
    }
}
