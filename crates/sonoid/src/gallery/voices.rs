//! Whether a recording that should be of one person holds more than one voice.

use sonoid_diarize::{Speech, cluster, count_distinct};

use crate::{
    Audio, Piece, Recognizer, Result, Warning,
    timeline::{Likeness, ONE_PERSON, Run, find_speech},
};

/// In less speech than this two voices cannot be told from one, so a short clip costs nothing.
const LEAST_SECONDS: f32 = 5.0;
/// The most speech that is kept. A longer recording is judged by pieces spread evenly over it.
const MOST_SECONDS: f32 = 100.0;
/// Voices with this [`Likeness`] earn no warning, since the recording is said to be of one person.
const PROBABLY_ONE_PERSON: f32 = 0.65;

/// Some of a recording's pieces, in constant memory.
#[derive(Default)]
pub(super) struct PieceSample {
    kept: Vec<Piece>,
    seen: usize,
    /// One piece in two to this power is kept.
    halvings: u32,
}

impl PieceSample {
    pub(super) fn add(&mut self, piece: &Piece) {
        if self.seen.trailing_zeros() >= self.halvings {
            self.kept.push(piece.clone());
        }
        self.seen += 1;
        if self.speech_seconds() > MOST_SECONDS && self.kept.len() > 2 {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// The voices, if there is enough speech to tell.
    pub(super) fn voices(&self, recognizer: &impl Recognizer) -> Result<Option<SampledVoices>> {
        if self.speech_seconds() < LEAST_SECONDS {
            return Ok(None);
        }
        let samples = Vec::from_iter(self.kept.iter().map(Piece::samples)).concat();
        let segmenter = recognizer.segmenter();
        let sample_rate = segmenter.sample_rate();
        let mut speech = Speech::default();
        if segmenter.mel().settings() == sonoid_vad::plan().settings() {
            for piece in &self.kept {
                speech.append(&Speech::new(piece.energies(), piece.is_speech())?);
            }
        } else {
            speech = find_speech(&samples, sample_rate)?;
        }
        let labels = cluster(&speech, 1);
        let likeness = Likeness::new(recognizer, &samples, sample_rate, &speech, &labels)?;
        Ok(Some(SampledVoices {
            distinct: count_distinct(&speech, &likeness.merged(&labels, PROBABLY_ONE_PERSON)),
            labels: likeness.merged(&labels, ONE_PERSON),
            speech,
            samples,
            sample_rate,
        }))
    }

    fn speech_seconds(&self) -> f32 {
        self.kept.iter().map(Piece::speech_seconds).sum()
    }
}

pub(super) struct SampledVoices {
    speech: Speech,
    labels: Vec<usize>,
    /// The voices that are surely different people.
    distinct: usize,
    samples: Vec<f32>,
    sample_rate: u32,
}

impl SampledVoices {
    pub(super) fn warning(&self, recording: &str) -> Option<Warning> {
        (self.distinct > 1).then(|| Warning::SeveralVoices {
            recording: recording.into(),
            voices: self.distinct,
        })
    }

    /// Each voice's share of the speech and its audio, or nothing if there is only one.
    pub(super) fn parts(&self) -> Result<Vec<(f32, Audio)>> {
        let counts = segment_counts(&self.labels);
        if counts.len() < 2 {
            return Ok(Vec::new());
        }
        let runs = Run::all(self.speech.segments(), &self.labels);
        let part = |(label, count): (usize, usize)| {
            let samples = Run::join(&runs, label, &self.samples, self.sample_rate);
            let share = count as f32 / self.labels.len() as f32;
            Ok((share, Audio::new(samples, self.sample_rate)?))
        };
        counts.into_iter().enumerate().map(part).collect()
    }
}

fn segment_counts(labels: &[usize]) -> Vec<usize> {
    let mut counts = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| counts[label] += 1);
    counts
}
