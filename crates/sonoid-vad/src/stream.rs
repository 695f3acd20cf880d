//! Frames in, probabilities out, however the stream is cut.

use ndarray::ArrayView2;
use sonoid_dsp::Error;

use crate::features::{FILTERS, Features, Spectrum, level};
use crate::network::{Input, Network, STEPS_AHEAD};

/// Frames overlap by three quarters, so every second one says enough. It is a row of the input.
const ROW_FRAMES: usize = 2;
const STEP_FRAMES: usize = 2 * ROW_FRAMES;

/// Steps that go through the network together. Their patches fit the second cache level.
const BLOCK_STEPS: usize = 96;

/// The detector on a stream. It gives, bit for bit, what [`probabilities`](crate::probabilities)
/// gives for the whole, and its memory does not grow.
///
/// ```
/// use sonoid_vad::{Vad, plan};
///
/// let (mut mel, mut vad) = (plan().stream(), Vad::new());
/// let mut probabilities = Vec::new();
/// for buffer in vec![0.0; 16_000].chunks(512) {
///     probabilities.extend(vad.push(mel.push(buffer)?.view())?);
/// }
/// probabilities.extend(vad.finish());
/// assert_eq!(probabilities, [0.0; 97]);
/// # Ok::<(), sonoid_dsp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vad {
    features: Features,
    network: Network,
    /// The frames of an incomplete step.
    pending: Vec<Spectrum>,
    /// Frames that have no probability yet. It is 0 only until the first sound.
    owed: usize,
}

impl Vad {
    /// A frame's probability is given at the latest when so many more frames have been pushed.
    pub const LOOK_AHEAD_FRAMES: usize = (STEPS_AHEAD + 1) * STEP_FRAMES - 1;

    /// A detector at the start of a stream.
    pub fn new() -> Self {
        Self {
            features: Features::new(),
            network: Network::new(),
            pending: Vec::new(),
            owed: 0,
        }
    }

    /// Takes the next energies of [`plan`](crate::plan), frames by filters. Returns the
    /// probabilities that follow those already given; there may be none.
    ///
    /// # Errors
    ///
    /// If there are not 80 columns, or an energy is not from 0 to 1e32. The stream is then as it
    /// was.
    pub fn push(&mut self, energies: ArrayView2<'_, f32>) -> Result<Vec<f32>, Error> {
        let values = crate::plan().checked_energies(energies)?;
        let frames = values.as_chunks().0;
        // Steps count from the first sound, so that leading silence does not shift them.
        let silent = frames
            .iter()
            .take_while(|frame| self.owed == 0 && level(frame).is_none())
            .count();
        let mut probabilities = vec![0.0; silent];
        for block in frames[silent..].chunks(BLOCK_STEPS * STEP_FRAMES) {
            let given = self.run(block);
            self.owed = self.owed + block.len() - given.len();
            probabilities.extend(given);
        }
        Ok(probabilities)
    }

    /// Ends the stream, and returns the probabilities of its last frames. To look at an unfinished
    /// end, finish a clone.
    pub fn finish(mut self) -> Vec<f32> {
        let mut probabilities = self.run(&[[0.0; FILTERS]; Self::LOOK_AHEAD_FRAMES]);
        probabilities.truncate(self.owed);
        probabilities
    }

    fn run(&mut self, frames: &[Spectrum]) -> Vec<f32> {
        self.pending.extend_from_slice(frames);
        let steps = self.pending.as_chunks::<STEP_FRAMES>().0.iter();
        let inputs: Vec<Input> = steps
            .map(|step| [&step[0], &step[ROW_FRAMES]].map(|frame| self.features.push(frame)))
            .collect();
        self.pending.drain(..inputs.len() * STEP_FRAMES);
        let rows = self.network.push(&inputs).into_iter();
        rows.flat_map(|probability| [probability; ROW_FRAMES])
            .collect()
    }
}

impl Default for Vad {
    fn default() -> Self {
        Self::new()
    }
}
