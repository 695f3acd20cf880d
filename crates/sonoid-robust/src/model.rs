//! All that is learnt from background speakers.

use std::sync::Arc;

use sonoid_adapt::BaumWelch;
use sonoid_core::{Piece, Result, Segmenter, check_range};
use sonoid_dsp::augment::MelNoises;

use crate::{
    band::Band,
    features::{FeaturePlan, SharedEnergies},
    recipe::RobustRecipe,
};

/// A piece's statistics, and the model that they are of.
struct Memo(Arc<()>, Vec<Option<BaumWelch>>);

pub(crate) struct Model {
    /// Tells this model's memos from another's.
    pub(crate) identity: Arc<()>,
    pub(crate) recipe: RobustRecipe,
    pub(crate) segmenter: Segmenter,
    pub(crate) bands: Vec<Band>,
    /// For the noisy copies of an enrolment.
    pub(crate) noise_bank: MelNoises,
}

impl Model {
    pub(crate) fn plan(recipe: &RobustRecipe) -> Result<(Segmenter, Vec<FeaturePlan>)> {
        recipe.check()?;
        let segmenter = Segmenter::with_mel(recipe.mel, recipe.piece_seconds)?;
        let plan = |band| FeaturePlan::new(recipe, band, segmenter.mel());
        let plans = recipe.bands.iter().map(plan).collect::<Result<_>>()?;
        Ok((segmenter, plans))
    }

    /// The length of each band's supervectors.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.bands.iter().map(|band| band.extractor.size())
    }

    /// [`statistics`](Self::statistics), which are left with the piece for whatever follows.
    pub(crate) fn kept_statistics(&self, piece: &Piece) -> Result<Vec<Option<BaumWelch>>> {
        let statistics = self.statistics(piece)?;
        let memo = || Box::new(Memo(Arc::clone(&self.identity), statistics.clone())) as _;
        piece.memo().get_or_init(memo);
        Ok(statistics)
    }

    /// The statistics of each band that lies within a piece's bandwidth.
    pub(crate) fn statistics(&self, piece: &Piece) -> Result<Vec<Option<BaumWelch>>> {
        if let Some(Memo(model, known)) = piece.memo().get().and_then(|it| it.downcast_ref())
            && Arc::ptr_eq(model, &self.identity)
        {
            return Ok(known.clone());
        }
        let (found, filters) = (piece.energies().ncols(), self.recipe.mel.filters);
        check_range("a piece's filters", found, filters..=filters)?;
        let shared = &mut SharedEnergies::new(piece);
        let statistics = |Band { extractor, .. }: &Band| {
            let fits = extractor.features.fits(piece.bandwidth());
            fits.then(|| extractor.statistics(shared)).transpose()
        };
        self.bands.iter().map(statistics).collect()
    }
}
