//! Maximum a posteriori adaptation.

use ndarray::{Array1, Zip};
use serde::{Deserialize, Serialize};
use sonoid_gmm::{Gmm, Order, Statistics};

use crate::Error;

/// The least share of the prior's variance that an adapted variance keeps.
const VARIANCE_FLOOR: f64 = 1e-3;

/// Which parameters MAP adaptation moves, and how far. By default only the means, with r = 16.
///
/// A component with the count n moves by α = n / (n + r) from the prior toward the mean E(x) and
/// mean square E(x²) of its share of the T frames:
///
/// - w′ ∝ α n / T + (1 − α) w
/// - μ′ = α E(x) + (1 − α) μ
/// - σ′² = α E(x²) + (1 − α)(σ² + μ²) − μ′²
///
/// These are equations 5 to 7 of Zheng, Zhang and Xu, "Text-independent speaker identification
/// using GMM-UBM and frame level likelihood normalization". Where means are not adapted, the last
/// could be negative, so the variance is then α E((x − μ)²) + (1 − α) σ². No variance falls below a
/// thousandth of the prior's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Map {
    /// The relevance factor r: how many frames a component needs to move halfway. Positive.
    pub relevance: f64,
    /// Whether to adapt the weights.
    pub weights: bool,
    /// Whether to adapt the means.
    pub means: bool,
    /// Whether to adapt the variances.
    pub variances: bool,
}

impl Default for Map {
    fn default() -> Self {
        Self {
            relevance: 16.0,
            weights: false,
            means: true,
            variances: false,
        }
    }
}

impl Map {
    /// Checks the settings, as [`adapt`](Self::adapt) does first.
    ///
    /// # Errors
    ///
    /// If the relevance factor is not positive and finite.
    pub fn check(&self) -> Result<(), Error> {
        let is_valid = self.relevance > 0.0 && self.relevance.is_finite();
        crate::error::check(is_valid, "relevance", self.relevance, "finite and above 0")
    }

    /// The lowest order of statistics that these settings need.
    pub fn order(&self) -> Order {
        if self.variances {
            Order::Second
        } else {
            Order::First
        }
    }

    /// Adapts `prior` to statistics that were gathered with it. What is not adapted is copied
    /// exactly, and so is a component that no frame reached, but for its weight.
    ///
    /// # Errors
    ///
    /// If [`check`](Self::check) fails, or the statistics have another shape or too low an order.
    pub fn adapt(&self, prior: &Gmm, statistics: &Statistics) -> Result<Gmm, Error> {
        self.check()?;
        Error::check_shape(statistics.first().dim(), prior.means().dim())?;
        let second = self
            .variances
            .then(|| statistics.second().ok_or(sonoid_gmm::Error::NoSecondOrder));
        let second = second.transpose()?;
        let first = statistics.first();
        let (mut means, mut variances) = (prior.means().to_owned(), prior.variances().to_owned());
        for (component, &count) in statistics.counts().iter().enumerate() {
            let share = (count + self.relevance).recip();
            // Moments are taken about the prior's mean, so that σ² + μ² - μ′² never cancels.
            let shift = |mean: f64, first: f64| (first - count * mean) * share;
            if count == 0.0 {
                continue;
            }
            let (means, first) = (means.row_mut(component), first.row(component));
            if let Some(second) = &second {
                let sums = Zip::from(variances.row_mut(component))
                    .and(&means)
                    .and(first);
                sums.and(second.row(component))
                    .for_each(|variance, &mean, &first, second| {
                        let (mean, old) = (f64::from(mean), f64::from(*variance));
                        let squares = second - mean * (2.0 * first - count * mean);
                        let moved = if self.means { shift(mean, first) } else { 0.0 };
                        let new = old + (squares - count * old) * share - moved * moved;
                        *variance = new.max(VARIANCE_FLOOR * old) as f32;
                    });
            }
            if self.means {
                Zip::from(means).and(first).for_each(|mean, &first| {
                    *mean = (f64::from(*mean) + shift(f64::from(*mean), first)) as f32;
                });
            }
        }
        Ok(Gmm::new(
            self.adapt_weights(prior, statistics),
            means,
            variances,
        )?)
    }

    fn adapt_weights(&self, prior: &Gmm, statistics: &Statistics) -> Array1<f32> {
        let frames = statistics.frames();
        if !self.weights || frames == 0.0 {
            return prior.weights().to_owned();
        }
        let weights = Zip::from(prior.weights()).and(statistics.counts());
        let weights = weights.map_collect(|&weight, &count| {
            let alpha = count / (count + self.relevance);
            alpha * count / frames + (1.0 - alpha) * f64::from(weight)
        });
        let total = weights.sum();
        weights.mapv(|weight| (weight / total) as f32)
    }
}
