//! From frame scores to speaker scores.

use std::fmt::Debug;

use ndarray::{Array1, ArrayView3};
use sonoid_core::Result;

/// Turns the log-likelihoods of frames into a score for each speaker.
///
/// A [`Roster`](crate::Roster::with_rule) takes one, as does `sonoid::IdentifyOptions::rule`. The
/// papers' own are the variants of [`Rule`](crate::Rule). A rule is only settings: a [`Tally`]
/// holds the state of one recording.
pub trait ScoreRule: Debug + Send + Sync {
    /// Starts a tally with no frames. There is a weight for each band, and each of the `speakers`
    /// has a model for each of the noise `levels` in every band.
    ///
    /// # Errors
    ///
    /// If the rule's settings are invalid.
    fn tally(&self, band_weights: &[f64], levels: usize, speakers: usize)
    -> Result<Box<dyn Tally>>;
}

/// A [`ScoreRule`]'s running totals for one recording.
pub trait Tally: Send + Sync {
    /// Takes the next frames' scores, for each band as `[frames, levels, speakers]`. How the
    /// frames are cut into calls must not matter.
    ///
    /// # Errors
    ///
    /// If the shape is wrong or a score is not finite. The tally is then of no further use.
    fn push(&mut self, bands: &[ArrayView3<'_, f32>]) -> Result<()>;

    /// Each speaker's total over the frames so far. The recogniser divides it by their number.
    ///
    /// # Errors
    ///
    /// If a total cannot be formed.
    fn totals(&self) -> Result<Array1<f64>>;

    /// A copy that goes on separately, so that live audio can be scored before it ends.
    fn fork(&self) -> Box<dyn Tally>;
}
