//! The start of each recording, which stands for it in the checks.

use crate::{Error, Piece, Recognizer, Result};

/// Embeddings are summed in integers of this unit, so that their order changes no bit.
const UNIT: f32 = 1.0 / 65_536.0;

pub(super) struct Excerpt<'a> {
    pub(super) recording: &'a str,
    pub(super) pieces: Vec<Piece>,
    /// Empty if the model has none.
    embedding: Vec<f32>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(
        recognizer: &impl Recognizer,
        recording: &'a str,
        pieces: Vec<Piece>,
    ) -> Result<Self> {
        let embedding = match recognizer.embed(&mut pieces.iter().cloned().map(Ok)) {
            Err(Error::NoEmbedding) => None,
            embedding => embedding?,
        };
        Ok(Self {
            recording,
            pieces,
            embedding: embedding.unwrap_or_default(),
        })
    }

    pub(super) fn has_embedding(&self) -> bool {
        !self.embedding.is_empty()
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        let pairs = self.embedding.iter().zip(&other.embedding);
        pairs.map(|(a, b)| a * b).sum()
    }

    pub(super) fn add_embedding_to(&self, sum: &mut Vec<i64>) {
        sum.resize(sum.len().max(self.embedding.len()), 0);
        let weight = speech_seconds(&self.pieces) / UNIT;
        for (sum, value) in sum.iter_mut().zip(&self.embedding) {
            *sum = sum.saturating_add((weight * value) as i64);
        }
    }
}

pub(super) fn speech_seconds(pieces: &[Piece]) -> f32 {
    pieces.iter().map(Piece::speech_seconds).sum()
}

/// Pieces from each excerpt in turn, until they hold `seconds` of speech.
pub(super) fn sample<'a>(excerpts: &[&'a Excerpt<'_>], seconds: f32) -> Vec<&'a Piece> {
    let rounds = excerpts.iter().map(|it| it.pieces.len()).max().unwrap_or(0);
    let round = |round| excerpts.iter().filter_map(move |it| it.pieces.get(round));
    let mut wanted = seconds;
    let is_wanted = |piece: &&Piece| {
        let is_wanted = wanted > 0.0;
        wanted -= piece.speech_seconds();
        is_wanted
    };
    (0..rounds).flat_map(round).take_while(is_wanted).collect()
}

/// A sum of embeddings in bytes. Its length is fixed, so dot products rank as cosines do.
pub(super) fn direction(sum: &[i64]) -> Vec<i8> {
    /// The root mean square of the bytes: values are cut off at four times that.
    const LEVEL: f64 = 32.0;
    let energy: f64 = sum.iter().map(|&value| (value as f64).powi(2)).sum();
    let gain = LEVEL * (sum.len() as f64 / energy).sqrt();
    let byte = |&value: &i64| (gain * value as f64).round() as i8;
    sum.iter().map(byte).collect()
}

/// The [`direction`] between two, of which either may be empty, with this `share` of the old one.
pub(super) fn blend(old: &[i8], new: &[i8], share: f32) -> Vec<i8> {
    if old.len() != new.len() {
        return if new.is_empty() { old } else { new }.to_vec();
    }
    let weight = (share.clamp(0.0, 1.0) / UNIT) as i64;
    let mix = |(&old, &new): (&i8, &i8)| {
        weight * i64::from(old) + (UNIT.recip() as i64 - weight) * i64::from(new)
    };
    direction(&Vec::from_iter(old.iter().zip(new).map(mix)))
}
