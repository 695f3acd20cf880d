//! Samples, mel energies and speech flags, kept in step.

use std::ops::Range;

use ndarray::ArrayView2;
use sonoid_dsp::MelPlan;

/// Frames of one plan. Each has its energies, its flag, and the hop of samples that it starts with.
#[derive(Clone, Debug)]
pub(super) struct Frames {
    hop: usize,
    filters: usize,
    pub(super) samples: Vec<f32>,
    pub(super) energies: Vec<f32>,
    pub(super) is_speech: Vec<bool>,
}

impl Frames {
    pub(super) fn new(mel: &MelPlan) -> Self {
        Self {
            hop: mel.settings().hop,
            filters: mel.filters(),
            samples: Vec::new(),
            energies: Vec::new(),
            is_speech: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.is_speech.len()
    }

    pub(super) fn energies(&self) -> ArrayView2<'_, f32> {
        let shape = (self.len(), self.filters);
        ArrayView2::from_shape(shape, &self.energies).expect("each flag has its energies")
    }

    /// Appends some of another's frames.
    pub(super) fn extend(&mut self, other: &Self, frames: Range<usize>) {
        self.samples
            .extend(&other.samples[scale(&frames, self.hop)]);
        self.energies
            .extend(&other.energies[scale(&frames, self.filters)]);
        self.is_speech.extend(&other.is_speech[frames]);
    }

    pub(super) fn remove(&mut self, frames: Range<usize>) {
        self.samples.drain(scale(&frames, self.hop));
        self.energies.drain(scale(&frames, self.filters));
        self.is_speech.drain(frames);
    }

    /// Takes out the first `count` frames.
    pub(super) fn take(&mut self, count: usize) -> Self {
        Self {
            samples: split_front(&mut self.samples, count * self.hop),
            energies: split_front(&mut self.energies, count * self.filters),
            is_speech: split_front(&mut self.is_speech, count),
            ..*self
        }
    }
}

fn scale(frames: &Range<usize>, width: usize) -> Range<usize> {
    frames.start * width..frames.end * width
}

fn split_front<T>(values: &mut Vec<T>, count: usize) -> Vec<T> {
    let rest = values.split_off(count);
    std::mem::replace(values, rest)
}
