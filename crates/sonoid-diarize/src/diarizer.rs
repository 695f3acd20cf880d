//! From the clusters of each block to the voices of a recording.

use std::num::NonZeroUsize;

use crate::{
    Embeddings, SEGMENT_SECONDS, Speech, Voices,
    cluster::{FINAL_SWITCH_COST, cluster_within, refine, renumber},
};

/// Between these shares of the limit on their distance, d-vectors alone cannot tell whether two
/// clusters are one voice.
const SURELY_ONE: f32 = 0.7;
const SURELY_TWO: f32 = 2.0;
/// [`count_distinct`] takes voices for one up to this multiple of the usual distance.
const CAUTION: f32 = 1.3;
/// A voice with less speech than this is mostly a cough or a laugh.
const DISTINCT_SECONDS: f32 = 2.0;

/// A recogniser that listens again to the clusters that are in doubt.
///
/// It is given each one's segments, and gives their [`Embeddings`] in that order. One that gives
/// none leaves the decision to the d-vectors.
pub trait Embedder<E>: FnOnce(&[Vec<usize>]) -> Result<Vec<Embeddings>, E> {}

impl<E, F: FnOnce(&[Vec<usize>]) -> Result<Vec<Embeddings>, E>> Embedder<E> for F {}

/// Tells the voices of a recording of any length apart, a block of a few minutes at a time.
///
/// It keeps every d-vector, which is 9 MB for an hour of speech.
#[derive(Clone, Debug)]
pub struct Diarizer {
    count: Option<NonZeroUsize>,
    voices: Voices,
    blocks: Vec<Speech>,
}

impl Diarizer {
    /// Takes the number of voices, or finds it.
    pub fn new(count: Option<NonZeroUsize>) -> Self {
        Self {
            count,
            voices: Voices::default(),
            blocks: Vec::new(),
        }
    }

    /// Takes the next block, and returns its own clusters. They are many, so that one seldom holds two
    /// voices.
    ///
    /// # Errors
    ///
    /// If `embed` fails. The block is then left out.
    pub fn push<E>(&mut self, block: &Speech, embed: impl Embedder<E>) -> Result<Vec<usize>, E> {
        let clusters = cluster_within(block, SURELY_ONE, self.at_least());
        let voices = self.voices.clone();
        self.voices = link(voices, block, &clusters, 1.0, self.at_least(), embed)?;
        self.blocks.push(block.clone());
        Ok(refine(block, clusters))
    }

    /// For each block, the voice of each segment. Voices count from 0 by first appearance.
    pub fn finish(mut self) -> Vec<Vec<usize>> {
        if let Some(count) = self.count {
            self.voices
                .merge_within(f32::INFINITY, count.get(), &mut []);
        }
        let mut labels = Vec::new();
        // A voice that was asked for may only win a turn if changing costs less.
        for switch_cost in [1.0, 0.25, 0.0].map(|share| share * FINAL_SWITCH_COST) {
            let label = |block| self.voices.label(block, switch_cost);
            labels = self.blocks.iter().map(label).collect();
            if renumber(labels.iter_mut().flatten()) >= self.at_least().min(self.voices.len()) {
                break;
            }
        }
        labels
    }

    fn at_least(&self) -> usize {
        self.count.map_or(1, NonZeroUsize::get)
    }
}

/// A cautious count of the voices in a block. It leaves out those with under 2 s of speech, and
/// those that are much like another.
///
/// # Errors
///
/// If `embed` fails.
pub fn count_distinct<E>(speech: &Speech, embed: impl Embedder<E>) -> Result<usize, E> {
    let clusters = cluster_within(speech, SURELY_ONE, 1);
    let voices = link(Voices::default(), speech, &clusters, CAUTION, 1, embed)?;
    let is_heard = |&&segments: &&usize| segments as f32 * SEGMENT_SECONDS >= DISTINCT_SECONDS;
    Ok(voices.segments().iter().filter(is_heard).count())
}

/// Adds a block's clusters to the voices, and merges those within `limit`.
fn link<E>(
    mut voices: Voices,
    block: &Speech,
    clusters: &[usize],
    limit: f32,
    at_least: usize,
    embed: impl Embedder<E>,
) -> Result<Voices, E> {
    let mut labels = Vec::from_iter(clusters.iter().map(|label| voices.len() + label));
    voices.add_clusters(block, clusters);
    voices.merge_within(SURELY_ONE * limit, at_least, &mut labels);

    let near = voices.pairs().filter(|it| it.distance < SURELY_TWO * limit);
    let mut doubted = Vec::from_iter(near.flat_map(|it| [it.first, it.second]));
    doubted.sort_unstable();
    doubted.dedup();
    doubted.retain(|voice| labels.contains(voice) && !voices.embeddings[*voice].is_ample());
    if !doubted.is_empty() {
        let segments = |&voice: &usize| {
            (0..labels.len())
                .filter(|&it| labels[it] == voice)
                .collect()
        };
        let embeddings = embed(&Vec::from_iter(doubted.iter().map(segments)))?;
        for (voice, embeddings) in doubted.into_iter().zip(&embeddings) {
            voices.embeddings[voice] += embeddings;
        }
    }
    voices.merge_within(limit, at_least, &mut labels);
    Ok(voices)
}
