//! Who is in a gallery.

use std::sync::Arc;

use super::{Gallery, names, register::Member};
use crate::{Error, Recognizer, Result, Warning};

pub(super) const DEFAULT_LIMIT: usize = 100_000;

/// An enrolled speaker.
#[derive(Debug, Clone, PartialEq)]
pub struct Speaker {
    pub(super) name: Arc<str>,
    pub(super) speech_seconds: f32,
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
    /// Everybody who is enrolled, in order of name.
    pub fn speakers(&self) -> impl ExactSizeIterator<Item = Speaker> {
        self.voiceprints
            .iter()
            .map(|(name, member)| self.describe(name, &member.voiceprint))
    }

    /// The speaker of this name, if there is one.
    ///
    /// Here as everywhere, a name may be in any Unicode form and have white space at its ends. A
    /// stored gallery that holds several spellings of one name finds each by its exact spelling.
    pub fn speaker(&self, name: &str) -> Option<Speaker> {
        let (name, member) = self.voiceprints.find(name)?;
        Some(self.describe(name, &member.voiceprint))
    }

    /// Gives a speaker another name.
    ///
    /// # Errors
    ///
    /// If `old` is not enrolled, or `new` is taken or is not a valid name.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<()> {
        let (old, new) = (self.voiceprints.spelling(old), names::canonical(new));
        names::check(&new)?;
        if self
            .voiceprints
            .find(&new)
            .is_some_and(|(it, _)| *it != old)
        {
            return Err(Error::AlreadyEnrolled(new));
        }
        let member = self.take(&old)?;
        self.put(new.into(), member);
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

    /// Checks that there is room for these names, which differ and are spelt as they will be kept.
    pub(super) fn admit<'a>(&self, names: impl Iterator<Item = &'a Arc<str>>) -> Result<()> {
        let mut newcomers = 0;
        for name in names {
            names::check(name)?;
            newcomers += usize::from(self.voiceprints.exact(name).is_none());
        }
        let (speakers, limit) = (self.voiceprints.len() + newcomers, self.speaker_limit);
        if newcomers > 0 && speakers > limit {
            return Err(Error::TooManySpeakers { speakers, limit });
        }
        Ok(())
    }

    pub(super) fn put(&mut self, name: Arc<str>, member: Member<R::Voiceprint>) -> Speaker {
        let speaker = self.describe(&name, &member.voiceprint);
        self.voiceprints.insert(name, member);
        self.forget_layout();
        speaker
    }

    pub(super) fn find(&self, name: &str) -> Result<(&Arc<str>, &Member<R::Voiceprint>)> {
        let found = self.voiceprints.find(name);
        found.ok_or_else(|| Error::NotEnrolled(name.into()))
    }

    fn take(&mut self, name: &str) -> Result<Member<R::Voiceprint>> {
        self.forget_layout();
        self.voiceprints
            .remove(name)
            .ok_or_else(|| Error::NotEnrolled(name.into()))
    }

    fn forget_layout(&mut self) {
        self.scorer.take();
        self.index.take();
    }

    fn describe(&self, name: &Arc<str>, voiceprint: &R::Voiceprint) -> Speaker {
        Speaker {
            name: Arc::clone(name),
            speech_seconds: self.recognizer.speech_seconds(voiceprint),
            warnings: Vec::new(),
        }
    }
}
