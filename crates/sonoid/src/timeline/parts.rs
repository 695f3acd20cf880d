//! Scores a block against the gallery, in parts that each seem to be one person.

use std::{collections::BTreeMap, iter, ops::Range};

use ndarray::{Array2, ArrayView2};
use sonoid_diarize::{SEGMENT_SECONDS, Speech};
use sonoid_scoring::best_path_with;

use super::{Block, runs::Run};
use crate::{
    Piece, Recognizer, Result,
    gallery::{Identifier, Scored},
};

/// What a change of speaker within a cluster's run costs, as a share of the cluster's level.
const SWITCH_SHARE: f32 = 0.3;
/// The least log-likelihood ratio that puts a stretch with an enrolled speaker.
const LEAST_RATIO: f32 = 1.0;
/// In one room a stranger beats that easily. So a stretch must also come near its cluster's level,
/// which is the ratio at this quantile: half of it with so many seconds, and more with more. Chosen on
/// strangers who say a few seconds in one studio, where it takes their named time from 11% to 4%.
const LEVEL_QUANTILE: f32 = 0.75;
const HALF_LEVEL_SECONDS: f32 = 1.0;

/// Some of a block's cluster, scored while its audio was at hand.
pub(super) struct Part {
    /// Its segments, counted through the whole recording.
    pub(super) segments: Vec<usize>,
    pub(super) scored: Scored,
}

/// A block of a recording, and the cluster of each of its segments.
pub(super) struct Clustered<'a, R> {
    pub(super) block: &'a Block<'a, R>,
    pub(super) speech: &'a Speech,
    pub(super) clusters: &'a [usize],
    /// The segments in the blocks before.
    pub(super) first_segment: usize,
}

impl<R: Recognizer> Clustered<'_, R> {
    /// Each cluster is a part, or several if the gallery hears several people in it.
    pub(super) fn parts(&self, identifier: &Identifier<R>) -> Result<Vec<Part>> {
        let mut parts = BTreeMap::<_, Vec<usize>>::new();
        for (segment, speaker) in self.speakers(identifier)?.into_iter().enumerate() {
            let key = (self.clusters[segment], speaker);
            parts.entry(key).or_default().push(segment);
        }
        let parts = Vec::from_iter(parts.into_values());
        let scores = self.score(identifier, &parts)?;
        let part = |(segments, scored): (Vec<_>, _)| Part {
            segments: segments.iter().map(|it| self.first_segment + it).collect(),
            scored,
        };
        Ok(parts.into_iter().zip(scores).map(part).collect())
    }

    /// The likeliest speaker of each segment, where 0 is a stranger. It only suggests where to divide.
    fn speakers(&self, identifier: &Identifier<R>) -> Result<Vec<usize>> {
        let Some(enrolled) = identifier.open_set_size() else {
            return Ok(vec![0; self.clusters.len()]);
        };
        let runs = Run::all(self.speech.segments(), self.clusters).into_iter();
        let stretches = Vec::from_iter(runs.flat_map(|run| self.speech.stretches(run.segments)));
        let groups = Vec::from_iter(stretches.iter().cloned().map(Vec::from_iter));

        let mut ratios = Array2::zeros((stretches.len(), 1 + enrolled));
        for (mut row, scored) in ratios
            .outer_iter_mut()
            .zip(self.score(identifier, &groups)?)
        {
            let own = identifier.log_likelihood_ratios(&scored);
            row.iter_mut()
                .skip(1)
                .zip(own)
                .for_each(|(it, ratio)| *it = ratio);
        }
        let cluster = |index: usize| self.clusters[stretches[index].start];
        let levels = self.levels(&stretches, ratios.view());
        for (index, stretch) in stretches.iter().enumerate() {
            let seconds = stretch.len() as f32 * SEGMENT_SECONDS;
            let bar = levels[index] * seconds / (seconds + HALF_LEVEL_SECONDS);
            ratios[[index, 0]] = bar.max(LEAST_RATIO);
        }
        let cost = |index: usize| match cluster(index.saturating_sub(1)) == cluster(index) {
            true => f64::from(SWITCH_SHARE * levels[index]),
            false => 0.0,
        };
        let path = best_path_with(ratios.view(), cost)?;
        let repeated = |(stretch, speaker): (Range<usize>, usize)| stretch.map(move |_| speaker);
        Ok(stretches.into_iter().zip(path).flat_map(repeated).collect())
    }

    /// For each stretch, the level of its cluster.
    fn levels(&self, stretches: &[Range<usize>], ratios: ArrayView2<'_, f32>) -> Vec<f32> {
        // For each cluster, the best ratio of each segment's stretch.
        let mut bests = BTreeMap::<usize, Vec<f32>>::new();
        for (stretch, row) in stretches.iter().zip(ratios.outer_iter()) {
            let best = row.fold(LEAST_RATIO, |a, &b| a.max(b));
            let own = bests.entry(self.clusters[stretch.start]).or_default();
            own.extend(iter::repeat_n(best, stretch.len()));
        }
        bests.values_mut().for_each(|it| it.sort_by(f32::total_cmp));
        let level = |stretch: &Range<usize>| {
            let own = &bests[&self.clusters[stretch.start]];
            own[(LEVEL_QUANTILE * own.len() as f32) as usize]
        };
        stretches.iter().map(level).collect()
    }

    fn score(&self, identifier: &Identifier<R>, groups: &[Vec<usize>]) -> Result<Vec<Scored>> {
        let score = |pieces: Vec<Piece>| identifier.score(pieces.into_iter().map(Ok));
        self.block.map(self.speech, groups, score)
    }
}
