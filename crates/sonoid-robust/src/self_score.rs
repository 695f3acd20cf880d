//! What an enrolment scores against itself, by leaving out a few seconds at a time.

use std::{collections::BTreeMap, mem};

use serde::{Deserialize, Serialize};
use sonoid_adapt::BaumWelch;
use sonoid_core::Result;

use crate::{RobustProbe, RobustRoster, RobustVoiceprint, model::Model};

/// The most speech that is left out in turn, which bounds the time and the memory that it takes.
const HELD_OUT_SECONDS: f32 = 20.0;
/// Short pieces score low, so they are pooled up to this length, and so much must remain.
const FOLD_SECONDS: f32 = 1.5;

/// Audio that a voiceprint holds already scores about twice its self score against it, and new
/// audio seldom scores this multiple.
const REPEAT_FACTOR: f32 = 1.5;

/// A weighted mean of scores.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SelfScore {
    pub(crate) mean: f32,
    pub(crate) weight: f32,
}

/// The statistics of one or more pieces, for each band that they have.
pub(crate) struct Fold {
    pub(crate) clean: Vec<Option<BaumWelch>>,
    /// As they went into the voiceprint.
    pub(crate) with_copies: Vec<Option<BaumWelch>>,
    pub(crate) seconds: f32,
}

impl Fold {
    fn join(mut self, mut other: Self) -> Self {
        let own = self.clean.iter_mut().chain(&mut self.with_copies);
        for (own, other) in own.zip(other.clean.iter_mut().chain(&mut other.with_copies)) {
            match (&mut *own, other) {
                (Some(own), Some(other)) => own.add_scaled(1.0, other).expect("it is one band"),
                (None, other) => mem::swap(own, other),
                (Some(_), None) => {}
            }
        }
        self.seconds += other.seconds;
        self
    }
}

/// The pieces with the lowest keys, which do not depend on the order in which they come.
#[derive(Default)]
pub(crate) struct HeldOut(BTreeMap<u64, Fold>);

impl HeldOut {
    pub(crate) fn offer(&mut self, key: u64, piece: Fold) {
        // The same audio twice is left out together, or it would be scored against itself.
        let piece = match self.0.remove(&key) {
            Some(same) => same.join(piece),
            None => piece,
        };
        self.0.insert(key, piece);
        let mut before = 0.0;
        self.0.retain(|_, piece| {
            before += piece.seconds;
            before - piece.seconds < HELD_OUT_SECONDS
        });
    }

    /// Those that are long enough to score, and leave enough of `all_seconds` to score against.
    pub(crate) fn into_folds(self, all_seconds: f32) -> Vec<Fold> {
        let mut folds = Vec::<Fold>::new();
        for piece in self.0.into_values() {
            let fold = match folds.pop_if(|last| last.seconds < FOLD_SECONDS) {
                Some(short) => short.join(piece),
                None => piece,
            };
            folds.push(fold);
        }
        folds.retain(|fold| (FOLD_SECONDS..=all_seconds - FOLD_SECONDS).contains(&fold.seconds));
        folds
    }
}

impl Model {
    /// Adds what a fold scores against the `rest` of its voiceprint, unless it is a repeat of audio
    /// in the `earlier` one.
    pub(crate) fn with_fold(
        &self,
        so_far: Option<SelfScore>,
        fold: Fold,
        rest: &RobustVoiceprint,
        earlier: Option<&RobustVoiceprint>,
    ) -> Result<Option<SelfScore>> {
        let mut probe = RobustProbe::default();
        probe.add(self, fold.clean, fold.seconds);
        let voiceprints: Vec<_> = [rest].into_iter().chain(earlier).collect();
        let roster = RobustRoster::new(self.sizes().collect(), &voiceprints);
        let comparisons = roster.compare(&probe.bands(self)?)?;
        let known = earlier.and_then(|it| it.self_score).zip(comparisons.get(1));
        let is_repeat = known.is_some_and(|(own, it)| it.score > REPEAT_FACTOR * own.mean);
        let Some(comparison) = comparisons
            .first()
            .filter(|it| it.bandwidth > 0.0 && !is_repeat)
        else {
            return Ok(so_far);
        };
        // A voiceprint that has grown scores higher, so its latest folds count the most.
        let weight = fold.seconds * rest.speech_seconds;
        let (mean, before) = so_far.map_or((0.0, 0.0), |it| (it.mean, it.weight));
        Ok(Some(SelfScore {
            mean: mean + (comparison.score - mean) * weight / (before + weight),
            weight: before + weight,
        }))
    }
}
