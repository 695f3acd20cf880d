//! The network's shape and weights, and a stream's way through it.

use std::sync::LazyLock;

use crate::features::{FILTERS, Row};
use crate::layers::{CHANNELS, Convolution, Dense, Step, Taps, relu};

/// A patch is so many mel filters of the four rows of a step and the step before it.
const PATCH: usize = 16;
const PATCH_INPUTS: usize = 4 * 2 * PATCH;
const PATCH_HOP: usize = 8;
const PATCHES: usize = (FILTERS - PATCH) / PATCH_HOP + 1;
const PATCH_CHANNELS: usize = 32;

const LAYERS: [Taps; 5] = [
    Taps {
        dilation: 1,
        ahead: 1,
    },
    Taps {
        dilation: 2,
        ahead: 2,
    },
    Taps {
        dilation: 6,
        ahead: 0,
    },
    Taps {
        dilation: 12,
        ahead: 0,
    },
    Taps {
        dilation: 3,
        ahead: 3,
    },
];

/// The sum of the layers' look-aheads.
pub(crate) const STEPS_AHEAD: usize = 6;

struct Weights {
    patch: Dense,
    merge: Dense,
    layers: [Dense; LAYERS.len()],
    output: Dense,
}

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    // A bfloat16 is the upper half of an f32.
    let halves = include_bytes!("../weights.bin").as_chunks().0.iter();
    let values = &mut halves.map(|&[low, high]| f32::from_le_bytes([0, 0, low, high]));
    Weights {
        patch: Dense::read(values, PATCH_INPUTS, PATCH_CHANNELS),
        merge: Dense::read(values, PATCHES * PATCH_CHANNELS, CHANNELS),
        layers: LAYERS.map(|_| Dense::read(values, Taps::INPUTS, CHANNELS)),
        output: Dense::read(values, CHANNELS, 2),
    }
});

/// The two rows of a step. `None` is digital silence.
pub(crate) type Input = [Option<Row>; 2];

#[derive(Clone, Debug)]
pub(crate) struct Network {
    previous: Input,
    layers: [Convolution; LAYERS.len()],
}

impl Network {
    pub(crate) fn new() -> Self {
        Self {
            previous: [None; 2],
            layers: std::array::from_fn(|i| Convolution::new(&WEIGHTS.layers[i], LAYERS[i])),
        }
    }

    /// Takes steps, and gives the probability of each row up to [`STEPS_AHEAD`] before their end.
    pub(crate) fn push(&mut self, inputs: &[Input]) -> Vec<f32> {
        let steps = self.embed(inputs);
        let steps = self
            .layers
            .iter_mut()
            .fold(steps, |steps, layer| layer.push(steps));
        let last: Vec<_> = steps.iter().map(|step| step.channels.map(relu)).collect();
        let logits = WEIGHTS.output.apply(last.as_flattened());
        let audible = steps.iter().flat_map(|step| step.audible);
        audible
            .zip(logits)
            .map(|(audible, logit)| if audible { sigmoid(logit) } else { 0.0 })
            .collect()
    }

    /// Slides the patch filters along the frequency axis, and merges what they find.
    fn embed(&mut self, inputs: &[Input]) -> Vec<Step> {
        let Some(last) = inputs.last() else {
            return Vec::new();
        };
        let mut patches = Vec::with_capacity(inputs.len() * PATCHES * PATCH_INPUTS);
        for (before, now) in [&self.previous].into_iter().chain(inputs).zip(inputs) {
            let rows = [&before[0], &before[1], &now[0], &now[1]]
                .map(|row| row.as_ref().unwrap_or(&[[0.0; FILTERS]; 2]));
            for first in (0..PATCHES).map(|patch| patch * PATCH_HOP) {
                for spectrum in rows.into_iter().flatten() {
                    patches.extend_from_slice(&spectrum[first..][..PATCH]);
                }
            }
        }
        self.previous = *last;

        let mut found = WEIGHTS.patch.apply(&patches);
        found.iter_mut().for_each(|value| *value = relu(*value));
        let merged = WEIGHTS.merge.apply(&found);
        let step = |(input, values): (&Input, _)| {
            let audible = input.each_ref().map(Option::is_some);
            Step {
                audible,
                ..Step::SILENT
            }
            .plus(values)
        };
        inputs
            .iter()
            .zip(merged.chunks_exact(CHANNELS))
            .map(step)
            .collect()
    }
}

fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}
