//! What a caller should know about a result.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{Audio, audio};

/// A reason to doubt a result, or a part of the input that was left out of it.
///
/// The call succeeded, and the library prints nothing, so show these to whoever chose the audio.
/// Each message stands alone: it names its recording or its speaker.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// A recording ended early, is damaged, or has other tracks.
    Audio(audio::Warning),
    /// An enrolment passed over a recording, because it holds no speech.
    #[non_exhaustive]
    NoSpeech {
        /// Its [name](crate::Audio::name).
        recording: String,
    },
}

impl Warning {
    /// What reading a recording found.
    pub(crate) fn of_audio(audio: &Audio) -> impl Iterator<Item = Self> + use<> {
        audio.warnings().into_iter().map(Self::Audio)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Audio(warning) => warning.fmt(formatter),
            Self::NoSpeech { recording } => {
                write!(formatter, "{recording}: passed over, as it holds no speech")
            }
        }
    }
}

/// As its message.
impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
