//! Removing a constant offset.

use std::f64::consts::TAU;

use sonoid_simd::spectrum::{RUN, high_pass_runs};

use crate::error::{Result, check_rate, check_samples};

const CORNER_HZ: f64 = 10.0;

/// What is left of the filter's decay is set to zero below this, so that digital silence stays
/// silent and no slow subnormal number arises.
const NEGLIGIBLE: f32 = 1e-12;

/// A streaming high-pass filter at 10 Hz: yₙ = xₙ − xₙ₋₁ + r yₙ₋₁.
///
/// The first sample is taken to have been there for ever, so an offset leaves no click at the
/// start. Put it before a [`Resampler`](crate::Resampler), whose edges would make one.
#[derive(Clone, Debug)]
pub struct DcBlocker {
    /// r, r², and so on.
    decay: [f32; RUN],
    previous: Option<f32>,
    /// The output before this run, and the response to the `done` samples of this run alone.
    carried: f32,
    fresh: f32,
    done: usize,
}

impl DcBlocker {
    /// A filter at the start of a stream.
    ///
    /// # Errors
    ///
    /// If the rate is outside [`SAMPLE_RATES`](crate::SAMPLE_RATES).
    pub fn new(sample_rate: u32) -> Result<Self> {
        check_rate(sample_rate)?;
        let step = -TAU * CORNER_HZ / f64::from(sample_rate);
        Ok(Self {
            decay: std::array::from_fn(|n| (step * (n + 1) as f64).exp() as f32),
            previous: None,
            carried: 0.0,
            fresh: 0.0,
            done: 0,
        })
    }

    /// Filters the next samples in place. The result does not depend on how the stream is cut.
    ///
    /// # Errors
    ///
    /// [`Error::BadSample`](crate::Error::BadSample) if a sample is not a number in range. The
    /// samples and the filter are then as they were.
    pub fn apply(&mut self, samples: &mut [f32]) -> Result<()> {
        check_samples(samples)?;
        let (head, rest) = samples.split_at_mut(samples.len().min(RUN - self.done));
        self.continue_run(head);
        let (squares, rest) = rest.split_at_mut(rest.len() / (RUN * RUN) * (RUN * RUN));
        self.whole_runs(squares.as_chunks_mut().0);
        rest.chunks_mut(RUN).for_each(|run| self.continue_run(run));
        Ok(())
    }

    /// The recursion restarts with each run, so that many can be taken at once.
    fn whole_runs(&mut self, runs: &mut [[f32; RUN]]) {
        let (Some(&[.., last]), Some(previous)) = (runs.last(), self.previous) else {
            return;
        };
        high_pass_runs(previous, self.decay[0], runs.as_chunks_mut().0);
        for run in runs {
            let (fresh, carried) = (*run, self.carried);
            *run = std::array::from_fn(|n| fresh[n] + self.decay[n] * carried);
            self.carry(fresh[RUN - 1]);
        }
        self.previous = Some(last);
    }

    fn carry(&mut self, fresh: f32) {
        let last = fresh + self.decay[RUN - 1] * self.carried;
        self.carried = if last.abs() < NEGLIGIBLE { 0.0 } else { last };
    }

    fn continue_run(&mut self, samples: &mut [f32]) {
        let Some(&first) = samples.first() else {
            return;
        };
        let (mut previous, mut fresh) = (self.previous.unwrap_or(first), self.fresh);
        for (sample, decay) in samples.iter_mut().zip(&self.decay[self.done..]) {
            fresh = (*sample - previous) + self.decay[0] * fresh;
            previous = *sample;
            *sample = fresh + decay * self.carried;
        }
        (self.previous, self.fresh) = (Some(previous), fresh);
        self.done += samples.len();
        if self.done == RUN {
            self.carry(fresh);
            (self.fresh, self.done) = (0.0, 0);
        }
    }
}
