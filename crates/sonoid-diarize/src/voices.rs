//! Clusters of d-vectors: how far apart two are, merging them, and resegmentation.

use std::{fmt, ops::Range};

use ndarray::{Array1, Array2, Axis};
use sonoid_scoring::best_path_with;

use crate::{
    SEGMENT_SECONDS, Speech,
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
/// Two voices are alike if their means, not centred, have a cosine distance under this. A reader
/// who changes tone mostly stays within it, and two people seldom come within it.
const ALIKE_DISTANCE: f32 = 0.33;
/// A voice with less speech than this is mostly a cough or a laugh.
const DISTINCT_SECONDS: f32 = 2.0;

/// The voices of a recording as far as it has been heard: the sum of each one's d-vectors.
///
/// [`Diarizer`](crate::Diarizer) is built on it. Use it directly to number the voices of a live stream.
#[derive(Clone)]
pub struct Voices {
    /// Voices by dimensions.
    sums: Array2<f32>,
    counts: Vec<usize>,
    spread: Spread,
}

impl Voices {
    /// The segments of each voice.
    pub fn segments(&self) -> &[usize] {
        &self.counts
    }

    /// Adds the clusters that [`cluster`](crate::cluster()) found in the next block, and merges all
    /// that are one voice, down to `at_least` voices. That changes their indices.
    pub(crate) fn link(&mut self, speech: &Speech, labels: &[usize], at_least: usize) {
        let first = self.counts.len();
        let mut clusters = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
        for (segment, &label) in labels.iter().enumerate() {
            self.add(first + label, speech, segment..segment + 1);
            clusters[label].push(segment);
        }
        for segments in &clusters {
            self.spread.add(speech.vectors(), segments);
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

    /// The pairs that differ too little to be sure that they are two people.
    pub(crate) fn alike_pairs(&self) -> impl Iterator<Item = Pair> {
        let distances = self.distances();
        self.pairs()
            .filter(move |it| distances[[it.first, it.second]] < ALIKE_DISTANCE)
    }

    fn distances(&self) -> Array2<f32> {
        let mut means = self.sums.clone();
        means.outer_iter_mut().for_each(normalize);
        1.0 - products(means.view(), means.view())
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
        let scale = self.spread.ratio().powf(SPREAD_POWER);
        let limit = move |first: usize, second: usize| {
            let variance =
                (self.counts[first] as f32).recip() + (self.counts[second] as f32).recip();
            scale * (DISTANCE_SCALE * variance.sqrt()).max(LEAST_DISTANCE)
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

/// The cosine distance between the mean d-vectors of each two labels. Labels past the last segment
/// are ignored.
pub fn distances(speech: &Speech, labels: &[usize]) -> Array2<f32> {
    Voices::of(speech, &labels[..labels.len().min(speech.segments().len())]).distances()
}

/// A cautious count of the voices that [`cluster`](crate::cluster()) gave these labels. It leaves out
/// those with under 2 s of speech, and those that are much like another.
pub fn count_distinct(speech: &Speech, labels: &[usize]) -> usize {
    let voices = Voices::of(speech, &labels[..labels.len().min(speech.segments().len())]);
    let is_heard = |voice: usize| voices.counts[voice] as f32 * SEGMENT_SECONDS >= DISTINCT_SECONDS;
    let alike = voices.alike_pairs().filter(|it| is_heard(it.first));
    let alike = Vec::from_iter(alike.map(|it| it.second));
    (0..voices.len())
        .filter(|voice| is_heard(*voice) && !alike.contains(voice))
        .count()
}

/// No voices.
impl Default for Voices {
    fn default() -> Self {
        Self {
            sums: Array2::zeros((0, DIMENSIONS)),
            counts: Vec::new(),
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

    /// How often the labels go from one of the two to the other, whatever lies between.
    pub(crate) fn alternations(&self, labels: &[usize]) -> usize {
        let own = labels
            .iter()
            .filter(|&&it| it == self.first || it == self.second);
        own.clone().zip(own.skip(1)).filter(|(a, b)| a != b).count()
    }

    /// What a label becomes when the two are merged.
    pub(crate) fn relabel(&self, label: usize) -> usize {
        match label == self.second {
            true => self.first,
            false => label - usize::from(label > self.second),
        }
    }
}
