//! Frame-level likelihood normalisation.

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_axis, check_finite, check_range, state_size};
use crate::path::larger;

/// The settings of Zheng, Zhang and Xu's frame-level normalisation (their equations 12 to 17).
///
/// In each frame the speakers' log-likelihoods are scaled to *p* between 0 (the worst) and 1 (the
/// best), then bent into *S* = *p<sup>q</sup>* / (*p<sup>q</sup>* + *A*). Where *S* is more than
/// α/2 from the speaker's mean *S* over the previous *K* frames, it moves by α towards that mean.
/// So no frame, however unlikely, can outweigh many others.
///
/// The paper gives α = 0.05 and no other value. Early frames use the history that exists, and a
/// frame in which all speakers score the same gives each *p* = 0.
///
/// A normalised score depends on who else is scored: it can rank speakers, but it cannot accept
/// or reject one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FrameNormalization {
    /// *q*, from 1 to 64. Higher values give more of a frame to its best speakers. Default 1.
    pub exponent: u32,
    /// *A*, from 0.001 to 1000. Default 1.
    pub offset: f32,
    /// *K*, from 1 to 1000. Default 5.
    pub history_frames: usize,
    /// α, from 0 (no smoothing) to 1. Default 0.05.
    pub smoothing: f32,
}

impl Default for FrameNormalization {
    fn default() -> Self {
        Self {
            exponent: 1,
            offset: 1.0,
            history_frames: 5,
            smoothing: 0.05,
        }
    }
}

impl FrameNormalization {
    fn check(&self) -> Result<(), Error> {
        let (q, a, alpha) = (self.exponent, self.offset, self.smoothing);
        let k = self.history_frames;
        check_range((1..=64).contains(&q), "exponent", q.into(), "from 1 to 64")?;
        let holds = (0.001..=1000.0).contains(&a);
        check_range(holds, "offset", a.into(), "from 0.001 to 1000")?;
        let holds = (1..=1000).contains(&k);
        check_range(holds, "history_frames", k as f64, "from 1 to 1000")?;
        let holds = (0.0..=1.0).contains(&alpha);
        check_range(holds, "smoothing", alpha.into(), "from 0 to 1")
    }
}

/// Adds up frame scores under a [`FrameNormalization`], as they arrive.
///
/// Its memory does not grow with the number of frames, and how the frames are cut into calls does
/// not change the totals.
#[derive(Clone, Debug)]
pub struct FrameNormalizer {
    settings: FrameNormalization,
    /// `[K, speakers]`: a ring of the latest *S*, with zeros where there is none yet.
    history: Vec<f32>,
    /// The present frame's *S*.
    current: Vec<f32>,
    scratch: Vec<f32>,
    totals: Vec<f64>,
    frames: u64,
}

impl FrameNormalizer {
    /// Starts with no frames.
    ///
    /// # Errors
    ///
    /// If a setting is outside its range, or *K* times speakers exceeds 2²⁷.
    pub fn new(settings: FrameNormalization, speakers: usize) -> Result<Self, Error> {
        settings.check()?;
        let name = "history_frames times speakers";
        Ok(Self {
            settings,
            history: vec![0.0; state_size(name, settings.history_frames, speakers)?],
            current: vec![0.0; speakers],
            scratch: vec![0.0; speakers],
            totals: vec![0.0; speakers],
            frames: 0,
        })
    }

    /// Takes the next frames' log-likelihoods, as `[frames, speakers]`.
    ///
    /// # Errors
    ///
    /// If the shape is wrong or a score is not finite. Nothing is added then.
    pub fn push(&mut self, scores: ArrayView2<'_, f32>) -> Result<(), Error> {
        check_axis("speakers", scores.ncols(), self.totals.len())?;
        check_finite(&scores)?;
        if self.totals.is_empty() {
            self.frames = self.frames.saturating_add(scores.nrows() as u64);
            return Ok(());
        }
        let scores = scores.as_standard_layout();
        let flat = scores.as_slice().expect("standard layout is contiguous");
        for frame in flat.chunks_exact(self.totals.len()) {
            self.scale(frame);
            self.bend();
            self.smooth_and_add();
        }
        Ok(())
    }

    /// Each speaker's score over the frames so far; zeros before the first.
    pub fn totals(&self) -> Array1<f64> {
        self.totals.clone().into()
    }

    /// The number of frames so far.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Equations 12 and 13, into `scratch`.
    fn scale(&mut self, frame: &[f32]) {
        let (low, high) = frame.iter().fold((f32::MAX, f32::MIN), |(low, high), &x| {
            (if x < low { x } else { low }, larger(high, x))
        });
        // In f64, where the range of finite f32 values neither overflows nor has no inverse.
        let (low, range) = (f64::from(low), f64::from(high) - f64::from(low));
        let scale = if range > 0.0 { range.recip() } else { 0.0 };
        for (p, &score) in self.scratch.iter_mut().zip(frame) {
            *p = ((f64::from(score) - low) * scale) as f32;
        }
    }

    /// Equation 14, from `scratch` into `current`. The power is taken by squaring, one pass over
    /// the speakers at a time, because a call to `powi` for each would not be vectorised.
    fn bend(&mut self) {
        let FrameNormalization {
            exponent, offset, ..
        } = self.settings;
        self.current.copy_from_slice(&self.scratch);
        for bit in (0..exponent.ilog2()).rev() {
            let odd = (exponent >> bit) & 1 == 1;
            for (power, &p) in self.current.iter_mut().zip(&self.scratch) {
                *power *= if odd { *power * p } else { *power };
            }
        }
        for power in &mut self.current {
            *power /= *power + offset;
        }
    }

    /// Equations 15 to 17.
    fn smooth_and_add(&mut self) {
        let speakers = self.totals.len();
        let ring = self.settings.history_frames as u64;
        let known = self.frames.min(ring) as f32;
        // The first frame has no history to move towards.
        let alpha = self.settings.smoothing * known.min(1.0);
        let share = known.max(1.0).recip();

        self.scratch.fill(0.0);
        for past in self.history.chunks_exact(speakers) {
            for (sum, &s) in self.scratch.iter_mut().zip(past) {
                *sum += s;
            }
        }
        for ((total, &s), &sum) in self.totals.iter_mut().zip(&self.current).zip(&self.scratch) {
            let change = s - sum * share;
            let far = change.abs() > alpha / 2.0;
            *total += f64::from(s - if far { alpha.copysign(change) } else { 0.0 });
        }

        let slot = (self.frames % ring) as usize;
        self.history[slot * speakers..][..speakers].copy_from_slice(&self.current);
        self.frames += 1;
    }
}
