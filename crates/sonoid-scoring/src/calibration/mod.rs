//! Raw scores to log-likelihood ratios, and false-accept rates to thresholds.
//!
//! ```
//! use sonoid_scoring::calibration::{Calibration, Conditions, Trial};
//!
//! let conditions = Conditions {
//!     speech_seconds: 3.0,
//!     enrolled_seconds: 30.0,
//!     snr_db: 20.0,
//!     bandwidth: 1.0,
//! };
//! let trials: Vec<Trial> = (0..200)
//!     .map(|index| {
//!         let is_target = index % 2 == 0;
//!         let score = index as f32 / 50.0 + if is_target { 3.0 } else { 0.0 };
//!         Trial { score, conditions, is_target }
//!     })
//!     .collect();
//! let calibration = Calibration::fit(&trials)?;
//!
//! let threshold = calibration.threshold(0.01, 1);
//! assert!(calibration.log_likelihood_ratio(6.0, &conditions) > threshold);
//! assert!(calibration.log_likelihood_ratio(2.0, &conditions) < threshold);
//! # Ok::<(), sonoid_scoring::Error>(())
//! ```
//!
//! # The map
//!
//! With φ a few bounded functions of the [`Conditions`], a score *s* becomes
//!
//! ```text
//! LLR = exp(a·φ) (s − b·φ)
//! ```
//!
//! so the conditions set both the score at which the two hypotheses are even and how fast belief
//! grows past it. The slope is positive whatever the weights, which come from logistic regression.
//!
//! # The threshold
//!
//! If target and non-target scores are normal and *d* deviations apart, a threshold θ on their
//! LLR accepts the share Q(θ/d + d/2) of non-targets. That is largest, Q(√(2θ)), at d = √(2θ). So
//! θ = Q⁻¹(p)²/2 holds a false-accept rate *p* however easy or hard the audio is, as long as
//! strangers are like the non-targets of the fit.
//!
//! # The allowance
//!
//! They often are not. A stranger at the enrolment's own microphone, in its room or its noise,
//! scores as high as the true speaker does on another day, and one comparison cannot tell the two
//! apart. The rest of a [`Search`] can:
//!
//! - A shared setting lifts the scores of *all* who were enrolled in it.
//! - In the enrolment's setting the true speaker scores about what their own enrolment does, its
//!   *self score*, and a stranger scores a share of that.
//! - Noise or music can be shared only if the enrolment has some too.
//!
//! The [allowance](Calibration::allowance) is a linear function of such terms, and is added to the
//! threshold. Its weights come from a logistic regression in which a stranger's name costs more in
//! each setting that exceeds the rate, until none does by much.

mod allowance;
mod allowance_fit;
mod regression;
mod stored;

use serde::{Deserialize, Serialize};

pub use self::{allowance::Search, allowance_fit::Searches};
use crate::{Error, error::check_range, metrics::probit};

const TERMS: usize = 7;
/// Past this much speech, false accepts come from voices that really are alike. More audio does
/// not cure those, and a fit sees too few of them, so it must not add confidence.
const AMPLE_SECONDS: f32 = 3.0;
/// Bounds the slope, so that no stored weights can make a score overflow.
const MAX_LOG_SLOPE: f64 = 20.0;

/// What is known about a comparison besides its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// The speech in the recording.
    pub speech_seconds: f32,
    /// The speech behind the speaker's model.
    pub enrolled_seconds: f32,
    /// The recording's ratio of speech to noise.
    pub snr_db: f32,
    /// The share of the frequency bands that was compared, from 0 to 1.
    pub bandwidth: f32,
}

impl Conditions {
    /// φ: all bounded, so that conditions beyond those of the fit cannot run away.
    fn terms(&self) -> [f64; TERMS] {
        let shortness = |seconds: f32, half| half / (f64::from(seconds.max(0.0)) + half);
        let noisiness = 1.0 / (1.0 + (f64::from(self.snr_db.max(-20.0)) / 8.0).exp());
        let narrowness = 1.0 - self.bandwidth();
        let speech_seconds = self.speech_seconds.clamp(0.0, AMPLE_SECONDS);
        [
            1.0,
            shortness(speech_seconds, 1.0),
            shortness(speech_seconds, 6.0),
            shortness(self.enrolled_seconds, 6.0),
            noisiness,
            narrowness,
            noisiness * narrowness,
        ]
    }

    fn bandwidth(&self) -> f64 {
        f64::from(self.bandwidth.min(1.0)).max(0.0)
    }
}

/// One comparison whose truth is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// The raw score.
    pub score: f32,
    /// What it was measured under.
    pub conditions: Conditions,
    /// Whether the recording is of that speaker.
    pub is_target: bool,
}

/// A fitted map from raw scores to log-likelihood ratios, with its thresholds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    #[serde(deserialize_with = "stored::weights")]
    log_slope: [f64; TERMS],
    #[serde(deserialize_with = "stored::weights")]
    even_score: [f64; TERMS],
    #[serde(deserialize_with = "stored::number")]
    non_target_mean: f64,
    #[serde(deserialize_with = "stored::size")]
    non_target_deviation: f64,
    #[serde(
        default = "allowance::cautious",
        deserialize_with = "stored::allowance"
    )]
    allowance: [f64; allowance::TERMS],
}

impl Calibration {
    /// Fits the map. The trials should span the conditions that will be met. Until the allowance
    /// is [fitted](Self::fit_allowance) too, it has weights that suit most recognisers.
    ///
    /// # Errors
    ///
    /// If a score is not finite, there are no target or no non-target trials, or the targets do
    /// not score higher on average.
    pub fn fit(trials: &[Trial]) -> Result<Self, Error> {
        regression::fit(trials)
    }

    /// This calibration, moved by `share` of the way to a fit to new trials and searches.
    ///
    /// A few voices cannot show that strangers are rare, so give them a small share. They can show
    /// that strangers are named too often, and the threshold then rises all that the rate needs.
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit) and [`fit_allowance`](Self::fit_allowance), or if `share` is not from
    /// 0 to 1.
    pub fn adapt<'a>(
        &self,
        trials: &[Trial],
        settings: impl IntoIterator<Item = &'a Searches>,
        share: f64,
    ) -> Result<Self, Error> {
        check_range(
            (0.0..=1.0).contains(&share),
            "the share",
            share,
            "from 0 to 1",
        )?;
        let fitted = Self::fit(trials)?;
        let blend = |old: [f64; TERMS], new: [f64; TERMS]| {
            std::array::from_fn(|term| old[term] + share * (new[term] - old[term]))
        };
        // The non-targets' mean and deviation stay, as they are the allowance's unit.
        let mut adapted = Self {
            log_slope: blend(self.log_slope, fitted.log_slope),
            even_score: blend(self.even_score, fitted.even_score),
            ..*self
        };
        adapted.move_allowance(settings, share)?;
        Ok(adapted)
    }

    /// The natural logarithm of how much likelier `score` is from the speaker than from another.
    pub fn log_likelihood_ratio(&self, score: f32, conditions: &Conditions) -> f32 {
        let (slope, even) = self.line(&conditions.terms());
        (slope * (f64::from(score) - even)).clamp(f32::MIN.into(), f32::MAX.into()) as f32
    }

    /// The log-likelihood ratio that a stranger reaches, against any of `speakers` speakers, at
    /// most the share `false_accept` of the time. A rate of 0, or not a number, gives infinity.
    ///
    /// Add the [`allowance`](Self::allowance), unless every stranger has a setting of their own.
    pub fn threshold(&self, false_accept: f64, speakers: usize) -> f32 {
        let each = false_accept.max(0.0) / speakers.max(1) as f64;
        (probit(each.min(0.5)).powi(2) / 2.0) as f32
    }

    fn line(&self, terms: &[f64; TERMS]) -> (f64, f64) {
        let weigh = |weights: &[f64; TERMS]| weights.iter().zip(terms).map(|(w, t)| w * t).sum();
        let log_slope: f64 = weigh(&self.log_slope);
        (log_slope.min(MAX_LOG_SLOPE).exp(), weigh(&self.even_score))
    }
}
