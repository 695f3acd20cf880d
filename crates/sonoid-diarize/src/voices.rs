//! Clusters of d-vectors: how far apart two are, merging them, and resegmentation.

use std::{fmt, ops::Range};

use ndarray::{Array1, Array2, ArrayView2, Axis};
use sonoid_scoring::best_path_with;
use sonoid_simd::{Matrix, multiply};

use crate::{
    Speech,
    network::{DIMENSIONS, normalize},
};

/// The share of the recording's mean that is taken out of every d-vector. It holds the room, the
/// noise and the language, but also the voices, and all of the voice if there is only one.
const MEAN_SHARE: f32 = 0.5;
/// Two clusters of m and n segments are one voice while their cosine distance is under this times
/// √(1/m + 1/n), since a small cluster's mean is uncertain.
const DISTANCE_SCALE: f32 = 4.1;
/// That limit falls no further than this, which it reaches at about half a minute each: a voice
/// drifts, however well its mean is known.
const LEAST_DISTANCE: f32 = 0.4;
/// The share of its cost that a change of voice has at a pause.
const PAUSE_SHARE: f64 = 0.5;

/// The voices of a recording as far as it has been heard: the sum of each one's d-vectors.
///
/// [`Diarizer`](crate::Diarizer) is built on it. Use it directly to count the voices of a recording
/// in constant memory, or to number those of a live stream.
#[derive(Clone)]
pub struct Voices {
    /// Voices by dimensions.
    sums: Array2<f32>,
    counts: Vec<usize>,
}

impl Voices {
    /// The segments of each voice.
    pub fn segments(&self) -> &[usize] {
        &self.counts
    }

    /// Adds the clusters that [`cluster`](crate::cluster()) found in the next block, and merges all
    /// that are one voice, down to `at_least` voices. That changes their indices.
    pub fn link(&mut self, speech: &Speech, labels: &[usize], at_least: usize) {
        let first = self.counts.len();
        for (segment, label) in labels.iter().enumerate() {
            self.add(first + label, speech, segment..segment + 1);
        }
        while self.counts.len() > at_least
            && let Some(pair) = self.closest_pair().filter(Pair::is_one_voice)
        {
            self.merge(&pair);
        }
    }

    /// The voice that some segments belong to, among those that are `allowed`; `None` if they are
    /// a new voice.
    pub fn find(
        &self,
        speech: &Speech,
        segments: Range<usize>,
        allowed: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let (mut all, new) = (self.clone(), self.counts.len());
        all.add(new, speech, segments);
        let pairs = all
            .pairs()
            .filter(|it| it.second == new && allowed(it.first));
        let pair = Pair::closest(pairs).filter(Pair::is_one_voice)?;
        Some(pair.first)
    }

    /// Adds some segments to a voice, which may be new. Those that `speech` lacks are ignored.
    pub fn add(&mut self, voice: usize, speech: &Speech, segments: Range<usize>) {
        while self.counts.len() <= voice {
            let pushed = self.sums.push_row(Array1::zeros(DIMENSIONS).view());
            pushed.expect("all d-vectors have one length");
            self.counts.push(0);
        }
        for segment in segments.take_while(|&segment| segment < speech.vectors.nrows()) {
            let mut sum = self.sums.row_mut(voice);
            sum += &speech.vectors.row(segment);
            self.counts[voice] += 1;
        }
    }

    /// One voice for each label, which count from 0.
    pub(crate) fn of(speech: &Speech, labels: &[usize]) -> Self {
        let mut voices = Self::default();
        voices.link(speech, labels, usize::MAX);
        voices
    }

    pub(crate) fn len(&self) -> usize {
        self.counts.len()
    }

    pub(crate) fn closest_pair(&self) -> Option<Pair> {
        Pair::closest(self.pairs())
    }

    pub(crate) fn merge(&mut self, pair: &Pair) {
        let second = self.sums.row(pair.second).to_owned();
        self.sums.row_mut(pair.first).scaled_add(1.0, &second);
        self.counts[pair.first] += self.counts.remove(pair.second);
        self.sums.remove_index(Axis(0), pair.second);
    }

    /// Resegmentation: the likeliest voice of each segment, when a change of voice has a cost.
    pub(crate) fn label(&self, speech: &Speech, switch_cost: f64) -> Vec<usize> {
        let directions = self.directions();
        let scores = products(speech.vectors(), directions.view()) - directions.dot(&self.center());
        let cost = |segment| match speech.follows_pause(segment) {
            true => PAUSE_SHARE * switch_cost,
            false => switch_cost,
        };
        best_path_with(scores.view(), cost).expect("speech has a voice, and cosines are finite")
    }

    fn center(&self) -> Array1<f32> {
        let segments = self.counts.iter().sum::<usize>().max(1);
        self.sums.sum_axis(Axis(0)) * (MEAN_SHARE / segments as f32)
    }

    /// Each voice's centred mean, at unit length.
    fn directions(&self) -> Array2<f32> {
        let (mut directions, center) = (self.sums.clone(), self.center());
        for (mut direction, &count) in directions.outer_iter_mut().zip(&self.counts) {
            direction.scaled_add(-(count as f32), &center);
            normalize(direction);
        }
        directions
    }

    fn pairs(&self) -> impl Iterator<Item = Pair> {
        let directions = self.directions();
        let cosines = products(directions.view(), directions.view());
        let limit = move |first: usize, second: usize| {
            let variance =
                (self.counts[first] as f32).recip() + (self.counts[second] as f32).recip();
            (DISTANCE_SCALE * variance.sqrt()).max(LEAST_DISTANCE)
        };
        let indices =
            (0..self.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        indices.map(move |(first, second)| Pair {
            first,
            second,
            distance: (1.0 - cosines[[first, second]]) / limit(first, second),
        })
    }
}

/// No voices.
impl Default for Voices {
    fn default() -> Self {
        Self {
            sums: Array2::zeros((0, DIMENSIONS)),
            counts: Vec::new(),
        }
    }
}

impl fmt::Debug for Voices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Voices({:?} segments)", self.counts)
    }
}

/// Two voices, of which the first has the lower index.
pub(crate) struct Pair {
    first: usize,
    second: usize,
    /// As a share of the most that parts of one voice may have.
    distance: f32,
}

impl Pair {
    fn closest(pairs: impl Iterator<Item = Self>) -> Option<Self> {
        pairs.reduce(|best, pair| {
            if pair.distance < best.distance {
                pair
            } else {
                best
            }
        })
    }

    pub(crate) fn is_one_voice(&self) -> bool {
        self.distance < 1.0
    }

    /// What a label becomes when the two are merged.
    pub(crate) fn relabel(&self, label: usize) -> usize {
        match label == self.second {
            true => self.first,
            false => label - usize::from(label > self.second),
        }
    }
}

/// The dot product of each row of `a` with each row of `b`.
fn products(a: ArrayView2<'_, f32>, b: ArrayView2<'_, f32>) -> Array2<f32> {
    fn matrix(rows: ArrayView2<'_, f32>) -> Matrix<'_> {
        let values = rows.to_slice().expect("d-vectors are contiguous");
        Matrix::new(values, rows.nrows(), DIMENSIONS)
    }
    let mut out = vec![0.0; a.nrows() * b.nrows()];
    multiply(matrix(a), matrix(b).transposed(), &mut out);
    Array2::from_shape_vec((a.nrows(), b.nrows()), out).expect("each pair has a product")
}
