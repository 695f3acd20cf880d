//! Measuring a score against those of a cohort of other speakers.

/// How the scores of a cohort spread, for one voiceprint (Z-norm) or one recording (T-norm).
///
/// When a score is a dot product, the cohort need not be kept. Its mean vector gives the mean
/// score, and each of its principal axes, scaled by its deviation, gives a score whose square is
/// a part of the variance. `remainder` stands for the axes that are left out.
///
/// ```
/// use sonoid_scoring::CohortScores;
///
/// let cohort = CohortScores::from_axes(1.0, [2.0, -2.0], 1.0);
/// assert_eq!(cohort.deviation(), 3.0);
/// assert_eq!(cohort.normalize(7.0), 2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CohortScores {
    mean: f32,
    deviation: f32,
}

impl CohortScores {
    /// From the scores of the cohort's mean and of its scaled axes, and the variance that is left.
    pub fn from_axes(mean: f32, axes: impl IntoIterator<Item = f32>, remainder: f32) -> Self {
        let variance = remainder + axes.into_iter().map(|score| score * score).sum::<f32>();
        Self {
            mean,
            deviation: variance.max(f32::MIN_POSITIVE).sqrt(),
        }
    }

    /// The standard deviation of the cohort's scores, which is never zero.
    pub fn deviation(&self) -> f32 {
        self.deviation
    }

    /// By how many deviations `score` lies above the cohort's mean.
    pub fn normalize(&self, score: f32) -> f32 {
        (score - self.mean) / self.deviation
    }
}
