//! Whether enrolled audio is of the person whose name it bears.
//!
//! Embeddings, which are cheap, pick what is worth scoring. Calibrated scores, which allow for
//! noise, bandwidth and length, have the last word. The limits were chosen so that right labels
//! seldom draw a warning; `docs/guide.md` says on what speech, and how often they do.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use super::{
    Enrolled,
    excerpt::{self, Excerpt},
};
use crate::{
    Error, Gallery, Piece, Recognizer, Result, Warning,
    gallery::{
        register::Member,
        scorer::{Scorer, Utterance},
        threshold::{OperatingPoint, RawScore},
    },
};

/// The share of new voices that may be taken for an enrolled one.
const FALSE_ACCEPT: f64 = 0.005;
/// The speakers who are scored in full. It keeps the cost of a check level as the gallery grows.
const SHORTLIST: usize = 64;
/// Recordings whose embeddings have this cosine are taken for one person without scoring them.
const ALIKE_COSINE: f32 = 0.2;
/// The speech in the voiceprint that a doubtful recording is scored against.
const REFERENCE_SECONDS: f32 = 17.0;
/// The log-likelihood ratio below which a clip is taken for another person's.
const UNLIKE: f32 = -2.0;
/// The same for the worst of several clips, when they are not unlike on the whole.
const FAR_UNLIKE: f32 = -4.0;
/// The same for a long sample. The calibration takes it for 3 s, but its true scores stray less.
const LONG_UNLIKE: f32 = -0.5;
/// The seconds of speech in a clip, and in a long sample.
const CLIP_TO_LONG: Range<f32> = 3.0..12.0;

pub(super) struct Checks<'a, R: Recognizer> {
    gallery: &'a Gallery<R>,
    point: OperatingPoint,
}

impl<'a, R: Recognizer> Checks<'a, R> {
    /// `None` for a closed-set gallery, whose scores only rank.
    pub(super) fn new(gallery: &'a Gallery<R>) -> Result<Option<Self>> {
        let point = OperatingPoint::new(gallery.calibration.as_ref(), FALSE_ACCEPT)?;
        Ok(point.map(|point| Self { gallery, point }))
    }

    /// Compares the new speech of `name` with what they had, and with the other speakers: those of
    /// the gallery, and those who were enrolled `before` in the same call.
    pub(super) fn against_speakers(
        &self,
        name: &str,
        enrolled: &Enrolled<R>,
        before: &[(Arc<str>, Member<R::Voiceprint>)],
    ) -> Result<Vec<Warning>> {
        let register = &self.gallery.voiceprints;
        let before = before.iter().map(|(name, member)| (name, member));
        let newcomers = before.filter(|(name, _)| register.exact(name).is_none());
        let mut speakers = Vec::from_iter(register.iter().chain(newcomers));
        let everybody = speakers.len();
        if everybody > SHORTLIST {
            speakers.sort_by_cached_key(|&(other, member)| {
                let likeness = dot(&enrolled.embedding, &member.summary.embedding);
                Reverse((**other == *name, likeness))
            });
            speakers.truncate(SHORTLIST);
        }
        let members = speakers.iter().map(|(_, member)| member.scored());
        let scorer = Scorer::new(&self.gallery.recognizer, members)?;
        let scores = scorer.evidence(&enrolled.sample)?.scores;
        let mut ranking = Vec::from_iter(speakers.iter().map(|(name, _)| &***name).zip(&scores));
        let ratio = |raw| self.point.log_likelihood_ratio(raw);
        ranking.sort_by(|a, b| ratio(b.1).total_cmp(&ratio(a.1)));

        let mut warnings = Vec::new();
        let is_own_and_unlike = |&(who, raw): &(&str, _)| who == name && self.is_unlike(raw);
        if ranking.iter().any(is_own_and_unlike) {
            let speaker = name.into();
            warnings.push(Warning::UnlikeSpeaker { speaker });
        }
        if let Some(&(other, raw)) = ranking.first().filter(|(who, _)| *who != name) {
            // Those who were left out had their chances of a false match too.
            let point = OperatingPoint {
                false_accept: FALSE_ACCEPT * ranking.len() as f64 / everybody as f64,
                ..self.point.clone()
            };
            if ratio(raw) >= point.threshold(ranking.iter().map(|it| it.1)) {
                let (speaker, other) = (name.into(), other.into());
                warnings.push(Warning::LikeAnother { speaker, other });
            }
        }
        Ok(warnings)
    }

    /// The recordings that are of another person than the most typical one.
    pub(super) fn odd_recordings<'r>(&self, group: &[&Excerpt<'r>]) -> Result<Vec<&'r str>> {
        let group = Vec::from_iter(group.iter().copied().filter(|it| it.has_embedding()));
        let mean_cosine = |excerpt: &Excerpt<'_>, others: &[&Excerpt<'_>]| {
            others.iter().map(|it| it.cosine(excerpt)).sum::<f32>() / others.len() as f32
        };
        let typicality = group.iter().rev().map(|it| (mean_cosine(it, &group), it));
        let Some((_, typical)) = typicality.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(Vec::new());
        };
        let (alike, mut doubtful): (Vec<&Excerpt<'_>>, Vec<_>) = group
            .iter()
            .partition(|it| it.cosine(typical) >= ALIKE_COSINE);
        doubtful.retain(|it| mean_cosine(it, &alike) < ALIKE_COSINE);
        if doubtful.is_empty() {
            return Ok(Vec::new());
        }

        let pieces = excerpt::sample(&alike, REFERENCE_SECONDS).into_iter();
        let recognizer = &self.gallery.recognizer;
        let reference = match recognizer.enroll_pieces(None, &mut pieces.cloned().map(Ok)) {
            Err(Error::TooLittleSpeech { .. } | Error::TooFew { .. }) => return Ok(Vec::new()),
            reference => reference?,
        };
        // No threshold is taken here, so the reference's acoustics are not needed.
        let scorer = Scorer::new(recognizer, [(&reference, Default::default())])?;
        let mut ratios = Vec::new();
        for excerpt in doubtful {
            let scores = scorer.evidence(&self.utterance(&excerpt.pieces)?)?.scores;
            let ratio = |raw| (excerpt.recording, self.point.log_likelihood_ratio(raw));
            ratios.extend(scores.iter().map(ratio));
        }
        // One person's other sittings are doubtful too, and the worst of several is often low.
        let mean = ratios.iter().map(|it| it.1).sum::<f32>() / ratios.len() as f32;
        let limit = if mean < UNLIKE { UNLIKE } else { FAR_UNLIKE };
        ratios.retain(|&(_, ratio)| ratio < limit);
        Ok(ratios.into_iter().map(|(recording, _)| recording).collect())
    }

    pub(super) fn utterance<'p>(
        &self,
        pieces: impl IntoIterator<Item = &'p Piece>,
    ) -> Result<Utterance<R::Probe>> {
        let mut utterance = Utterance::default();
        for piece in pieces {
            utterance.add(&*self.gallery.recognizer, piece)?;
        }
        Ok(utterance)
    }

    fn is_unlike(&self, raw: &RawScore) -> bool {
        let Range { start, end } = CLIP_TO_LONG;
        let share = ((raw.conditions.speech_seconds - start) / (end - start)).clamp(0.0, 1.0);
        self.point.log_likelihood_ratio(raw) < UNLIKE + share * (LONG_UNLIKE - UNLIKE)
    }
}

/// It wraps only for an embedding of over 100,000 values.
fn dot(a: &[i8], b: &[i8]) -> i32 {
    let products = a
        .iter()
        .zip(b)
        .map(|(&a, &b)| i32::from(a).wrapping_mul(b.into()));
    products.fold(0, i32::wrapping_add)
}
