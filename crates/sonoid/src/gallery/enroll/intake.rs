//! One pass over a speaker's recordings.

use std::{collections::BTreeSet, mem, slice};

use sonoid_core::MIN_SPEECH_SECONDS;

use super::{
    checks::Checks,
    excerpt::{self, Excerpt},
};
use crate::{
    Audio, Gallery, Piece, Recognizer, Result, Warning,
    gallery::{scorer::Utterance, summary, voices::PieceSample},
};

/// The most recordings that are compared with each other, which bounds the memory for excerpts.
const GROUP: usize = 32;
/// The least speech that an excerpt asks for: two pieces of the default recipe.
const EXCERPT_SECONDS: f32 = 5.0;
/// The speech that is compared with the enrolled speakers. Scores gain little from more.
const SAMPLE_SECONDS: f32 = 11.0;

/// Gives the pieces that the speaker does not have yet, and notes what is amiss on the way.
pub(super) struct Intake<'a, R: Recognizer> {
    recognizer: &'a R,
    speaker: &'a str,
    known_pieces: &'a mut BTreeSet<u64>,
    checks: Option<&'a Checks<'a, R>>,
    waiting: slice::Iter<'a, &'a Audio>,
    current: Option<Recording<'a>>,
    excerpt_seconds: f32,
    group_size: usize,
    group: Vec<Excerpt<'a>>,
    sample: Option<Utterance<R::Probe>>,
    embedding_sum: Vec<i64>,
    warnings: Vec<Warning>,
    /// In any one recording, new or not.
    pub(super) most_speech_seconds: f32,
}

struct Recording<'a> {
    audio: &'a Audio,
    pieces: Box<dyn Iterator<Item = Result<Piece>> + 'a>,
    excerpt: Vec<Piece>,
    spread: PieceSample,
    speech_seconds: f32,
    repeated_seconds: f32,
}

impl<'a, R: Recognizer> Intake<'a, R> {
    pub(super) fn new(
        gallery: &'a Gallery<R>,
        speaker: &'a str,
        recordings: &'a [&'a Audio],
        known_pieces: &'a mut BTreeSet<u64>,
        checks: Option<&'a Checks<'a, R>>,
    ) -> Self {
        let count = recordings.len().max(1);
        Self {
            recognizer: &gallery.recognizer,
            speaker,
            known_pieces,
            checks,
            waiting: recordings.iter(),
            current: None,
            excerpt_seconds: EXCERPT_SECONDS.max(SAMPLE_SECONDS / count as f32),
            group_size: count.div_ceil(count.div_ceil(GROUP)),
            group: Vec::new(),
            sample: None,
            embedding_sum: Vec::new(),
            warnings: Vec::new(),
            most_speech_seconds: 0.0,
        }
    }

    /// A sample of the new speech, the direction of its embeddings, and the warnings.
    pub(super) fn finish(self) -> (Utterance<R::Probe>, Vec<i8>, Vec<Warning>) {
        let direction = excerpt::direction(&self.embedding_sum);
        (self.sample.unwrap_or_default(), direction, self.warnings)
    }

    fn next_piece(&mut self) -> Result<Option<Piece>> {
        while let Some(mut recording) = self.take_recording()? {
            let Some(piece) = recording.pieces.next().transpose()? else {
                self.close(recording)?;
                continue;
            };
            recording.speech_seconds += piece.speech_seconds();
            recording.spread.add(&piece);
            // Only a recording's sole piece can be so short.
            let is_speech = recording.speech_seconds >= MIN_SPEECH_SECONDS;
            let is_new = is_speech && self.known_pieces.insert(summary::hash(&piece));
            if !is_new {
                recording.repeated_seconds += piece.speech_seconds();
            } else if excerpt::speech_seconds(&recording.excerpt) < self.excerpt_seconds {
                recording.excerpt.push(piece.clone());
            }
            self.current = Some(recording);
            if is_new {
                return Ok(Some(piece));
            }
        }
        self.check_group().map(|()| None)
    }

    fn take_recording(&mut self) -> Result<Option<Recording<'a>>> {
        if self.current.is_some() {
            return Ok(self.current.take());
        }
        let Some(audio) = self.waiting.next() else {
            return Ok(None);
        };
        Ok(Some(Recording {
            audio,
            pieces: Box::new(self.recognizer.segmenter().read(audio)?),
            excerpt: Vec::new(),
            spread: PieceSample::default(),
            speech_seconds: 0.0,
            repeated_seconds: 0.0,
        }))
    }

    fn close(&mut self, recording: Recording<'a>) -> Result<()> {
        let name = recording.audio.name();
        self.warnings.extend(Warning::of_audio(recording.audio));
        self.most_speech_seconds = self.most_speech_seconds.max(recording.speech_seconds);
        if recording.speech_seconds < MIN_SPEECH_SECONDS {
            let recording = name.into();
            self.warnings.push(Warning::NoSpeech { recording });
        } else if recording.repeated_seconds > 0.0 {
            self.warnings.push(Warning::Repeated {
                recording: name.into(),
                speaker: self.speaker.into(),
                speech_seconds: recording.repeated_seconds,
            });
        }
        if !recording.excerpt.is_empty() {
            if let Some(voices) = recording.spread.voices(self.recognizer)? {
                self.warnings.extend(voices.warning(name)?);
            }
            let excerpt = Excerpt::new(self.recognizer, name, recording.excerpt)?;
            excerpt.add_embedding_to(&mut self.embedding_sum);
            self.group.push(excerpt);
        }
        if self.group.len() == self.group_size {
            self.check_group()?;
        }
        Ok(())
    }

    fn check_group(&mut self) -> Result<()> {
        let group = mem::take(&mut self.group);
        let group = Vec::from_iter(&group);
        let Some(checks) = self.checks.filter(|_| !group.is_empty()) else {
            return Ok(());
        };
        if self.sample.is_none() {
            let pieces = excerpt::sample(&group, SAMPLE_SECONDS);
            self.sample = Some(checks.utterance(pieces)?);
        }
        let odd = checks.odd_recordings(&group)?.into_iter();
        self.warnings.extend(odd.map(|odd| Warning::OddRecording {
            recording: odd.into(),
            speaker: self.speaker.into(),
        }));
        Ok(())
    }
}

impl<R: Recognizer> Iterator for Intake<'_, R> {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_piece().transpose()
    }
}
