//! Scores a block against the gallery, in parts that each seem to be one person.

use std::{collections::BTreeMap, ops::Range};

use ndarray::Array2;
use sonoid_core::parallel;
use sonoid_diarize::Speech;
use sonoid_scoring::best_path_with;

use super::runs::Run;
use crate::{
    Audio, Recognizer, Result,
    gallery::{Identifier, Scored},
};

/// What a change of speaker within a cluster's run costs, as a log-likelihood ratio.
const SWITCH_COST: f64 = 0.5;
/// A stranger's log-likelihood ratio, which a stretch must beat to be put with an enrolled speaker.
const STRANGER_RATIO: f32 = 1.0;

/// Some of a block's cluster, scored while its audio was at hand.
pub(super) struct Part {
    /// Its segments, counted through the whole recording.
    pub(super) segments: Vec<usize>,
    pub(super) scored: Scored,
}

/// A block of a recording, and the cluster of each of its segments.
pub(super) struct Block<'a> {
    pub(super) samples: &'a [f32],
    pub(super) sample_rate: u32,
    pub(super) speech: &'a Speech,
    pub(super) clusters: &'a [usize],
    /// The segments in the blocks before.
    pub(super) first_segment: usize,
}

impl Block<'_> {
    /// Each cluster is a part, or several if the gallery hears several people in it.
    pub(super) fn parts<R: Recognizer>(&self, identifier: &Identifier<R>) -> Result<Vec<Part>> {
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
    fn speakers<R: Recognizer>(&self, identifier: &Identifier<R>) -> Result<Vec<usize>> {
        let Some(enrolled) = identifier.open_set_size() else {
            return Ok(vec![0; self.clusters.len()]);
        };
        let runs = Run::all(self.speech.segments(), self.clusters).into_iter();
        let stretches = Vec::from_iter(runs.flat_map(|run| self.speech.stretches(run.segments)));
        let groups = Vec::from_iter(stretches.iter().cloned().map(Vec::from_iter));

        let mut ratios = Array2::zeros((stretches.len(), 1 + enrolled));
        ratios.column_mut(0).fill(STRANGER_RATIO);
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
        let cost = |index: usize| match cluster(index.saturating_sub(1)) == cluster(index) {
            true => SWITCH_COST,
            false => 0.0,
        };
        let path = best_path_with(ratios.view(), cost)?;
        let repeated = |(stretch, speaker): (Range<usize>, usize)| stretch.map(move |_| speaker);
        Ok(stretches.into_iter().zip(path).flat_map(repeated).collect())
    }

    /// Scores the joined audio of each group. Every segment is in one.
    fn score<R: Recognizer>(
        &self,
        identifier: &Identifier<R>,
        groups: &[Vec<usize>],
    ) -> Result<Vec<Scored>> {
        let mut labels = vec![0; self.clusters.len()];
        for (label, segments) in groups.iter().enumerate() {
            segments.iter().for_each(|&segment| labels[segment] = label);
        }
        let runs = Run::all(self.speech.segments(), &labels);
        parallel::try_map(&Vec::from_iter(0..groups.len()), |&label| {
            let samples = Run::join(&runs, label, self.samples, self.sample_rate);
            identifier.score(&Audio::new(samples, self.sample_rate)?)
        })
    }
}
