//! The recogniser's second opinion on whether two voices are one person.
//!
//! Music, noise or a change of tone can move d-vectors as far as another person does. The
//! recogniser has learnt to ignore those.

use ndarray::Array2;
use sonoid_core::parallel;
use sonoid_diarize::{Speech, distances};

use super::Run;
use crate::{Audio, Error, Recognizer, Result};

/// Voices that are more alike than this are one person. At 0.84 fewer actors in one studio are
/// joined, but music divides a third of the readers.
pub(crate) const ONE_PERSON: f32 = 0.76;
/// The audio of a voice that is judged. With less, it has no steady score against itself.
const LEAST_SECONDS: usize = 4;
const MOST_SECONDS: usize = 30;
/// Voices whose d-vectors are further apart are two people, and the recogniser is spared.
const MAX_DISTANCE: f32 = 0.8;
/// Two people who score alike have close d-vectors too. So within these distances, a high score
/// counts for more the further apart they are: then it is the setting that differs.
const DISTANCES: [f32; 2] = [0.3, 0.7];
const DISTANCE_WEIGHT: f32 = 0.5;

/// For each two voices, what they score against each other, as a share of what each scores against
/// itself. It is 0 where that is not known, as with a recogniser that has no
/// [self-score](Recognizer::self_score).
pub(crate) struct Likeness(Array2<f32>);

/// A voice as both sides of a claim.
struct Heard<R: Recognizer> {
    voice: usize,
    voiceprint: R::Voiceprint,
    self_score: f32,
    probe: R::Probe,
}

impl Likeness {
    /// `labels` has the voice of each segment of `speech`, which was found in `samples`.
    pub(crate) fn new<R: Recognizer>(
        recognizer: &R,
        samples: &[f32],
        sample_rate: u32,
        speech: &Speech,
        labels: &[usize],
    ) -> Result<Self> {
        let (distances, runs) = (
            distances(speech, labels),
            Run::all(speech.segments(), labels),
        );
        let is_near = |a: usize, b: usize| a != b && distances[[a, b]] < MAX_DISTANCE;
        let voices = 0..distances.nrows();
        let doubted = voices
            .clone()
            .filter(|&a| voices.clone().any(|b| is_near(a, b)));
        let doubted = Vec::from_iter(doubted.filter(|_| recognizer.has_background()));
        let heard = parallel::try_map(&doubted, |&voice| {
            let own = Run::join(&runs, voice, samples, sample_rate);
            Heard::new(recognizer, voice, own, sample_rate)
        })?;
        let heard = Vec::from_iter(heard.into_iter().flatten());

        let mut likeness = Array2::zeros(distances.dim());
        if heard.len() < 2 {
            return Ok(Self(likeness));
        }
        let roster = recognizer.roster(&Vec::from_iter(heard.iter().map(|it| &it.voiceprint)))?;
        for a in &heard {
            let scores = heard.iter().zip(recognizer.compare(&a.probe, &roster)?);
            for (b, comparison) in scores.filter(|(b, _)| is_near(a.voice, b.voice)) {
                let [near, far] = DISTANCES;
                let excess = distances[[a.voice, b.voice]].clamp(near, far) - near;
                let half = comparison.score / (a.self_score + b.self_score)
                    + DISTANCE_WEIGHT * excess / 2.0;
                likeness[[a.voice, b.voice]] += half;
                likeness[[b.voice, a.voice]] += half;
            }
        }
        Ok(Self(likeness))
    }

    /// Joins voices of which every two are more alike than `least`, the most alike first. The labels
    /// keep their order and get no gaps. Those of voices that were not heard are kept apart.
    pub(crate) fn merged(&self, labels: &[usize], least: f32) -> Vec<usize> {
        let mut pairs = Vec::from_iter(self.0.indexed_iter().filter(|(_, it)| **it > least));
        pairs.sort_by(|a, b| b.1.total_cmp(a.1));
        let count = labels.iter().max().map_or(0, |last| last + 1);
        // The first voice of each one's group.
        let mut firsts = Vec::from_iter(0..count.max(self.0.nrows()));
        for ((a, b), _) in pairs {
            let (kept, gone) = (firsts[a].min(firsts[b]), firsts[a].max(firsts[b]));
            let members = (0..firsts.len()).filter(|&it| [kept, gone].contains(&firsts[it]));
            let members = Vec::from_iter(members);
            let fits = |&a: &usize| members.iter().all(|&b| a == b || self.0[[a, b]] > least);
            if members.iter().all(fits) {
                members.into_iter().for_each(|it| firsts[it] = kept);
            }
        }
        let number = |&first: &usize| (0..first).filter(|&it| firsts[it] == it).count();
        let numbers = Vec::from_iter(firsts.iter().map(number));
        labels.iter().map(|&label| numbers[label]).collect()
    }
}

impl<R: Recognizer> Heard<R> {
    fn new(
        recognizer: &R,
        voice: usize,
        mut samples: Vec<f32>,
        sample_rate: u32,
    ) -> Result<Option<Self>> {
        if samples.len() < LEAST_SECONDS * sample_rate as usize {
            return Ok(None);
        }
        samples.truncate(MOST_SECONDS * sample_rate as usize);
        let (audio, mut probe) = ([Audio::new(samples, sample_rate)?], R::Probe::default());
        let mut pieces = recognizer
            .segmenter()
            .read_enrollment(&audio)?
            .map(|piece| {
                let piece = piece?;
                recognizer.add_piece(&mut probe, &piece)?;
                Ok(piece)
            });
        let voiceprint = match recognizer.enroll_pieces(None, &mut pieces) {
            Err(Error::TooLittleSpeech { .. }) => return Ok(None),
            voiceprint => voiceprint?,
        };
        drop(pieces);
        let self_score = recognizer.self_score(&voiceprint).filter(|&it| it > 0.0);
        Ok(self_score.map(|self_score| Self {
            voice,
            voiceprint,
            self_score,
            probe,
        }))
    }
}
