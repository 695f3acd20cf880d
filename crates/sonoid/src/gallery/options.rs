//! What a caller can ask of a decision.

use std::sync::Arc;

use crate::ScoreRule;

/// How a recording is judged.
///
/// Every method whose name ends in `_with` takes these, a reference to them, or just a false-accept
/// rate.
///
/// ```
/// let strict = sonoid::IdentifyOptions::default().false_accept(0.001);
/// let the_same = sonoid::IdentifyOptions::from(0.001);
/// ```
#[derive(Debug, Clone)]
pub struct IdentifyOptions {
    pub(crate) false_accept: f64,
    pub(crate) rule: Option<Arc<dyn ScoreRule>>,
    pub(crate) top: usize,
}

impl IdentifyOptions {
    /// The false-accept rate unless another is asked for.
    pub const DEFAULT_FALSE_ACCEPT: f64 = 0.01;

    /// Sets the share of strangers' recordings that may be given a name, from 10⁻⁹ to 0.5.
    ///
    /// It holds for the whole gallery, so the threshold rises with the number enrolled. It is meant
    /// as a ceiling, but rates far below 10⁻⁴ for each speaker are beyond what a calibration can see.
    #[must_use]
    pub fn false_accept(mut self, rate: f64) -> Self {
        self.false_accept = rate;
        self
    }

    /// Has [`identify_with`](crate::Gallery::identify_with) rank only the `count` closest speakers.
    ///
    /// With up to 32, a `robust` gallery of more than 4,096 speakers is searched by their embeddings
    /// first, and few are scored in full. The decision is nearly always that of the full search, but
    /// the threshold is an estimate, and speakers who are far from earning a name may be missed.
    #[must_use]
    pub fn top(mut self, count: usize) -> Self {
        self.top = count;
        self
    }

    /// Scores frames by `rule` in place of the recipe's own, for the recognisers that have frame
    /// scores. No calibration covers such scores, so the decision is closed-set.
    #[must_use]
    pub fn rule(mut self, rule: impl ScoreRule + 'static) -> Self {
        self.rule = Some(Arc::new(rule));
        self
    }
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self {
            false_accept: Self::DEFAULT_FALSE_ACCEPT,
            rule: None,
            top: usize::MAX,
        }
    }
}

impl From<f64> for IdentifyOptions {
    fn from(false_accept: f64) -> Self {
        Self::default().false_accept(false_accept)
    }
}

impl From<&Self> for IdentifyOptions {
    fn from(options: &Self) -> Self {
        options.clone()
    }
}
