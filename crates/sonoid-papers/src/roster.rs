//! From features to frame scores.

use std::sync::Arc;

use ndarray::{Array2, Array3, ArrayView2, Axis};
use sonoid_core::{Result, check_count};
use sonoid_gmm::{AdaptedBank, Bank};

use crate::front_end::check_shapes;
use crate::{ScoreRule, Tally};

/// Speakers' models, packed for scoring by [`Recognizer::roster`](sonoid_core::Recognizer::roster),
/// and the rule that they are scored by. A clone shares the models.
#[derive(Debug, Clone)]
pub struct Roster {
    /// Empty if there are no speakers.
    bands: Arc<[Models]>,
    band_weights: Vec<f64>,
    levels: usize,
    pub(crate) speakers: usize,
    pub(crate) rule: Arc<dyn ScoreRule>,
}

/// One band's models, by level and then by speaker.
#[derive(Debug, Clone)]
pub(crate) enum Models {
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
    /// `pack` gives a band's models, from its index.
    pub(crate) fn new(
        band_weights: &[f64],
        (levels, speakers): (usize, usize),
        rule: impl ScoreRule + 'static,
        pack: impl Fn(usize) -> Result<Models>,
    ) -> Result<Self> {
        let bands = if speakers > 0 { band_weights.len() } else { 0 };
        Ok(Self {
            bands: (0..bands).map(pack).collect::<Result<_>>()?,
            band_weights: band_weights.to_vec(),
            levels,
            speakers,
            rule: Arc::new(rule),
        })
    }

    /// The same speakers, scored by `rule` in place of the recipe's own.
    ///
    /// # Errors
    ///
    /// If the rule's settings are invalid.
    pub fn with_rule(&self, rule: Arc<dyn ScoreRule>) -> Result<Self> {
        rule.tally(&self.band_weights, self.levels, self.speakers.max(1))?;
        Ok(Self {
            rule,
            ..self.clone()
        })
    }

    /// Whether the two are clones.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bands, &other.bands) && Arc::ptr_eq(&self.rule, &other.rule)
    }

    /// Scores each band's [`features`](crate::features), as `[frames, levels, speakers]`.
    ///
    /// The scores are natural log-likelihoods, less the background model's if there is one. Use
    /// this to try several rules on frames that were scored once.
    ///
    /// # Errors
    ///
    /// If there are no speakers, or the features do not have the models' shape or are not finite.
    pub fn frame_scores(&self, features: &[ArrayView2<'_, f32>]) -> Result<Vec<Array3<f32>>> {
        check_count("speakers to score", self.speakers, 1)?;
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
    pub(crate) fn score_into(&self, tally: &mut dyn Tally, features: &[Array2<f32>]) -> Result<()> {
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
