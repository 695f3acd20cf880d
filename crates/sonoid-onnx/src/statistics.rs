//! Sums of embeddings.

use std::{fmt, ops::AddAssign};

use ndarray::{Array1, aview1};
use sonoid_core::{Piece, Result};

use crate::{Network, rewrite::Pooling};

/// Values are multiples of this, so that sums are exact and their order cannot change a bit.
const UNIT: f64 = 1.0 / (1 << 20) as f64;
/// Audio that reaches this high has all the bandwidth that matters.
const WIDE_HZ: f32 = 7_000.0;
/// Quieter audio is raised to this root mean square, or the floor under the energies would make
/// its embedding depend on its level.
const LEAST_LEVEL: f32 = 0.01;
/// The values before the embeddings' sum: seconds of speech, and those times their bandwidth.
pub(crate) const EXTRAS: usize = 2;

/// What an [`Onnx`](crate::Onnx) recogniser keeps of a recording under test: the sum of its
/// pieces' embeddings, each times its seconds of speech.
#[derive(Clone, Default)]
pub struct Statistics(pub(crate) Array1<f64>);

impl Statistics {
    /// Of one piece.
    pub(crate) fn new(network: &Network, piece: &Piece) -> Result<Self> {
        Self::of_samples(
            network,
            piece.samples(),
            std::slice::from_ref(piece),
            Pooling::Standard,
        )
    }

    /// Of samples that stand for `pieces`.
    pub(crate) fn of_samples(
        network: &Network,
        samples: &[f32],
        pieces: &[Piece],
        pooling: Pooling,
    ) -> Result<Self> {
        let level = (aview1(samples).dot(&aview1(samples)) / samples.len() as f32).sqrt();
        let gain = (LEAST_LEVEL / level).clamp(1.0, 1e20);
        let embedding =
            network.embed_with(&Vec::from_iter(samples.iter().map(|it| gain * it)), pooling)?;

        let seconds: f32 = pieces.iter().map(Piece::speech_seconds).sum();
        let wide = |it: &Piece| it.speech_seconds() * (it.bandwidth().high_hz / WIDE_HZ).min(1.0);
        let extras = [seconds, pieces.iter().map(wide).sum()];
        let values = extras
            .into_iter()
            .chain(embedding.iter().map(|it| seconds * it));
        Ok(Self(
            values
                .map(|it| (f64::from(it) / UNIT).round() * UNIT)
                .collect(),
        ))
    }

    pub(crate) fn seconds(&self) -> f32 {
        self.0.first().map_or(0.0, |&seconds| seconds as f32)
    }

    /// The share of the band that the audio has.
    pub(crate) fn bandwidth(&self) -> f32 {
        (self.0[1] / self.0[0].max(UNIT)).clamp(0.0, 1.0) as f32
    }

    /// The direction of the sum.
    pub(crate) fn embedding(&self) -> Array1<f32> {
        unit(Array1::from_iter(
            self.0.iter().skip(EXTRAS).map(|&it| it as f32),
        ))
    }
}

/// A vector of zeros stays as it is.
pub(crate) fn unit(vector: Array1<f32>) -> Array1<f32> {
    &vector / vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE)
}

impl AddAssign<&Self> for Statistics {
    fn add_assign(&mut self, other: &Self) {
        match self.0.is_empty() {
            true => self.clone_from(other),
            false => self.0 += &other.0,
        }
    }
}

// An embedding is personal data, so it stays out of logs.
impl fmt::Debug for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Statistics");
        fields
            .field("speech_seconds", &self.seconds())
            .finish_non_exhaustive()
    }
}
