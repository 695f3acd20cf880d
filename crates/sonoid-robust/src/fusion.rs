//! Score fusion over bands, and T-norm.

use sonoid_adapt::Quantized;
use sonoid_core::{Comparison, Result, parallel};
use sonoid_scoring::CohortScores;

use crate::voiceprint::RobustVoiceprint;

/// The variance of the T-norm cohort's scores that its axes leave out, for a band of weight 1.
const COHORT_REMAINDER: f32 = 0.5;
/// Speech in a band that counts even if most of the recording lacks that band.
const AMPLE_SECONDS: f32 = 6.0;
/// Speakers in a thread's task: about a millisecond's worth.
const TASK_SPEAKERS: usize = 512;

/// Voiceprints as a [`Robust`](crate::Robust) recogniser scores them. It shares their memory.
#[derive(Debug, Clone)]
pub struct RobustRoster {
    /// The length of each band's vectors.
    pub(crate) sizes: Vec<usize>,
    /// Speaker by speaker, the vector of each band that they have, over its deviation. They lie
    /// side by side because chasing each voiceprint's pointers costs a third as much as scoring.
    vectors: Vec<Option<Quantized<i8>>>,
}

impl RobustRoster {
    pub(crate) fn new(sizes: Vec<usize>, voiceprints: &[&RobustVoiceprint]) -> Self {
        let mut vectors = Vec::with_capacity(voiceprints.len() * sizes.len());
        for speaker in voiceprints {
            vectors.extend(speaker.bands.iter().map(|band| {
                has_band(band.speech_seconds, speaker.speech_seconds).then(|| Quantized {
                    values: band.vector.values.clone(),
                    scale: band.vector.scale / band.deviation,
                })
            }));
        }
        Self { sizes, vectors }
    }

    pub(crate) fn compare(&self, probes: &[BandProbe]) -> Result<Vec<Comparison>> {
        if probes.is_empty() {
            return Ok(Vec::new());
        }
        let bands = self.sizes.len();
        let tasks: Vec<_> = self.vectors.chunks(TASK_SPEAKERS * bands).collect();
        Ok(parallel::try_map(&tasks, |task| compare(probes, task.chunks(bands)))?.concat())
    }
}

type Speaker = [Option<Quantized<i8>>];

/// A band that the recording has.
pub(crate) struct BandProbe {
    pub(crate) band: usize,
    pub(crate) weight: f32,
    pub(crate) fallback_weight: f32,
    pub(crate) vector: Quantized<i16>,
    /// Against the T-norm cohort's mean, and then each of its axes.
    pub(crate) cohort_scores: Vec<f32>,
}

/// Whether a band was heard for long enough, and not just in a piece that was misjudged.
pub(crate) fn has_band(band_seconds: f32, all_seconds: f32) -> bool {
    band_seconds >= AMPLE_SECONDS.min(all_seconds / 2.0)
}

/// Sums the bands that both sides have, and T-norms the sum.
fn compare<'a>(
    probes: &[BandProbe],
    speakers: impl Iterator<Item = &'a Speaker>,
) -> Result<Vec<Comparison>> {
    let mut fusions: Vec<_> = speakers
        .map(|speaker| Fusion::new(probes, speaker))
        .collect();
    for probe in probes {
        let mut users: Vec<_> = fusions
            .iter_mut()
            .filter(|fusion| fusion.weight(probe) > 0.0)
            .collect();
        let dots = probe
            .vector
            .dots(users.iter().flat_map(|user| &user.speaker[probe.band]))?;
        for (user, dot) in users.iter_mut().zip(dots) {
            user.add(probe, dot);
        }
    }
    Ok(fusions.iter().map(Fusion::comparison).collect())
}

/// One speaker's and the cohort's weighted sums over bands.
struct Fusion<'a> {
    speaker: &'a Speaker,
    bandwidth: f32,
    score: f32,
    cohort_scores: Vec<f32>,
    remainder: f32,
}

impl<'a> Fusion<'a> {
    fn new(probes: &[BandProbe], speaker: &'a Speaker) -> Self {
        let shared = probes
            .iter()
            .filter(|probe| speaker[probe.band].is_some())
            .count();
        Self {
            speaker,
            bandwidth: shared as f32 / speaker.len() as f32,
            score: 0.0,
            cohort_scores: vec![0.0; probes[0].cohort_scores.len()],
            remainder: 0.0,
        }
    }

    fn weight(&self, probe: &BandProbe) -> f32 {
        match self.speaker[probe.band].is_some() {
            false => 0.0,
            true if self.bandwidth < 1.0 => probe.fallback_weight,
            true => probe.weight,
        }
    }

    fn add(&mut self, probe: &BandProbe, dot: f32) {
        let weight = self.weight(probe);
        self.score += weight * dot;
        for (sum, part) in self.cohort_scores.iter_mut().zip(&probe.cohort_scores) {
            *sum += weight * part;
        }
        self.remainder += COHORT_REMAINDER * weight * weight;
    }

    fn comparison(&self) -> Comparison {
        let (mean, axes) = (
            self.cohort_scores[0],
            self.cohort_scores[1..].iter().copied(),
        );
        Comparison {
            score: CohortScores::from_axes(mean, axes, self.remainder).normalize(self.score),
            bandwidth: self.bandwidth,
        }
    }
}
