//! From features to frame scores.

use ndarray::{Array2, Array3, ArrayView2, Axis};
use sonoid_gmm::{AdaptedBank, Bank};

use super::front_end::check_shapes;
use crate::{Result, ScoreRule, Tally};

/// Speakers' models, packed for scoring by [`Recognizer::roster`](crate::Recognizer::roster).
#[derive(Debug, Clone)]
pub struct Roster {
    pub(super) bands: Vec<Models>,
    pub(super) band_weights: Vec<f64>,
    pub(super) levels: usize,
    pub(super) speakers: usize,
}

/// One band's models, by level and then by speaker.
#[derive(Debug, Clone)]
pub(super) enum Models {
    Separate(Bank),
    Adapted { bank: AdaptedBank, top: usize },
}

impl Models {
    fn dimensions(&self) -> usize {
        match self {
            Self::Separate(bank) => bank.dimensions(),
            Self::Adapted { bank, .. } => bank.dimensions(),
        }
    }

    fn score(&self, frames: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        Ok(match self {
            Self::Separate(bank) => bank.log_densities(frames)?,
            Self::Adapted { bank, top } => {
                let scores = bank.score(frames, *top)?;
                scores.speakers - scores.background.insert_axis(Axis(1))
            }
        })
    }
}

impl Roster {
    /// Scores each band's [`features`](super::features), as `[frames, levels, speakers]`.
    ///
    /// The scores are natural log-likelihoods, less the background model's if there is one. Use
    /// this to try several rules on frames that were scored once.
    ///
    /// # Errors
    ///
    /// If the features do not have the models' bands and dimensions, or are not finite.
    pub fn frame_scores(&self, features: &[ArrayView2<'_, f32>]) -> Result<Vec<Array3<f32>>> {
        let dimensions: Vec<_> = self.bands.iter().map(Models::dimensions).collect();
        check_shapes(features, &dimensions)?;
        let score = |(models, &frames): (&Models, &ArrayView2<'_, f32>)| {
            let shape = (frames.nrows(), self.levels, self.speakers);
            let scores = models.score(frames)?.into_shape_clone(shape);
            Ok(scores.expect("there is a model for each level and speaker"))
        };
        self.bands.iter().zip(features).map(score).collect()
    }

    /// Starts a tally of this roster's [`frame_scores`](Self::frame_scores) under `rule`, with the
    /// recipe's band weights.
    ///
    /// # Errors
    ///
    /// If the rule's settings are invalid.
    pub fn tally(&self, rule: &dyn ScoreRule) -> Result<Box<dyn Tally>> {
        rule.tally(&self.band_weights, self.levels, self.speakers)
    }

    /// Scores features into a tally, a block of frames at a time.
    pub(super) fn score_into(&self, tally: &mut dyn Tally, features: &[Array2<f32>]) -> Result<()> {
        /// Scores held at once. Long blocks read the models less often.
        const BLOCK_SCORES: usize = 1 << 20;
        let models = self.bands.len() * self.levels * self.speakers;
        let (block, frames) = ((BLOCK_SCORES / models).max(32), features[0].nrows());
        for start in (0..frames).step_by(block) {
            let rows = start..frames.min(start + block);
            let cut = features
                .iter()
                .map(|band| band.slice_axis(Axis(0), rows.clone().into()));
            let scores = self.frame_scores(&cut.collect::<Vec<_>>())?;
            tally.push(&scores.iter().map(|band| band.view()).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
