//! Scoring many models at once.

use ndarray::{Array1, Array2, ArrayView2};
use sonoid_simd::gaussian::{self, Parameters};

use crate::arrays::{check_scores, flat, flat_mut};
use crate::error::{Result, check_count, check_equal, check_shape};
use crate::{Gmm, MAX_COUNT, parallel};

/// Unrelated models of the same dimensions, packed to be scored together.
///
/// Sixteen models are scored at a time, so fewer cost as much as sixteen, and each costs as much as
/// the one with most components. A model's scores do not depend on the others in the bank.
#[derive(Clone, Debug)]
pub struct Bank {
    packed: gaussian::Bank,
    models: usize,
    dimensions: usize,
    task_frames: usize,
}

impl Bank {
    /// Packs the models, in order.
    ///
    /// # Errors
    ///
    /// If there are none, or their dimensions differ.
    pub fn new<'a>(models: impl IntoIterator<Item = &'a Gmm>) -> Result<Self> {
        let models: Vec<&Gmm> = models.into_iter().collect();
        let parameters = parameters_of(&models)?;
        let (dimensions, mut components) = (models[0].dimensions(), 0);
        for model in &models {
            check_equal("dimensions", model.dimensions(), dimensions)?;
            components = model.components().max(components);
        }
        let gaussians = components.saturating_mul(models.len().next_multiple_of(16));
        Ok(Self {
            packed: gaussian::Bank::new(&parameters),
            models: models.len(),
            dimensions,
            task_frames: parallel::task_frames(gaussians, dimensions),
        })
    }

    /// The number of models.
    pub fn models(&self) -> usize {
        self.models
    }

    /// The number of values in a frame.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Natural log densities, as frames by models.
    ///
    /// Pass a long recording in blocks to bound the table; where it is cut changes no score.
    ///
    /// # Errors
    ///
    /// If the frames have other dimensions than the models, or one has no finite log density.
    pub fn log_densities(&self, frames: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        check_equal("dimensions", frames.ncols(), self.dimensions)?;
        let mut scores = Array2::zeros((frames.nrows(), self.models));
        let out = (flat_mut(&mut scores), &mut [(); 0][..]);
        parallel::fill(frames, self.task_frames, out, &|frames, out, _| {
            self.packed.score(frames, out);
        });
        check_scores(frames, flat(&scores))?;
        Ok(scores)
    }
}

/// Speakers adapted from one background model, packed for top-C scoring.
///
/// The background selects the best components of each frame, and only those are scored for each
/// speaker. If every speaker has the background's variances, that takes half the time and memory.
#[derive(Clone, Debug)]
pub struct AdaptedBank {
    packed: gaussian::Adapted,
    speakers: usize,
    components: usize,
    dimensions: usize,
}

/// Natural log densities under each frame's selected components, from [`AdaptedBank::score`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AdaptedScores {
    /// Frames by speakers.
    pub speakers: Array2<f32>,
    /// The background model's, one for each frame.
    pub background: Array1<f32>,
}

impl AdaptedBank {
    /// Packs the speakers, in order.
    ///
    /// # Errors
    ///
    /// If there are none, or one has another shape than `background`.
    pub fn new<'a>(background: &Gmm, speakers: impl IntoIterator<Item = &'a Gmm>) -> Result<Self> {
        let speakers: Vec<&Gmm> = speakers.into_iter().collect();
        for speaker in &speakers {
            check_shape(speaker.means().dim(), background.means().dim())?;
        }
        Ok(Self {
            packed: gaussian::Adapted::new(background.parameters(), &parameters_of(&speakers)?),
            speakers: speakers.len(),
            components: background.components(),
            dimensions: background.dimensions(),
        })
    }

    /// The number of speakers.
    pub fn speakers(&self) -> usize {
        self.speakers
    }

    /// The number of values in a frame.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Scores each frame on its `top` best components of the background.
    ///
    /// Where a recording is cut changes no score. Blocks of up to 1,024 frames are faster the
    /// longer they are, since each reads the speakers' parameters once.
    ///
    /// # Errors
    ///
    /// If `top` is not from 1 to the number of components, the frames have other dimensions than
    /// the models, or one has no finite log density.
    pub fn score(&self, frames: ArrayView2<'_, f32>, top: usize) -> Result<AdaptedScores> {
        const BLOCK: usize = 1024;
        check_count("top", top, self.components)?;
        check_equal("dimensions", frames.ncols(), self.dimensions)?;
        let mut speakers = Array2::zeros((frames.nrows(), self.speakers));
        let mut background = Array1::zeros(frames.nrows());
        let out = (flat_mut(&mut background), flat_mut(&mut speakers));
        parallel::fill(frames, BLOCK, out, &|frames, background, speakers| {
            self.packed.score(frames, top, background, speakers);
        });
        check_scores(frames, flat(&background))?;
        check_scores(frames, flat(&speakers))?;
        Ok(AdaptedScores {
            speakers,
            background,
        })
    }
}

fn parameters_of<'a>(models: &[&'a Gmm]) -> Result<Vec<Parameters<'a>>> {
    check_count("the number of models", models.len(), MAX_COUNT)?;
    Ok(models.iter().map(|model| model.parameters()).collect())
}
