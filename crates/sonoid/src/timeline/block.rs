//! Some minutes of audio, analysed once, from which any group of segments can be heard again.

use std::iter;

use sonoid_core::{VoiceActivity, parallel};
use sonoid_diarize::{Embeddings, Speech, speech_flags};

use super::runs::Run;
use crate::{Error, Piece, Recognizer, Result};

/// The pieces of a group that are heard, spread evenly over it. More tell little more.
const MOST_PIECES: usize = 10;
/// The embeddings of a telephone call tell its voices apart worse than the d-vectors alone.
const LEAST_TOP_HZ: f32 = 4_500.0;

pub(crate) struct Block<'a, R> {
    recognizer: &'a R,
    activity: VoiceActivity,
}

impl<'a, R: Recognizer> Block<'a, R> {
    /// Takes samples at the recogniser's rate.
    pub(crate) fn new(recognizer: &'a R, samples: &[f32]) -> Result<Self> {
        Ok(Self {
            recognizer,
            activity: recognizer.segmenter().detect(samples)?,
        })
    }

    pub(crate) fn speech(&self) -> Result<Speech> {
        let energies = self.activity.vad_energies();
        let flags = speech_flags(energies, self.activity.probabilities());
        Ok(Speech::new(energies, &flags)?)
    }

    /// Gives `task` the pieces of each group of the speech's segments. No two groups share one.
    pub(crate) fn map<T: Send>(
        &self,
        speech: &Speech,
        groups: &[Vec<usize>],
        task: impl Fn(Vec<Piece>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut labels = vec![groups.len(); speech.segments().len()];
        for (label, segments) in groups.iter().enumerate() {
            segments.iter().for_each(|&segment| labels[segment] = label);
        }
        let sample_rate = self.recognizer.segmenter().sample_rate();
        let mut spans = vec![Vec::new(); groups.len() + 1];
        for run in Run::all(speech.segments(), &labels) {
            spans[run.label].push(run.samples(sample_rate));
        }
        parallel::try_map(&spans[..groups.len()], |spans| {
            let pieces = self.activity.pieces(spans.iter().cloned())?;
            let count = pieces.len();
            let is_heard = |index: usize| index * MOST_PIECES % count < MOST_PIECES;
            let heard = pieces.into_iter().enumerate().filter(|it| is_heard(it.0));
            task(heard.map(|it| it.1).collect())
        })
    }

    /// The embeddings of each group; none of a call, or from a recogniser that has none.
    pub(crate) fn embed(&self, speech: &Speech, groups: &[Vec<usize>]) -> Result<Vec<Embeddings>> {
        let embed = |pieces: Vec<Piece>| {
            let mut all = Embeddings::default();
            let is_call = |piece: &&Piece| piece.bandwidth().high_hz < LEAST_TOP_HZ;
            if 2 * pieces.iter().filter(is_call).count() > pieces.len() {
                return Ok(all);
            }
            for piece in pieces {
                let seconds = piece.speech_seconds();
                if let Some(vector) = self.recognizer.embed(&mut iter::once(Ok(piece)))? {
                    all += &Embeddings::new(&vector, seconds);
                }
            }
            Ok(all)
        };
        match self.map(speech, groups, embed) {
            Err(Error::NoEmbedding) => Ok(Vec::new()),
            embeddings => embeddings,
        }
    }
}
