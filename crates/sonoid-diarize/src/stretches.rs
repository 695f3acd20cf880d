//! Where the voice may change within a cluster.

use std::ops::Range;

use ndarray::Array1;

use crate::{Speech, network::DIMENSIONS};

/// The segments in a stretch, 0.6 to 5 s.
const LENGTHS: Range<usize> = 4..32;
/// The variance that a cut must explain. It is so little that one voice is often cut too.
const CUT_COST: f32 = 1.1;
/// The share of that cost at a pause.
const PAUSE_SHARE: f32 = 0.5;

impl Speech {
    /// Divides some segments wherever their sound changes, so that a stretch seldom holds two voices.
    /// A recogniser can then check each. Segments that this speech lacks are ignored.
    pub fn stretches(&self, segments: Range<usize>) -> Vec<Range<usize>> {
        let (first, last) = (segments.start, segments.end.min(self.segments().len()));
        // For each end, the gain of the best division so far and the start of its last stretch.
        let mut best = vec![(0.0, first)];
        for end in first + 1..=last {
            let (mut sum, mut choice) = (Array1::zeros(DIMENSIONS), (f32::NEG_INFINITY, first));
            for (length, start) in (1..LENGTHS.end).zip((first..end).rev()) {
                sum += &self.vectors.row(start);
                let cost = match self.follows_pause(start) {
                    true => PAUSE_SHARE * CUT_COST,
                    false => CUT_COST,
                };
                let gain = best[start - first].0 + sum.dot(&sum) / length as f32 - cost;
                if length >= LENGTHS.start && gain > choice.0 {
                    choice = (gain, start);
                }
            }
            best.push(choice);
        }
        let (mut stretches, mut end) = (Vec::new(), last);
        while end > first {
            let start = best[end - first].1;
            stretches.push(start..end);
            end = start;
        }
        stretches.reverse();
        stretches
    }
}
