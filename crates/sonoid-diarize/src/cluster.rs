//! Agglomerative clustering with resegmentation, in one block and across many.

use std::num::NonZeroUsize;

use crate::{Speech, Voices, voices::Pair};

/// The segments in a window, of which each starts as a cluster. Shorter windows cluster by what is
/// said, and longer ones hold several turns.
const WINDOW_SEGMENTS: usize = 12;
/// In fewer segments, 4.5 s, two voices cannot be told from one.
const LEAST_SEGMENTS: usize = 28;
/// The most windows, which bounds the time that a block takes.
const MAX_WINDOWS: usize = 256;
/// With this many clusters or fewer, each merge is followed by resegmentation.
const FEW_CLUSTERS: usize = 24;
/// What a change of voice costs, in cosines of segments, in two rounds of merging. The first forms
/// clusters even of brief turns, and the second dissolves those that stand for a kind of sound.
const MERGING_SWITCH_COSTS: [f64; 2] = [0.9, 1.8];
/// The cost at the end is low, so that short turns are found.
const FINAL_SWITCH_COST: f64 = 0.35;
const FINAL_PASSES: usize = 2;
/// Two voices that are alike and take no more turns than this are one person whose tone changed.
const DRIFT_ALTERNATIONS: usize = 2;

/// A label for each segment of a block of up to several minutes. Labels count from 0 by first
/// appearance, and there are `at_least` as many if the speech has 2 s for each.
pub fn cluster(speech: &Speech, at_least: usize) -> Vec<usize> {
    let new = speech.without_repeats();
    let (voices, labels) = agglomerate(&new, at_least);
    if labels.len() == speech.segments().len() {
        return labels;
    }
    let mut labels = voices.label(speech, FINAL_SWITCH_COST);
    renumber(labels.iter_mut());
    labels
}

fn agglomerate(speech: &Speech, at_least: usize) -> (Voices, Vec<usize>) {
    let segments = speech.segments().len();
    let windows = match segments < LEAST_SEGMENTS && at_least <= 1 {
        true => 1,
        false => ((segments + WINDOW_SEGMENTS / 2) / WINDOW_SEGMENTS).clamp(1, MAX_WINDOWS),
    };
    let mut labels: Vec<_> = (0..segments).map(|it| it * windows / segments).collect();
    let mut voices = Voices::of(speech, &labels);
    for switch_cost in MERGING_SWITCH_COSTS {
        loop {
            if voices.len() <= FEW_CLUSTERS {
                resegment(speech, &mut voices, &mut labels, switch_cost, at_least);
            }
            let Some(pair) = voices.closest_pair().filter(|_| voices.len() > at_least) else {
                break;
            };
            if voices.len() <= FEW_CLUSTERS && !pair.is_one_voice() {
                break;
            }
            voices.merge(&pair);
            labels.iter_mut().for_each(|it| *it = pair.relabel(*it));
        }
    }
    for _ in 0..FINAL_PASSES {
        resegment(
            speech,
            &mut voices,
            &mut labels,
            FINAL_SWITCH_COST,
            at_least,
        );
    }
    (voices, labels)
}

/// Labels the speech afresh and updates the voices, unless that would leave too few.
fn resegment(
    speech: &Speech,
    voices: &mut Voices,
    labels: &mut Vec<usize>,
    switch_cost: f64,
    at_least: usize,
) {
    let mut new = voices.label(speech, switch_cost);
    if renumber(new.iter_mut()) >= at_least.min(voices.len()) {
        (*voices, *labels) = (Voices::of(speech, &new), new);
    }
}

/// Numbers labels by first appearance, and counts them.
fn renumber<'a>(labels: impl Iterator<Item = &'a mut usize>) -> usize {
    let mut seen = Vec::new();
    for label in labels {
        let place = seen.iter().position(|it| it == label);
        let number = place.unwrap_or(seen.len());
        seen.extend(place.is_none().then_some(*label));
        *label = number;
    }
    seen.len()
}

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

    /// Takes the next block, and returns its own [clusters](cluster()). Several of them may turn out
    /// to be one voice.
    pub fn push(&mut self, block: Speech) -> Vec<usize> {
        let labels = cluster(&block, self.at_least());
        self.voices.link(&block, &labels, self.at_least());
        self.blocks.push(block);
        labels
    }

    /// For each block, the voice of each segment. Voices count from 0 by first appearance.
    pub fn finish(mut self) -> Vec<Vec<usize>> {
        while self.count.is_some_and(|it| self.voices.len() > it.get())
            && let Some(pair) = self.voices.closest_pair()
        {
            self.voices.merge(&pair);
        }
        if self.count.is_none() {
            self.merge_drifts();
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

    fn merge_drifts(&mut self) {
        let label = |block| self.voices.label(block, FINAL_SWITCH_COST);
        let mut labels = Vec::from_iter(self.blocks.iter().flat_map(label));
        labels.dedup();
        loop {
            let is_drift = |pair: &Pair| pair.alternations(&labels) <= DRIFT_ALTERNATIONS;
            let Some(pair) = self.voices.alike_pairs().find(is_drift) else {
                return;
            };
            self.voices.merge(&pair);
            labels.iter_mut().for_each(|it| *it = pair.relabel(*it));
        }
    }

    fn at_least(&self) -> usize {
        self.count.map_or(1, NonZeroUsize::get)
    }
}
