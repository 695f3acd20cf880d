//! From the scores of one session to trials, and to searches of galleries of several sizes.

use rand::{Rng, RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_scoring::calibration::{Search, Searches, Trial};

use crate::gallery::threshold::{RawScore, search};

/// Bounds the non-target trials of a probe.
const NON_TARGETS: usize = 16;
/// The sizes of the galleries that are drawn, and how often a stranger searches each.
const GALLERIES: [(usize, usize); 5] = [(1, 6), (2, 2), (5, 3), (12, 2), (30, 2)];

/// What one probe scored.
#[derive(Clone)]
pub(super) struct Row {
    pub(super) voice: usize,
    /// Against its own speaker, if they have a voiceprint.
    pub(super) target: Option<RawScore>,
    pub(super) others: Vec<RawScore>,
}

pub(super) struct Table {
    pub(super) rows: Vec<Row>,
    pub(super) weight: f32,
    /// Whether everybody was put into one simulated setting.
    pub(super) is_shared: bool,
}

impl Table {
    pub(super) fn voices(&self) -> usize {
        self.rows.chunk_by(|a, b| a.voice == b.voice).count()
    }

    /// The rows of half 0 or 1 of the voices. Each gets every other enrolled voice, and every
    /// other stranger.
    pub(super) fn half(&self, half: usize) -> Self {
        let mut voices = Vec::from_iter(self.rows.chunk_by(|a, b| a.voice == b.voice));
        voices.sort_by_key(|rows| rows.iter().any(|row| row.target.is_some()));
        Self {
            rows: voices
                .into_iter()
                .skip(half)
                .step_by(2)
                .flatten()
                .cloned()
                .collect(),
            weight: self.weight / 2.0,
            ..*self
        }
    }

    pub(super) fn trials(&self) -> Vec<Trial> {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let trial = |raw: &RawScore, is_target| Trial {
            score: raw.score,
            conditions: raw.conditions,
            is_target,
        };
        let mut trials = Vec::new();
        for row in &self.rows {
            trials.extend(row.target.iter().map(|raw| trial(raw, true)));
            trials.extend(
                row.others
                    .sample(rng, NON_TARGETS)
                    .map(|raw| trial(raw, false)),
            );
        }
        trials
    }

    pub(super) fn searches(&self) -> Searches {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut targets, mut strangers) = (Vec::new(), Vec::new());
        for Row { target, others, .. } in &self.rows {
            for (size, draws) in GALLERIES {
                if let Some(own) = target.filter(|_| size - 1 <= others.len()) {
                    let rest: Vec<_> = others.sample(rng, size - 1).collect();
                    if rest.iter().all(|other| other.score < own.score) {
                        targets.push(sometimes_blind(search(&own, rest), rng));
                    }
                }
                for _ in (0..draws).filter(|_| size <= others.len()) {
                    let mut ranking: Vec<_> = others.sample(rng, size).collect();
                    ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
                    let found = search(ranking[0], ranking[1..].iter().copied());
                    strangers.push(sometimes_blind(found, rng));
                }
            }
        }
        Searches {
            targets,
            strangers,
            weight: self.weight,
            is_held: !self.is_shared,
        }
    }
}

/// Voiceprints of format version 1 have no self score and no acoustics.
fn sometimes_blind(mut search: Search, rng: &mut impl Rng) -> Search {
    if search.self_score.is_some() && rng.random_ratio(1, 6) {
        (search.self_score, search.enrolled_snr_db, search.narrowing) = (None, None, 0.0);
    }
    search
}
