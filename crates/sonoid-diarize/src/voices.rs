//! Clusters of d-vectors: how far apart two are, merging them, and resegmentation.

use std::{fmt, ops::Range};

use ndarray::{Array1, Array2, Axis};
use sonoid_scoring::best_path_with;

use crate::{
    Embeddings, Speech,
    embeddings::Opinion,
    network::{DIMENSIONS, normalize, products},
    spread::Spread,
};

/// The share of the recording's mean that is taken out of every d-vector. It holds the room, the
/// noise and the language, but also the voices, and all of the voice if there is only one.
const MEAN_SHARE: f32 = 0.5;
/// Two clusters of m and n segments are one voice while their cosine distance is under this times
/// √(1/m + 1/n), since a small cluster's mean is uncertain.
const DISTANCE_SCALE: f32 = 3.8;
/// That limit falls no further than this, which it reaches at about 40 s each: a voice
/// drifts, however well its mean is known.
const LEAST_DISTANCE: f32 = 0.35;
/// The limit grows with the [`Spread`] to this power: free talk varies more than read digits.
const SPREAD_POWER: f32 = 1.5;
/// The share of its cost that a change of voice has at a pause.
const PAUSE_SHARE: f64 = 0.5;

/// The voices of a recording as far as it has been heard: the sum of each one's d-vectors.
///
/// [`Diarizer`](crate::Diarizer) is built on it. Use it directly to number the voices of a live stream.
#[derive(Clone)]
pub struct Voices {
    /// Voices by dimensions.
    sums: Array2<f32>,
    counts: Vec<usize>,
    pub(crate) embeddings: Vec<Embeddings>,
    spread: Spread,
}

impl Voices {
    /// The segments of each voice.
    pub fn segments(&self) -> &[usize] {
        &self.counts
    }

    /// Adds a voice for each label, which count from 0.
    pub(crate) fn add_clusters(&mut self, speech: &Speech, labels: &[usize]) {
        let first = self.counts.len();
        let mut clusters = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
        for (segment, &label) in labels.iter().enumerate() {
            self.add(first + label, speech, segment..segment + 1);
            clusters[label].push(segment);
        }
        for segments in &clusters {
            self.spread.add(speech.vectors(), segments);
        }
    }

    /// Merges the closest two voices while their distance is under `limit`, down to `at_least`
    /// voices. `labels` follow their voices.
    pub(crate) fn merge_within(&mut self, limit: f32, at_least: usize, labels: &mut [usize]) {
        while self.len() > at_least
            && let Some(pair) = self.closest_pair().filter(|it| it.distance < limit)
        {
            self.merge(&pair, labels);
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
        let pair = Pair::closest(pairs).filter(|it| it.distance < 1.0)?;
        Some(pair.first)
    }

    /// Adds some segments to a voice, which may be new. Those that `speech` lacks are ignored.
    pub fn add(&mut self, voice: usize, speech: &Speech, segments: Range<usize>) {
        while self.counts.len() <= voice {
            let pushed = self.sums.push_row(Array1::zeros(DIMENSIONS).view());
            pushed.expect("all d-vectors have one length");
            self.counts.push(0);
            self.embeddings.push(Embeddings::default());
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
        voices.add_clusters(speech, labels);
        voices
    }

    pub(crate) fn len(&self) -> usize {
        self.counts.len()
    }

    pub(crate) fn closest_pair(&self) -> Option<Pair> {
        Pair::closest(self.pairs())
    }

    pub(crate) fn merge(&mut self, pair: &Pair, labels: &mut [usize]) {
        let second = self.sums.row(pair.second).to_owned();
        self.sums.row_mut(pair.first).scaled_add(1.0, &second);
        self.counts[pair.first] += self.counts.remove(pair.second);
        self.sums.remove_index(Axis(0), pair.second);
        let embeddings = self.embeddings.remove(pair.second);
        self.embeddings[pair.first] += &embeddings;
        for label in labels {
            *label = match *label == pair.second {
                true => pair.first,
                false => *label - usize::from(*label > pair.second),
            };
        }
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

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair> {
        let directions = self.directions();
        let cosines = products(directions.view(), directions.view());
        let scale = self.spread.ratio().powf(SPREAD_POWER);
        let limit = move |first: usize, second: usize| {
            let variance =
                (self.counts[first] as f32).recip() + (self.counts[second] as f32).recip();
            scale * (DISTANCE_SCALE * variance.sqrt()).max(LEAST_DISTANCE)
        };
        let mut means = self.sums.clone();
        means.outer_iter_mut().for_each(normalize);
        let plain = products(means.view(), means.view());
        let opinion = Opinion::new(&self.embeddings);
        let indices =
            (0..self.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        indices.map(move |(first, second)| Pair {
            first,
            second,
            distance: (1.0 - cosines[[first, second]]) / limit(first, second)
                * opinion.factor(first, second, 1.0 - plain[[first, second]]),
        })
    }
}

/// No voices.
impl Default for Voices {
    fn default() -> Self {
        Self {
            sums: Array2::zeros((0, DIMENSIONS)),
            counts: Vec::new(),
            embeddings: Vec::new(),
            spread: Spread::default(),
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
    pub(crate) first: usize,
    pub(crate) second: usize,
    /// As a share of the most that parts of one voice may have.
    pub(crate) distance: f32,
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
}
