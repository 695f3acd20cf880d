use std::fmt;

use serde::Serialize;

use crate::error::{Error, check_range};

/// The normal deviate that leaves 2.5% in each tail.
const Z_95: f64 = 1.959_963_984_540_054;

/// How often something happened, with the 95% Wilson score interval of its probability.
///
/// The interval assumes independent trials. Clips of one speaker are not quite that, so it is
/// somewhat too narrow as a statement about other speakers.
///
/// It displays as percentages: `10.0% (7.7 to 12.9)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// The trials in which it happened.
    pub count: usize,
    /// All trials; at least 1.
    pub trials: usize,
    /// `count / trials`.
    pub fraction: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Rate {
    /// The rate of `count` in `trials`.
    ///
    /// # Errors
    ///
    /// If there are no trials, or fewer than `count`.
    pub fn new(count: usize, trials: usize) -> Result<Self, Error> {
        if trials == 0 {
            return Err(Error::Empty("trials"));
        }
        let (k, n) = (count as f64, trials as f64);
        check_range(count <= trials, "count", k, "at most the number of trials")?;
        let fraction = k / n;
        let z2 = Z_95 * Z_95;
        let centre = (k + z2 / 2.0) / (n + z2);
        let reach = Z_95 * (k * (1.0 - fraction) + z2 / 4.0).sqrt() / (n + z2);
        Ok(Self {
            count,
            trials,
            fraction,
            low: if count == 0 { 0.0 } else { centre - reach },
            high: if count == trials { 1.0 } else { centre + reach },
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rate, low, high] = [self.fraction, self.low, self.high].map(|x| 100.0 * x);
        let digits = f.precision().unwrap_or(1);
        write!(f, "{rate:.digits$}% ({low:.digits$} to {high:.digits$})")
    }
}
