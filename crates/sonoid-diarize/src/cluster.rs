//! Agglomerative clustering with resegmentation, in one block.

use crate::{Speech, Voices};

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
pub(crate) const FINAL_SWITCH_COST: f64 = 0.35;
const FINAL_PASSES: usize = 2;

/// A label for each segment of a block of up to several minutes, by its d-vectors alone. Labels
/// count from 0 by first appearance.
pub fn cluster(speech: &Speech) -> Vec<usize> {
    refine(speech, cluster_within(speech, 1.0, 1))
}

/// Gives short turns their own labels. That also sorts a voice by its sounds, so clusters are
/// compared before it.
pub(crate) fn refine(speech: &Speech, mut labels: Vec<usize>) -> Vec<usize> {
    let mut voices = Voices::of(speech, &labels);
    for _ in 0..FINAL_PASSES {
        resegment(speech, &mut voices, &mut labels, FINAL_SWITCH_COST, 1);
    }
    labels
}

/// Merges only within this share of the usual distance, and leaves `at_least` so many clusters if the
/// speech has 2 s for each.
pub(crate) fn cluster_within(speech: &Speech, limit: f32, at_least: usize) -> Vec<usize> {
    let new = speech.without_repeats();
    let (voices, labels) = agglomerate(&new, limit, at_least);
    if labels.len() == speech.segments().len() {
        return labels;
    }
    let mut labels = voices.label(speech, MERGING_SWITCH_COSTS[0]);
    renumber(labels.iter_mut());
    labels
}

fn agglomerate(speech: &Speech, limit: f32, at_least: usize) -> (Voices, Vec<usize>) {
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
            if voices.len() <= FEW_CLUSTERS && pair.distance >= limit {
                break;
            }
            voices.merge(&pair, &mut labels);
        }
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
pub(crate) fn renumber<'a>(labels: impl Iterator<Item = &'a mut usize>) -> usize {
    let mut seen = Vec::new();
    for label in labels {
        let place = seen.iter().position(|it| it == label);
        let number = place.unwrap_or(seen.len());
        seen.extend(place.is_none().then_some(*label));
        *label = number;
    }
    seen.len()
}
