//! A recogniser's second opinion on whether two clusters are one voice.
//!
//! Music, noise or a change of tone can move d-vectors as far as another person does, and clustering
//! finds such differences because it looks for them. A recogniser's embeddings had no say in the
//! clusters, and have learnt to ignore the setting.

use std::{fmt, ops::AddAssign};

use ndarray::{Array1, aview1};

/// The cosine between two pieces of one voice, where a recording has too few to tell.
const USUAL_COSINE: f32 = 0.3;
/// So many seconds of that cosine are presumed.
const PRESUMED_SECONDS: f32 = 3.0;
/// A model that gives such cosines between pieces hardly hears a difference in anything, and would
/// join all voices.
const MOST_COSINE: f32 = 0.97;
/// More speech makes a difference no surer: a voice drifts, however well its mean is known.
const MOST_SECONDS: f32 = 20.0;
// The log of the factor is a line in the d-vectors' plain distance, plus a line in that and the gap
// which counts for more with more speech. So with a few seconds the d-vectors decide. With many,
// d-vectors that lie far apart without a gap to match show one voice in two settings. The weights were
// found by a random search on conversations of six corpora, meetings, and single readers in noise.
const BIAS: f32 = -1.09;
const DISTANCE_WEIGHT: f32 = 1.75;
const HEARD_BIAS: f32 = 0.043;
const HEARD_DISTANCE_WEIGHT: f32 = -0.3;
const HEARD_GAP_WEIGHT: f32 = 0.09;

/// A recogniser's embeddings of pieces of one voice, summed.
#[derive(Clone, Default)]
pub struct Embeddings {
    /// Each is weighted by its seconds.
    sum: Array1<f32>,
    seconds: f32,
    squared_seconds: f32,
    pieces: usize,
}

impl Embeddings {
    /// One embedding, of unit length, of a piece with so many seconds of speech. Sum them with `+=`,
    /// which ignores one of another dimension.
    pub fn new(embedding: &[f32], seconds: f32) -> Self {
        Self {
            sum: &aview1(embedding) * seconds,
            seconds,
            squared_seconds: seconds * seconds,
            pieces: 1,
        }
    }

    /// Whether more would tell nothing new.
    pub(crate) fn is_ample(&self) -> bool {
        self.seconds > 3.0 * MOST_SECONDS
    }

    /// The mean cosine between two of the pieces.
    fn own_cosine(&self) -> Option<f32> {
        let weights = self.seconds * self.seconds - self.squared_seconds;
        (self.pieces > 1).then(|| (self.sum.dot(&self.sum) - self.squared_seconds) / weights)
    }
}

impl AddAssign<&Self> for Embeddings {
    fn add_assign(&mut self, other: &Self) {
        if self.pieces == 0 {
            self.clone_from(other);
        } else if self.sum.len() == other.sum.len() {
            self.sum += &other.sum;
            self.seconds += other.seconds;
            self.squared_seconds += other.squared_seconds;
            self.pieces += other.pieces;
        }
    }
}

// Voices are personal data, so they stay out of logs.
impl fmt::Debug for Embeddings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Embeddings({} pieces)", self.pieces)
    }
}

/// The embeddings of a recording's voices.
pub(crate) struct Opinion<'a> {
    voices: &'a [Embeddings],
    /// Each one's own cosine, drawn towards that of all.
    own_cosines: Vec<f32>,
}

impl<'a> Opinion<'a> {
    pub(crate) fn new(voices: &'a [Embeddings]) -> Self {
        let cosines = Vec::from_iter(voices.iter().map(Embeddings::own_cosine));
        let (mut sum, mut seconds) = (USUAL_COSINE * PRESUMED_SECONDS, PRESUMED_SECONDS);
        for (voice, cosine) in voices.iter().zip(&cosines) {
            if let Some(cosine) = cosine {
                (sum, seconds) = (sum + cosine * voice.seconds, seconds + voice.seconds);
            }
        }
        let usual = sum / seconds;
        let drawn = |(voice, cosine): (&Embeddings, Option<f32>)| {
            cosine.map_or(usual, |it| it + (usual - it) / voice.pieces as f32)
        };
        Self {
            voices,
            own_cosines: voices.iter().zip(cosines).map(drawn).collect(),
        }
    }

    /// What two voices' distance is multiplied by, given the cosine `distance` of their mean d-vectors
    /// before centring. It is 1 if either has no embeddings that tell.
    pub(crate) fn factor(&self, first: usize, second: usize, distance: f32) -> f32 {
        let (a, b) = (&self.voices[first], &self.voices[second]);
        if a.pieces == 0 || a.sum.len() != b.sum.len() {
            return 1.0;
        }
        let within = self.own_cosines[first].midpoint(self.own_cosines[second]);
        let between = a.sum.dot(&b.sum) / (a.seconds * b.seconds);
        if between > MOST_COSINE {
            return 1.0;
        }
        let uncertainty = |it: &Embeddings| (1.0 + it.seconds.min(MOST_SECONDS)).recip();
        let heard = (uncertainty(a) + uncertainty(b)).recip();
        // How far the two lie apart, as a multiple of what their own scatter would give by chance.
        let gap = (heard * (within - between) / (1.0 - within)).asinh();
        let evidence = HEARD_BIAS + HEARD_DISTANCE_WEIGHT * distance + HEARD_GAP_WEIGHT * gap;
        let factor = (BIAS + DISTANCE_WEIGHT * distance + heard * evidence).exp();
        if factor.is_finite() { factor } else { 1.0 }
    }
}
