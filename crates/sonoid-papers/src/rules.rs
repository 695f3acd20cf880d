//! The papers' score rules.

use ndarray::{Array1, Array2, ArrayView3, Axis};
use serde::{Deserialize, Serialize};
use sonoid_core::{Error, Result, check_range};
use sonoid_scoring::{
    FrameNormalization, FrameNormalizer, LevelSelection, LevelSelector, recombine,
};

use crate::front_end::MAX_BANDS;
use crate::{ScoreRule, Tally};

/// The built-in ways to turn frame scores into a speaker's score.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Rule {
    /// The sum over frames, at each band's best noise level for the whole recording.
    #[default]
    Sum,
    /// Chooses each band's noise level anew for every block. See [`LevelSelection::Blocks`].
    Blocks {
        /// Frames in a block, at least 1.
        frames: usize,
    },
    /// Changes each band's noise level wherever that gains more than it costs. See
    /// [`LevelSelection::BestPath`].
    BestPath {
        /// The log-likelihood that a change costs; 0 or more. About 1 suits the presets.
        switch_cost: f64,
    },
    /// Normalises each frame's scores across the speakers, so a speaker's score depends on who
    /// else is enrolled. A frame's score is the weighted sum of each band's best level.
    FrameNormalization(FrameNormalization),
}

impl From<FrameNormalization> for Rule {
    fn from(settings: FrameNormalization) -> Self {
        Self::FrameNormalization(settings)
    }
}

impl ScoreRule for Rule {
    fn tally(
        &self,
        band_weights: &[f64],
        levels: usize,
        speakers: usize,
    ) -> Result<Box<dyn Tally>> {
        check_range("the number of bands", band_weights.len(), 1..=MAX_BANDS)?;
        let weights = band_weights.to_vec();
        let selection = match *self {
            Self::Sum => LevelSelection::Whole,
            Self::Blocks { frames } => LevelSelection::Blocks { frames },
            Self::BestPath { switch_cost } => LevelSelection::BestPath { switch_cost },
            Self::FrameNormalization(settings) => {
                let normalizer = FrameNormalizer::new(settings, speakers)?;
                return Ok(Box::new(Normalizing {
                    weights,
                    normalizer,
                }));
            }
        };
        let bands = vec![LevelSelector::new(selection, levels, speakers)?; weights.len()];
        Ok(Box::new(Selecting {
            weights,
            bands,
            speakers,
        }))
    }
}

#[derive(Clone)]
struct Selecting {
    weights: Vec<f64>,
    bands: Vec<LevelSelector>,
    speakers: usize,
}

impl Tally for Selecting {
    fn push(&mut self, bands: &[ArrayView3<'_, f32>]) -> Result<()> {
        check_bands(bands, self.weights.len())?;
        for (selector, &scores) in self.bands.iter_mut().zip(bands) {
            selector.push(scores)?;
        }
        Ok(())
    }

    fn totals(&self) -> Result<Array1<f64>> {
        let mut totals = Array2::zeros((self.bands.len(), self.speakers));
        for (mut row, selector) in totals.outer_iter_mut().zip(&self.bands) {
            row.assign(&selector.totals());
        }
        Ok(recombine(totals.view(), &self.weights)?)
    }

    fn fork(&self) -> Box<dyn Tally> {
        Box::new(self.clone())
    }
}

#[derive(Clone)]
struct Normalizing {
    weights: Vec<f64>,
    normalizer: FrameNormalizer,
}

impl Tally for Normalizing {
    fn push(&mut self, bands: &[ArrayView3<'_, f32>]) -> Result<()> {
        let (frames, _, speakers) = check_bands(bands, self.weights.len())?;
        let mut joined = Array2::zeros((frames, speakers));
        for (band, &weight) in bands.iter().zip(&self.weights) {
            // A NaN wins, so that the normaliser refuses it.
            let larger = |&a: &f32, &b: &f32| if b > a || b.is_nan() { b } else { a };
            joined.scaled_add(
                weight as f32,
                &band.fold_axis(Axis(1), f32::NEG_INFINITY, larger),
            );
        }
        Ok(self.normalizer.push(joined.view())?)
    }

    fn totals(&self) -> Result<Array1<f64>> {
        Ok(self.normalizer.totals())
    }

    fn fork(&self) -> Box<dyn Tally> {
        Box::new(self.clone())
    }
}

/// The shape that all `count` bands share.
fn check_bands(bands: &[ArrayView3<'_, f32>], count: usize) -> Result<(usize, usize, usize)> {
    check_range("the number of bands", bands.len(), count..=count)?;
    let shape = bands[0].dim();
    match bands.iter().find(|band| band.dim() != shape) {
        None => Ok(shape),
        Some(odd) => Err(Error::setting(
            "the shape of a band's scores",
            format_args!("{:?}", odd.dim()),
            format_args!("{shape:?}"),
        )),
    }
}
