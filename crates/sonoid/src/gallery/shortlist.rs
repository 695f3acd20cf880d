//! Searching a large gallery without scoring all of it.
//!
//! Embeddings pick the likeliest speakers, and only those are scored in full. The threshold depends
//! on everybody's scores, so it is estimated from a random sample. Both grow for as long as the
//! decision is in doubt.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    sync::Arc,
};

use ndarray::Array1;
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_adapt::Quantized;

use super::{
    Candidate, Gallery,
    register::Member,
    scorer::{Scorer, Utterance},
    threshold::{OperatingPoint, RawScore},
};
use crate::{Error, Recognizer, Result};

/// Up to so many speakers, scoring all takes under 10 ms.
const SMALL: usize = 4096;
/// The first shortlist and the first sample, and the factor by which they grow.
const FIRST: usize = 256;
const GROWTH: usize = 4;
/// A shortlist grows no further than this.
const LONGEST: usize = FIRST * GROWTH;
/// The embeddings whose products are held at once.
const BLOCK: usize = 1024;
/// The longest ranking that is asked of a shortlist.
const LONGEST_RANKING: usize = FIRST / 8;
/// The sample is cut in so many parts, whose thresholds show how well the whole's is known.
const PARTS: usize = 16;
/// A score within so many standard errors of the threshold is in doubt.
const DOUBT: f32 = 3.0;

/// The speakers of a gallery, laid out for the first pass.
pub(super) struct Index<R: Recognizer> {
    /// In a random order, so that any start is a sample.
    speakers: Vec<(Arc<str>, Member<R::Voiceprint>)>,
    /// Those who lack the same bands, with their embeddings. Cosines rank only within such a group.
    groups: Vec<(Vec<usize>, Vec<i8>)>,
}

impl<R: Recognizer> Gallery<R> {
    /// `None` if all must be scored, or might as well be.
    pub(super) fn index(&self, top: usize) -> Option<&Index<R>> {
        let embedding = || self.recognizer.embed_probe(&Default::default());
        let is_worthwhile = self.voiceprints.len() > SMALL
            && top <= LONGEST_RANKING
            && !matches!(embedding(), Err(Error::NoEmbedding));
        is_worthwhile.then(|| &**self.index.get_or_init(|| Arc::new(Index::new(self))))
    }
}

impl<R: Recognizer> Index<R> {
    fn new(gallery: &Gallery<R>) -> Self {
        let speakers = gallery.voiceprints.iter();
        let mut speakers = Vec::from_iter(speakers.map(|(name, it)| (name.clone(), it.clone())));
        speakers.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (index, (_, member)) in speakers.iter().enumerate() {
            let embedding = &member.summary.embedding;
            let gaps = embedding.chunks(8).map(|part| part == [0; 8]);
            let group = groups.entry((embedding.len(), Vec::from_iter(gaps)));
            let (members, embeddings) = group.or_default();
            members.push(index);
            embeddings.extend(embedding);
        }
        let groups = groups.into_values().collect();
        Self { speakers, groups }
    }

    /// Those who were scored, best first, and the threshold.
    pub(super) fn search(
        &self,
        recognizer: &Arc<R>,
        utterance: &Utterance<R::Probe>,
        point: Option<&OperatingPoint>,
    ) -> Result<(Vec<Candidate>, Option<f32>)> {
        if !utterance.has_speech() {
            return Ok((Vec::new(), None));
        }
        let embedding = recognizer.embed_probe(&utterance.probe)?;
        let (likely, unranked) = self.shortlists(&Quantized::words(&embedding.unwrap_or_default()));
        let (mut scores, mut size) = (BTreeMap::<usize, RawScore>::new(), FIRST);
        let ratio = |raw: &RawScore| point.map_or(raw.score, |it| it.log_likelihood_ratio(raw));
        loop {
            let mut wanted = Vec::from_iter(0..size);
            wanted.extend(likely.iter().flat_map(|group| group.iter().take(size)));
            wanted.extend(&unranked);
            wanted.sort_unstable();
            wanted.dedup();
            wanted.retain(|speaker| !scores.contains_key(speaker));
            let members = wanted.iter().map(|&it| self.speakers[it].1.scored());
            let evidence = Scorer::new(recognizer, members)?.evidence(utterance)?;
            scores.extend(wanted.into_iter().zip(evidence.scores));

            let best = scores
                .iter()
                .max_by(|a, b| ratio(a.1).total_cmp(&ratio(b.1)));
            let estimate = point.zip(best).map(|(point, (first, best))| {
                let sample = scores.range(..size).filter(|it| it.0 != first);
                self.threshold(point, best, &Vec::from_iter(sample.map(|it| it.1)))
            });
            let is_doubtful = estimate
                .zip(best)
                .is_some_and(|((threshold, error), best)| {
                    (ratio(best.1) - threshold).abs() < DOUBT * error
                });
            if !is_doubtful || size == self.speakers.len() {
                let candidate = |(speaker, raw): (usize, RawScore)| Candidate {
                    speaker: Arc::clone(&self.speakers[speaker].0),
                    score: ratio(&raw),
                    raw,
                };
                let mut ranking = Vec::from_iter(scores.into_iter().map(candidate));
                ranking.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.speaker.cmp(&b.speaker)));
                return Ok((ranking, estimate.map(|it| it.0)));
            }
            size = self.speakers.len().min(GROWTH * size);
        }
    }

    /// The likeliest of each group, in order, and those who have no embedding to compare.
    fn shortlists(&self, embedding: &Quantized<i16>) -> (Vec<Vec<usize>>, Vec<usize>) {
        let (length, mut likely, mut unranked) = (embedding.values.len(), Vec::new(), Vec::new());
        for (members, embeddings) in &self.groups {
            if length == 0 || embeddings.len() != length * members.len() {
                unranked.extend(members);
                continue;
            }
            let blocks = embeddings.chunks(BLOCK * length);
            let dots = blocks.flat_map(|block| embedding.row_dots(block));
            let mut keys = dots.map(Reverse).zip(members.iter().copied());
            let mut best = BinaryHeap::from_iter(keys.by_ref().take(LONGEST));
            for key in keys {
                if let Some(mut worst) = best.peek_mut().filter(|worst| key < **worst) {
                    *worst = key;
                }
            }
            likely.push(best.into_sorted_vec().iter().map(|key| key.1).collect());
        }
        (likely, unranked)
    }

    /// The threshold that a sample of the others gives, and its standard error.
    fn threshold(
        &self,
        point: &OperatingPoint,
        best: &RawScore,
        sample: &[&RawScore],
    ) -> (f32, f32) {
        let of = |others: &[&RawScore]| point.threshold_among(best, others, self.speakers.len());
        let parts = sample.chunks(sample.len().div_ceil(PARTS).max(1));
        let deviation = Array1::from_iter(parts.map(of)).std(0.0);
        (of(sample), deviation / (PARTS as f32 - 1.0).sqrt())
    }
}
