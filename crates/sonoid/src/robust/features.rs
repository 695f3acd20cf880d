//! From a piece's mel energies to each band's frames.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis};
use sonoid_dsp::{Bandwidth, Compression, Dct, MelPlan, deltas, loud_frames, subtract_noise};

use super::BandRecipe;
use crate::Result;

const QUIET_SHARE: f32 = 0.2;
const DELTA_REACH: usize = 2;
const LOUDNESS: Compression = Compression::Log { floor: 1e-5 };

/// A band's checked front end.
#[derive(Debug, Clone)]
pub(super) struct FeaturePlan {
    pub(super) recipe: BandRecipe,
    dct: Dct,
    /// The centres of the lowest and the highest filter that it reads.
    needed_hz: (f32, f32),
    pub(super) dimensions: usize,
}

impl FeaturePlan {
    pub(super) fn new(recipe: &BandRecipe, mel: &MelPlan) -> Result<Self> {
        let (filters, level) = (&recipe.filters, &recipe.level_filters);
        let centres_hz = &mel.edges_hz()[1..];
        let inputs = recipe.cepstra.iter().sum();
        let transform = recipe.transform.as_ref();
        Ok(Self {
            dct: Dct::new(0..filters.len(), 0..recipe.cepstra[0])?,
            needed_hz: (
                centres_hz[filters.start.min(level.start)],
                centres_hz[filters.end.max(level.end) - 1],
            ),
            dimensions: transform.map_or(Ok(inputs), |transform| transform.outputs(inputs))?,
            recipe: recipe.clone(),
        })
    }

    pub(super) fn fits(&self, bandwidth: Bandwidth) -> bool {
        bandwidth.low_hz <= self.needed_hz.0 && self.needed_hz.1 <= bandwidth.high_hz
    }

    /// The columns that assign a frame to components.
    pub(super) fn aligned(&self) -> usize {
        self.dimensions.min(self.recipe.aligned.iter().sum())
    }

    pub(super) fn frames(&self, views: &mut Views<'_>) -> Result<Array2<f32>> {
        let recipe = &self.recipe;
        let (energies, level) = views.get(recipe.noise_subtraction, &recipe.level_filters)?;
        let mut compressed = columns(energies, recipe.filters.clone());
        recipe
            .compression
            .apply(compressed.view_mut(), level.gain)?;

        let [cepstra, slopes, bends] = recipe.cepstra;
        let [aligned_cepstra, aligned_slopes] = recipe.aligned;
        let statics = self.dct.apply(compressed.view())?;
        let first = deltas(statics.view(), DELTA_REACH)?;
        let second = deltas(columns(first.view(), 0..bends).view(), DELTA_REACH)?;
        let parts = [
            (&statics, 0..aligned_cepstra),
            (&first, 0..aligned_slopes),
            (&statics, aligned_cepstra..cepstra),
            (&first, aligned_slopes..slopes),
            (&second, 0..bends),
        ];
        let parts = parts.map(|(part, range)| (flat(part), part.ncols(), range));
        let width = cepstra + slopes + bends;
        let mut values = Vec::with_capacity(level.loud.len() * width);
        for &frame in &level.loud {
            for (part, stride, range) in &parts {
                values.extend_from_slice(&part[frame * stride..][range.clone()]);
            }
        }
        let frames = from_rows(values, width);
        Ok(match &recipe.transform {
            Some(transform) => transform.apply(frames.view()),
            None => frames,
        })
    }
}

/// What the bands of one piece share, each part made when a band first needs it.
pub(super) struct Views<'a> {
    energies: ArrayView2<'a, f32>,
    denoised: Vec<(f32, Array2<f32>)>,
    levels: Vec<((f32, Range<usize>), Level)>,
}

struct Level {
    gain: f32,
    /// The frames that are kept.
    loud: Vec<usize>,
}

impl<'a> Views<'a> {
    pub(super) fn new(energies: ArrayView2<'a, f32>) -> Self {
        Self {
            energies,
            denoised: Vec::new(),
            levels: Vec::new(),
        }
    }

    fn get(
        &mut self,
        factor: f32,
        filters: &Range<usize>,
    ) -> Result<(ArrayView2<'_, f32>, &Level)> {
        let energies = cached(&mut self.denoised, factor, || {
            Ok(subtract_noise(self.energies, factor)?)
        })?;
        let level = cached(&mut self.levels, (factor, filters.clone()), || {
            let mut judged = columns(energies.view(), filters.clone());
            // A piece's mean is 1, so only filters that are all but empty meet this floor.
            let gain = judged.mean().unwrap_or(0.0).max(1e-12).recip();
            LOUDNESS.apply(judged.view_mut(), gain)?;
            let is_loud = loud_frames(judged.sum_axis(Axis(1)).view(), QUIET_SHARE)?;
            let loud = (0..is_loud.len()).filter(|&frame| is_loud[frame]).collect();
            Ok(Level { gain, loud })
        })?;
        Ok((energies.view(), level))
    }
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

/// A row-major copy of some columns, a row at a time, which is far quicker than `to_owned`.
fn columns(matrix: ArrayView2<'_, f32>, range: Range<usize>) -> Array2<f32> {
    let mut copy = Array2::zeros((matrix.nrows(), range.len()));
    copy.assign(&matrix.slice_axis(Axis(1), range.into()));
    copy
}

fn flat(matrix: &Array2<f32>) -> &[f32] {
    matrix
        .as_slice()
        .expect("the front end's arrays are row-major")
}

pub(super) fn from_rows(values: Vec<f32>, columns: usize) -> Array2<f32> {
    Array2::from_shape_vec((values.len() / columns, columns), values).expect("the rows are whole")
}
