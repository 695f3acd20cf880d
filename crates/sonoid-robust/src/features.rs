//! From a piece's mel energies to each band's frames.

use std::{mem, ops::Range};

use ndarray::{Array2, ArrayView2, Axis};
use sonoid_core::{Piece, Result};
use sonoid_dsp::{
    Bandwidth, Cepstra, CepstraSettings, Columns, Enhancement, Loudness, MelPlan, loud_frames,
};

use crate::recipe::{BandRecipe, RobustRecipe};

/// Audio that spans this range serves every band: a telephone leaves nothing that low, and above it
/// lies under a tenth of the default filters.
const WHOLE_HZ: Range<f32> = 175.0..6_000.0;
/// Bands within a telephone's range are the last resort, and serve a narrower line too.
const LINE_HZ: Range<f32> = 300.0..3_400.0;

/// A band's checked front end.
#[derive(Debug, Clone)]
pub(crate) struct FeaturePlan {
    pub(crate) recipe: BandRecipe,
    cepstra: Cepstra,
    quiet_share: f32,
    pub(crate) frame_step: usize,
    /// The centres of the lowest and the highest filter that it reads.
    needed_hz: (f32, f32),
    pub(crate) dimensions: usize,
}

impl FeaturePlan {
    pub(crate) fn new(all: &RobustRecipe, recipe: &BandRecipe, mel: &MelPlan) -> Result<Self> {
        let (filters, level) = (&recipe.filters, &recipe.level_filters);
        let centres_hz = &mel.edges_hz()[1..];
        let [statics, deltas, delta_deltas] = recipe.cepstra;
        let [aligned_statics, aligned_deltas] = recipe.aligned;
        let cepstra = Cepstra::new(CepstraSettings {
            filters: filters.clone(),
            compression: recipe.compression,
            coefficients: 0..statics,
            energy_floor: None,
            delta_reach: all.delta_reach,
            layout: vec![
                Columns::Static(0..aligned_statics),
                Columns::Delta(0..aligned_deltas),
                Columns::Static(aligned_statics..statics),
                Columns::Delta(aligned_deltas..deltas),
                Columns::DeltaDelta(0..delta_deltas),
            ],
        })?;
        let inputs = cepstra.dimensions();
        let transform = recipe.transform.as_ref();
        Ok(Self {
            cepstra,
            quiet_share: all.quiet_share,
            frame_step: all.frame_step,
            needed_hz: (
                centres_hz[filters.start.min(level.start)],
                centres_hz[filters.end.max(level.end) - 1],
            ),
            dimensions: transform.map_or(Ok(inputs), |transform| transform.outputs(inputs))?,
            recipe: recipe.clone(),
        })
    }

    pub(crate) fn fits(&self, bandwidth: Bandwidth) -> bool {
        let (low_hz, high_hz) = self.needed_hz;
        let has_bottom = bandwidth.low_hz <= low_hz.max(WHOLE_HZ.start) || low_hz >= LINE_HZ.start;
        let has_top = bandwidth.high_hz >= high_hz.min(WHOLE_HZ.end) || high_hz <= LINE_HZ.end;
        has_bottom && has_top
    }

    /// The columns that assign a frame to components.
    pub(crate) fn aligned(&self) -> usize {
        self.dimensions.min(self.recipe.aligned.iter().sum())
    }

    pub(crate) fn frames(&self, shared: &mut SharedEnergies<'_>) -> Result<Array2<f32>> {
        let (recipe, enhancement) = (&self.recipe, self.recipe.enhancement());
        let energies = enhanced(&mut shared.enhanced, shared.energies, enhancement)?;
        let key = (enhancement, recipe.level_filters.clone());
        let level = cached(&mut shared.levels, key, || {
            self.level(energies, shared.is_speech)
        })?;
        let mut frames = (self.cepstra).features(energies.view(), level.gain, &level.is_used)?;
        if recipe.mean_subtraction > 0.0
            && let Some(mean) = frames.mean_axis(Axis(0))
        {
            frames.scaled_add(-recipe.mean_subtraction, &mean);
        }
        match &recipe.transform {
            Some(transform) => transform.apply(frames.view()),
            None => Ok(frames),
        }
    }

    fn level(&self, energies: &Array2<f32>, is_speech: &[bool]) -> Result<Level> {
        let filters = self.recipe.level_filters.clone();
        let Loudness { gain, frames, .. } = Loudness::new(energies.view(), filters)?;
        let is_loud = loud_frames(frames.view(), self.quiet_share)?;
        let mut is_used = vec![false; is_loud.len()];
        let candidates = (0..is_loud.len()).filter(|&frame| is_loud[frame] && is_speech[frame]);
        for frame in candidates.step_by(self.frame_step) {
            is_used[frame] = true;
        }
        Ok(Level { gain, is_used })
    }
}

/// What the bands of one piece share, each part made when a band first needs it.
pub(crate) struct SharedEnergies<'a> {
    energies: ArrayView2<'a, f32>,
    is_speech: &'a [bool],
    enhanced: Vec<(Enhancement, Array2<f32>)>,
    levels: Vec<((Enhancement, Range<usize>), Level)>,
}

struct Level {
    gain: f32,
    is_used: Vec<bool>,
}

impl<'a> SharedEnergies<'a> {
    pub(crate) fn new(piece: &'a Piece) -> Self {
        Self::of_copy(piece, piece.energies())
    }

    /// For a noisy copy of a piece, whose speech lies where the piece's does.
    pub(crate) fn of_copy(piece: &'a Piece, energies: ArrayView2<'a, f32>) -> Self {
        Self {
            energies,
            is_speech: piece.is_speech(),
            enhanced: Vec::new(),
            levels: Vec::new(),
        }
    }
}

/// The floor is the last step, so bands that differ only in it share the others.
fn enhanced<'a>(
    cache: &'a mut Vec<(Enhancement, Array2<f32>)>,
    energies: ArrayView2<'_, f32>,
    all: Enhancement,
) -> Result<&'a Array2<f32>> {
    let (mut first, mut last) = (all, Enhancement::default());
    mem::swap(&mut first.spectral_floor, &mut last.spectral_floor);
    if cache.iter().all(|(known, _)| *known != all) && first != all {
        let floored = last.apply(enhanced(cache, energies, first)?.view())?;
        cache.push((all, floored));
    }
    cached(cache, all, || Ok(all.apply(energies)?))
}

fn cached<K: PartialEq, V>(
    cache: &mut Vec<(K, V)>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<&V> {
    let index = cache.iter().position(|(known, _)| *known == key);
    let index = index.unwrap_or(cache.len());
    if index == cache.len() {
        cache.push((key, make()?));
    }
    Ok(&cache[index].1)
}
