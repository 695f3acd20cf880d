//! Who is in a gallery.

use std::{slice, sync::Arc};

use sonoid_core::parallel;

use super::Gallery;
use crate::{Audio, Corpus, Error, Progress, Recognizer, Result, Warning};

pub(super) const DEFAULT_LIMIT: usize = 100_000;
const MAX_NAME_BYTES: usize = 1024;

/// An enrolled speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct Speaker {
    pub(super) name: Arc<str>,
    speech_seconds: f32,
    pub(super) warnings: Vec<Warning>,
}

impl Speaker {
    /// Below this much enrolled speech, errors rise steeply.
    pub const ENOUGH_SECONDS: f32 = 10.0;

    /// The name that was enrolled.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The speech in all their enrolment recordings, not counting pauses.
    pub fn speech_seconds(&self) -> f32 {
        self.speech_seconds
    }

    /// Whether that reaches [`ENOUGH_SECONDS`](Self::ENOUGH_SECONDS). If not, enrol more.
    pub fn has_enough_speech(&self) -> bool {
        self.speech_seconds >= Self::ENOUGH_SECONDS
    }

    /// What the enrolment that returned this value found amiss. Warnings are not stored, so a
    /// speaker from any other call has none.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl<R: Recognizer> Gallery<R> {
    /// Enrols a speaker from a recording of them alone, or adds it to what a known name has.
    ///
    /// # Errors
    ///
    /// If the recording cannot be read or holds no speech, if the name is blank, over 1,024 bytes
    /// or holds a control character, or if the gallery is full.
    pub fn enroll(&mut self, name: &str, audio: &Audio) -> Result<Speaker> {
        self.admit(&[name])?;
        let voiceprint = self.enrolled_voiceprint(name, slice::from_ref(audio))?;
        Ok(self.put(name, voiceprint.into()))
    }

    /// Enrols every speaker of a corpus, on all cores: all of them, or none.
    ///
    /// A clip of 0.1 to 2 s without speech is passed over as a pause, if its speaker has others.
    ///
    /// # Errors
    ///
    /// As [`enroll`](Self::enroll), or if `progress` cancels.
    pub fn enroll_all(&mut self, corpus: &Corpus, progress: Progress<'_>) -> Result<Vec<Speaker>> {
        let speakers: Vec<_> = corpus.speakers().collect();
        let names: Vec<_> = speakers.iter().map(|&(name, _)| name).collect();
        self.admit(&names)?;
        let stage = progress.stage("enrolling", speakers.len())?;
        let voiceprints = parallel::try_map(&speakers, |&(name, recordings)| {
            let voiceprint = self.enrolled_voiceprint(name, recordings)?;
            stage.advance()?;
            Ok(voiceprint)
        })?;
        let enrolled = names.into_iter().zip(voiceprints);
        Ok(enrolled
            .map(|(name, voiceprint)| self.put(name, voiceprint.into()))
            .collect())
    }

    /// Everybody who is enrolled, in order of name.
    pub fn speakers(&self) -> impl ExactSizeIterator<Item = Speaker> {
        self.voiceprints
            .iter()
            .map(|(name, voiceprint)| self.describe(name, voiceprint))
    }

    /// The speaker of this name, if there is one.
    pub fn speaker(&self, name: &str) -> Option<Speaker> {
        let (name, voiceprint) = self.voiceprints.get_key_value(name)?;
        Some(self.describe(name, voiceprint))
    }

    /// Gives a speaker another name.
    ///
    /// # Errors
    ///
    /// If `old` is not enrolled, or `new` is taken or is not a valid name.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<()> {
        check_name(new)?;
        if old != new && self.voiceprints.contains_key(new) {
            return Err(Error::AlreadyEnrolled(new.into()));
        }
        let voiceprint = self.take(old)?;
        self.voiceprints.insert(new.into(), voiceprint);
        Ok(())
    }

    /// Forgets a speaker. The next save leaves nothing of them in the file.
    ///
    /// # Errors
    ///
    /// If the name is not enrolled.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.take(name).map(drop)
    }

    /// Sets how many speakers enrolment may bring this gallery to. The default is 100,000, and
    /// the limit is not saved.
    pub fn set_speaker_limit(&mut self, limit: usize) {
        self.speaker_limit = limit;
    }

    pub(super) fn admit(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| check_name(name))?;
        let is_new = |name: &&&str| !self.voiceprints.contains_key(**name);
        let newcomers = names.iter().filter(is_new).count();
        let (speakers, limit) = (self.voiceprints.len() + newcomers, self.speaker_limit);
        if newcomers > 0 && speakers > limit {
            return Err(Error::TooManySpeakers { speakers, limit });
        }
        Ok(())
    }

    fn enrolled_voiceprint(&self, name: &str, recordings: &[Audio]) -> Result<R::Voiceprint> {
        let earlier = self.voiceprints.get(name).map(Arc::as_ref);
        self.recognizer.enroll(earlier, recordings)
    }

    pub(super) fn put(&mut self, name: &str, voiceprint: Arc<R::Voiceprint>) -> Speaker {
        let name = Arc::from(name);
        let speaker = self.describe(&name, &voiceprint);
        self.voiceprints.insert(name, voiceprint);
        self.scorer.take();
        speaker
    }

    pub(super) fn get(&self, name: &str) -> Result<&Arc<R::Voiceprint>> {
        let voiceprint = self.voiceprints.get(name);
        voiceprint.ok_or_else(|| Error::NotEnrolled(name.into()))
    }

    fn take(&mut self, name: &str) -> Result<Arc<R::Voiceprint>> {
        self.scorer.take();
        self.voiceprints
            .remove(name)
            .ok_or_else(|| Error::NotEnrolled(name.into()))
    }

    fn describe(&self, name: &Arc<str>, voiceprint: &R::Voiceprint) -> Speaker {
        Speaker {
            name: Arc::clone(name),
            speech_seconds: self.recognizer.speech_seconds(voiceprint),
            warnings: Vec::new(),
        }
    }
}

pub(super) fn check_name(name: &str) -> Result<()> {
    let reason = if name.trim().is_empty() {
        "it is empty"
    } else if name.len() > MAX_NAME_BYTES {
        "it is longer than 1,024 bytes"
    } else if name.contains(char::is_control) {
        "it holds a control character"
    } else {
        return Ok(());
    };
    let name = name.chars().take(80).collect();
    Err(Error::InvalidName { name, reason })
}
