//! Choosing among a speaker's models for different signal-to-noise ratios.

use ndarray::{Array1, ArrayView3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_axis, check_finite, check_range, state_size};
use crate::path::{check_switch_cost, larger, stay_or_switch};

/// How often a speaker's SNR level may change while a clip is scored.
///
/// Below, *f<sub>k</sub>*(*t*) is the log-likelihood of frame *t* under the speaker's model for
/// level *k*. With one level, every choice gives the plain sum over frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum LevelSelection {
    /// One level for the whole clip: max<sub>*k*</sub> Σ<sub>*t*</sub> *f<sub>k</sub>*(*t*).
    /// This is equation 4 of Yoshida, Takagi and Ozeki.
    #[default]
    Whole,
    /// One level for each block, summed over the blocks: their equation 7. A last, shorter block
    /// counts too.
    Blocks {
        /// Frames in a block, at least 1.
        frames: usize,
    },
    /// The best sequence of levels, where each change costs a fixed amount of log-likelihood. A
    /// cost of zero equals blocks of one frame, and an infinite cost equals [`Self::Whole`].
    BestPath {
        /// The cost of a change, in the units of the frame scores; 0 or more.
        switch_cost: f64,
    },
}

/// Adds up one band's frame scores under a [`LevelSelection`], as they arrive.
///
/// It holds one number for each level and speaker however many frames it has seen, and how the
/// frames are cut into calls does not change the totals.
#[derive(Clone, Debug)]
pub struct LevelSelector {
    selection: LevelSelection,
    levels: usize,
    /// `[levels, speakers]`: the best total of the frames so far that ends on each level.
    totals: Vec<f64>,
    /// Scratch space for each speaker's best level.
    best: Vec<f64>,
    frames: u64,
}

impl LevelSelector {
    /// Starts with no frames, for speakers who each have a model for every level.
    ///
    /// # Errors
    ///
    /// If there are no levels, levels times speakers exceeds 2²⁷, a block has no frames, or the
    /// switching cost is negative or NaN.
    pub fn new(selection: LevelSelection, levels: usize, speakers: usize) -> Result<Self, Error> {
        match selection {
            LevelSelection::Whole => {}
            LevelSelection::Blocks { frames } => {
                check_range(frames > 0, "the block length", 0.0, "at least 1 frame")?;
            }
            LevelSelection::BestPath { switch_cost } => check_switch_cost(switch_cost)?,
        }
        check_range(levels > 0, "the number of levels", 0.0, "at least 1")?;
        Ok(Self {
            selection,
            levels,
            totals: vec![0.0; state_size("levels times speakers", levels, speakers)?],
            best: vec![0.0; speakers],
            frames: 0,
        })
    }

    /// Takes the next frames' scores, as `[frames, levels, speakers]`.
    ///
    /// # Errors
    ///
    /// If the shape is wrong or a score is not finite. Nothing is added then.
    pub fn push(&mut self, scores: ArrayView3<'_, f32>) -> Result<(), Error> {
        let (frames, levels, speakers) = scores.dim();
        check_axis("levels", levels, self.levels)?;
        check_axis("speakers", speakers, self.best.len())?;
        check_finite(&scores)?;
        if speakers == 0 {
            self.frames = self.frames.saturating_add(frames as u64);
            return Ok(());
        }
        let scores = scores.as_standard_layout();
        let flat = scores.as_slice().expect("standard layout is contiguous");
        for frame in flat.chunks_exact(self.totals.len()) {
            if let Some(cost) = self.next_switch_cost() {
                self.allow_switch(cost);
            }
            for (total, &score) in self.totals.iter_mut().zip(frame) {
                *total += f64::from(score);
            }
            self.frames += 1;
        }
        Ok(())
    }

    /// Each speaker's score over the frames so far; zeros before the first.
    pub fn totals(&self) -> Array1<f64> {
        let mut best = vec![0.0; self.best.len()];
        best_level(&self.totals, &mut best);
        best.into()
    }

    /// The number of frames so far.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// What changing level before the next frame costs, if it is allowed. The three rules differ
    /// only here: a block boundary is a free switch.
    fn next_switch_cost(&self) -> Option<f64> {
        match self.selection {
            LevelSelection::Whole => None,
            LevelSelection::Blocks { frames } => {
                self.frames.is_multiple_of(frames as u64).then_some(0.0)
            }
            LevelSelection::BestPath { switch_cost } => Some(switch_cost),
        }
    }

    fn allow_switch(&mut self, cost: f64) {
        best_level(&self.totals, &mut self.best);
        for level in self.totals.chunks_exact_mut(self.best.len()) {
            for (total, &best) in level.iter_mut().zip(&self.best) {
                *total = stay_or_switch(*total, best, cost);
            }
        }
    }
}

fn best_level(totals: &[f64], best: &mut [f64]) {
    best.fill(f64::NEG_INFINITY);
    for level in totals.chunks_exact(best.len().max(1)) {
        for (best, &total) in best.iter_mut().zip(level) {
            *best = larger(*best, total);
        }
    }
}
