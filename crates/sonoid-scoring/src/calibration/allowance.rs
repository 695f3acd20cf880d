//! The score that strangers stay below, given what else is known about a search.

use nalgebra::SVector;

use super::{Calibration, Conditions};
use crate::metrics::probit;

pub(super) const TERMS: usize = 24;
pub(super) type Terms = SVector<f64, TERMS>;

/// The weights before any are fitted, and what a fit is pulled towards. They are about those that
/// Sonoid's default recogniser gave on six corpora.
pub(super) const PRIOR: [f64; TERMS] = [
    -0.45, 1.35, 0.05, 1.8, -0.6, 1.15, 0.05, 0.64, 0.14, 0.26, 4.3, 0.8, 3.35, -0.45, -0.45, 2.25,
    4.8, -5.9, 2.5, -1.55, 1.5, 1.5, -1.4, -1.15,
];

/// The weights for a calibration that was stored before there was an allowance. Its model never
/// heard a shared setting and its voiceprints have no self score, so a speaker who is alone in the
/// gallery must score far more: with the model of that time, 1.6 deviations take the worst rate of
/// strangers from 31% to 15%, and every other to 3% or less. Nor are their acoustics known.
pub(super) fn cautious() -> [f64; TERMS] {
    let (mut weights, alone_without_self_score, of_acoustics) = (PRIOR, 10, 20..);
    weights[of_acoustics].fill(0.0);
    weights[alone_without_self_score] += 1.6;
    weights
}

/// The false-accept rate at which the weights are fitted.
const RATE: f64 = 0.01;
/// The best of many strangers' scores rises by this many deviations for each unit of Q⁻¹(p/N)². It
/// is fixed, so that it holds for galleries far larger than any of the fit, and is a quarter more
/// than a normal tail needs.
const SIZE_WEIGHT: f64 = 0.15;
/// The bar is never lower than this many deviations, where a search unlike those of a small fit
/// could take it. A normal tail has 1% above 2.3, and real ones are heavier.
const LEAST_BAR: f64 = 2.6;
/// Scores count up to this many deviations. Past the first, another speaker's tells of the same
/// voice and not of the setting.
const MAX_OTHER: f64 = 6.0;
const MAX_SELF: f64 = 20.0;

/// The best match that a search of a gallery found. A claim is a search among one.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// The best speaker's raw score.
    pub score: f32,
    /// What it was measured under.
    pub conditions: Conditions,
    /// What that speaker's own enrolment scores against their voiceprint, if it is known.
    pub self_score: Option<f32>,
    /// The ratio of speech to noise in that enrolment. If it is not known, the recording's is
    /// presumed.
    pub enrolled_snr_db: Option<f32>,
    /// From 0 to 1: how far the recording is narrow-band and that enrolment is not.
    pub narrowing: f32,
    /// The raw scores of the other speakers.
    pub others: Vec<f32>,
}

impl Search {
    /// The part of the bar that follows from the size of the gallery, in deviations.
    pub(super) fn size_term(&self) -> f64 {
        size_term(1 + self.others.len())
    }
}

fn size_term(speakers: usize) -> f64 {
    SIZE_WEIGHT * probit(RATE / speakers as f64).powi(2)
}

impl Calibration {
    /// What to add to the [`threshold`](Self::threshold) for one search, so that it holds whether
    /// or not the recording shares its room, noise or microphone with the enrolments. It is
    /// negative where the search shows that less will do.
    pub fn allowance(&self, search: &Search) -> f32 {
        self.allowance_among(search, 1 + search.others.len())
    }

    /// [`allowance`](Self::allowance) for a search among so many `speakers`, of whom its `others`
    /// are a random sample.
    pub fn allowance_among(&self, search: &Search, speakers: usize) -> f32 {
        let speakers = speakers.max(1 + search.others.len());
        let terms = self.terms_among(search, speakers);
        let deviations = size_term(speakers) + terms.dot(&Terms::from(self.allowance));
        let bar = self.non_target_mean + deviations.max(LEAST_BAR) * self.non_target_deviation;
        let bar = bar.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
        let ratio = self.log_likelihood_ratio(bar, &search.conditions);
        ratio - self.threshold(RATE, speakers)
    }

    /// The same, with a plain rule for its allowance: the bar rises by 0.8 of the other speakers'
    /// mean score and by 0.4 of the self score.
    ///
    /// It is for a neural model that was calibrated on speakers who are not the users' own kind. An
    /// allowance fitted to those lets in a third of strangers among children, or in one studio. The
    /// rule was chosen with CAM++, on half the speakers of six corpora.
    #[must_use]
    pub fn with_plain_allowance(self) -> Self {
        let (base, of_others, of_own) = (-0.7, 0.8, 0.4);
        // What stands in where they are not known: a shared setting, and a usual self score.
        let (others, own) = (2.75, 6.0);
        let (known, known_lift, with_own, without_own) = (1, 2, 7..9, 10..12);
        let mut allowance = [0.0; TERMS];
        allowance[0] = base + of_others * others;
        allowance[known] = -of_others * others;
        allowance[known_lift] = of_others;
        allowance[with_own].fill(of_own);
        allowance[without_own].fill(of_own * own);
        Self { allowance, ..self }
    }

    /// A raw score in deviations from the non-targets' mean.
    pub(super) fn standardize(&self, score: f32) -> f64 {
        (f64::from(score) - self.non_target_mean) / self.non_target_deviation.max(1e-30)
    }

    /// ψ: all bounded, so that a search unlike those of the fit cannot run away. The constants
    /// centre a term on its usual value, or set a knee between the corpora of that fit.
    pub(super) fn terms(&self, search: &Search) -> Terms {
        self.terms_among(search, 1 + search.others.len())
    }

    fn terms_among(&self, search: &Search, speakers: usize) -> Terms {
        let others = search.others.iter();
        let others = others.map(|&score| self.standardize(score).clamp(-MAX_OTHER, MAX_OTHER));
        let count = search.others.len() as f64;
        let lift = others.clone().sum::<f64>() / count.max(1.0);
        let squares = others.map(|score| (score - lift).powi(2)).sum::<f64>();
        let spread = (squares / (count - 1.0).max(1.0)).sqrt();
        // How far the mean, and the spread, of so many scores can be trusted.
        let count = (speakers - 1) as f64;
        let known = count / (count + 1.5);
        let spread_known = (count - 1.0).max(0.0) / (count + 4.0);
        // How far the others' scores show a shared setting, and how far they fail to rule one out.
        let shared = known / (1.0 + (-4.0 * (lift - 0.2)).exp());
        let presumed = 1.0 - known + shared;

        let own = search.self_score.map(|score| self.standardize(score));
        let lacks_own = f64::from(own.is_none());
        let own = own.unwrap_or(0.0).clamp(0.0, MAX_SELF);
        let seconds = f64::from(search.conditions.speech_seconds.max(0.0));
        let length = 0.55 - 3.0 / (seconds + 3.0);
        let [_, _, _, briefness, _, narrowness, _] = search.conditions.terms();
        let briefness = briefness - 0.3;
        let below = |knee_db: f64, width_db: f64, snr_db: f32| {
            1.0 / (1.0 + ((f64::from(snr_db) - knee_db) / width_db).exp())
        };
        let snr_db = search.conditions.snr_db;
        let noisy_enrollment = below(20.0, 4.0, search.enrolled_snr_db.unwrap_or(snr_db));
        // Noise on both sides may be the same noise. Noise that is new only lowers a score, and
        // its knee is low because clean speech without pauses can read as 20 dB.
        let shared_noise = noisy_enrollment * below(20.0, 4.0, snr_db) * (1.0 - known);
        let new_noise = (1.0 - noisy_enrollment) * below(12.0, 3.0, snr_db);
        // A call scores less of a wide-band self score. A single word can be mistaken for a call.
        let narrowing =
            f64::from(search.narrowing.clamp(0.0, 1.0)) * (seconds - 1.0).clamp(0.0, 1.0);
        Terms::from([
            1.0,
            known,
            known * lift,
            known * (lift - 1.5).max(0.0),
            spread_known,
            spread_known * spread,
            shared,
            own * (1.0 - known),
            own * known,
            own * shared,
            lacks_own * (1.0 - known),
            lacks_own * known,
            lacks_own * shared,
            length,
            length * presumed,
            length * presumed * own / 6.0,
            briefness,
            briefness * lacks_own,
            narrowness,
            narrowness * presumed,
            shared_noise,
            shared_noise * own / 6.0,
            new_noise * own / 6.0,
            narrowing * own / 6.0,
        ])
    }
}
