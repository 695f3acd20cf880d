//! The recogniser as a gallery sees it.

use std::{fmt, iter, sync::Arc};

use ndarray::Array2;
use sonoid_core::{
    Augmentation, Comparison, Corpus, Error, Piece, Pieces, Progress, Recognizer, Result,
    Segmenter, parallel,
};

use crate::{
    Network, OnnxVoiceprint, Statistics, cohort::Cohort, rewrite::Pooling, statistics::EXTRAS,
};

/// The speech that is embedded at once: about the length that such models are trained on.
const PIECE_SECONDS: f32 = 3.0;
/// For [`Recognizer::embed`], so many pieces are joined, so that most clips are heard whole.
const JOINED_PIECES: usize = 7;
/// Pieces that are gathered before threads share them out.
pub(crate) const BATCH: usize = 32;

/// A recogniser around a neural speaker embedding model. A clone shares the model.
#[derive(Clone)]
pub struct Onnx {
    pub(crate) network: Network,
    pub(crate) cohort: Arc<Cohort>,
    segmenter: Segmenter,
}

impl Onnx {
    /// One that scores by the cosine. It ranks speakers, but cannot be calibrated.
    ///
    /// # Errors
    ///
    /// If the voice detector cannot be set up for the model's rate.
    pub fn new(network: &Network) -> Result<Self> {
        Ok(Self {
            network: network.clone(),
            cohort: Arc::new(Cohort::new(Array2::zeros((0, network.dimensions())))),
            segmenter: Segmenter::new(network.sample_rate(), PIECE_SECONDS)?,
        })
    }

    /// One that scores relative to a cohort, and so can be calibrated. It takes a few seconds from
    /// each of 10 to 400 speakers who will not be enrolled.
    ///
    /// # Errors
    ///
    /// If too few speakers have speech, a recording cannot be read, the model fails, or
    /// `progress` cancels.
    pub fn train(
        network: &Network,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let plain = Self::new(network)?;
        let cohort = Cohort::train(network, &plain.segmenter, corpus, augmentation, progress)?;
        Ok(Self {
            cohort: Arc::new(cohort),
            ..plain
        })
    }

    /// Its model.
    pub fn network(&self) -> &Network {
        &self.network
    }

    fn check(&self, statistics: &Statistics) -> Result<()> {
        if [0, EXTRAS + self.network.dimensions()].contains(&statistics.0.len()) {
            return Ok(());
        }
        Err(Error::setting(
            "an embedding",
            "of another length",
            "of this model",
        ))
    }
}

impl Recognizer for Onnx {
    type Voiceprint = OnnxVoiceprint;
    type Roster = Vec<OnnxVoiceprint>;
    type Probe = Statistics;

    fn segmenter(&self) -> &Segmenter {
        &self.segmenter
    }

    fn has_background(&self) -> bool {
        !self.cohort.embeddings.is_empty()
    }

    fn enroll_pieces(
        &self,
        earlier: Option<&OnnxVoiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<OnnxVoiceprint> {
        earlier.map_or(Ok(()), |earlier| self.check(&earlier.0.total))?;
        self.voiceprint(earlier.map(|earlier| &*earlier.0), pieces)
    }

    fn speech_seconds(&self, voiceprint: &OnnxVoiceprint) -> f32 {
        voiceprint.0.total.seconds()
    }

    fn self_score(&self, voiceprint: &OnnxVoiceprint) -> Option<f32> {
        voiceprint.0.self_score
    }

    fn roster(&self, voiceprints: &[&OnnxVoiceprint]) -> Result<Self::Roster> {
        let checked = |&it: &&OnnxVoiceprint| self.check(&it.0.total).map(|()| it.clone());
        voiceprints.iter().map(checked).collect()
    }

    fn add_piece(&self, probe: &mut Statistics, piece: &Piece) -> Result<()> {
        self.check(probe)?;
        *probe += &Statistics::new(&self.network, piece)?;
        Ok(())
    }

    fn add_pieces(
        &self,
        probe: &mut Statistics,
        pieces: Pieces<'_>,
        _: &Self::Roster,
    ) -> Result<()> {
        self.check(probe)?;
        let embed = |piece: &Piece| Statistics::new(&self.network, piece);
        parallel::try_map_stream(pieces, BATCH, embed, |piece| {
            *probe += &piece;
            Ok(())
        })
    }

    fn compare(&self, probe: &Statistics, roster: &Self::Roster) -> Result<Vec<Comparison>> {
        self.check(probe)?;
        if probe.0.is_empty() {
            return Ok(Vec::new());
        }
        let side = self.cohort.side(probe);
        let compare = |OnnxVoiceprint(speaker): &OnnxVoiceprint| {
            self.check(&speaker.total)?;
            Ok(Comparison {
                score: side.score(&speaker.side),
                bandwidth: probe.bandwidth().min(speaker.total.bandwidth()),
            })
        };
        roster.iter().map(compare).collect()
    }

    fn embed(&self, pieces: Pieces<'_>) -> Result<Option<Vec<f32>>> {
        let groups = iter::from_fn(|| {
            let group: Result<Vec<_>> = pieces.take(JOINED_PIECES).collect();
            group.map(|it| (!it.is_empty()).then_some(it)).transpose()
        });
        let embed = |group: &Vec<Piece>| {
            let samples = Vec::from_iter(group.iter().map(Piece::samples)).concat();
            Statistics::of_samples(&self.network, &samples, group, Pooling::Sherpa)
        };
        let mut total = Statistics::default();
        parallel::try_map_stream(groups, BATCH / 2, embed, |group| {
            total += &group;
            Ok(())
        })?;
        Ok((!total.0.is_empty()).then(|| total.embedding().to_vec()))
    }
}

impl fmt::Debug for Onnx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Onnx");
        fields
            .field("network", &self.network)
            .finish_non_exhaustive()
    }
}
