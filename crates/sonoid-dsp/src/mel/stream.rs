//! Mel energies of samples that arrive in pieces.

use ndarray::Array2;

use super::MelPlan;
use crate::error::{Result, check_samples};

/// Takes samples in pieces of any size and gives, bit for bit, the frames of
/// [`MelPlan::energies`]. It holds less than a frame of samples.
#[derive(Clone, Debug)]
pub struct MelStream {
    plan: MelPlan,
    /// The sample before `pending`, for pre-emphasis.
    previous: f32,
    pending: Vec<f32>,
}

impl MelStream {
    pub(super) fn new(plan: MelPlan) -> Self {
        Self {
            plan,
            previous: 0.0,
            pending: Vec::new(),
        }
    }

    /// The frames that `samples` complete, frames by filters; there may be none.
    ///
    /// # Errors
    ///
    /// [`Error::BadSample`](crate::Error::BadSample) if a sample is not a number in range. The
    /// stream is then as it was.
    pub fn push(&mut self, samples: &[f32]) -> Result<Array2<f32>> {
        check_samples(samples)?;
        let joined;
        let samples = if self.pending.is_empty() {
            samples
        } else {
            joined = [&self.pending, samples].concat();
            &joined
        };
        let energies = self.plan.energies_after(self.previous, samples)?;
        let (used, rest) = samples.split_at(energies.nrows() * self.plan.settings().hop);
        self.previous = used.last().copied().unwrap_or(self.previous);
        rest.clone_into(&mut self.pending);
        Ok(energies)
    }
}
