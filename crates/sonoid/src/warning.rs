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
    /// A recording holds speech that its speaker was enrolled from already, which counts once.
    ///
    /// It is known by its samples, so a copy that was re-encoded with loss or cut elsewhere is not.
    #[non_exhaustive]
    Repeated {
        /// Its [name](crate::Audio::name).
        recording: String,
        /// Whom it was enrolled as.
        speaker: String,
        /// The speech that was passed over.
        speech_seconds: f32,
    },
    /// Enrolled audio sounds like another speaker: one person may have two names.
    #[non_exhaustive]
    LikeAnother {
        /// Whom it was enrolled as.
        speaker: String,
        /// Whom it sounds like.
        other: String,
    },
    /// Audio that was added to a speaker does not sound like what they had.
    #[non_exhaustive]
    UnlikeSpeaker {
        /// Whom it was added to.
        speaker: String,
    },
    /// A voice that was given to calibrate on is plainly another enrolled speaker's.
    #[non_exhaustive]
    Mislabelled {
        /// Its name in the corpus.
        speaker: String,
        /// Whom it sounds like.
        other: String,
        /// A gallery's first calibration keeps it, since its model may be at fault.
        is_left_out: bool,
    },
    /// A calibration left out a recording, because its speaker was enrolled from it.
    #[non_exhaustive]
    Enrolled {
        /// Its [name](crate::Audio::name).
        recording: String,
    },
    /// A recording does not sound like the others that were enrolled with it.
    #[non_exhaustive]
    OddRecording {
        /// Its [name](crate::Audio::name).
        recording: String,
        /// Whom they were all enrolled as.
        speaker: String,
    },
    /// A recording that should be of one person seems to hold several voices. It is looked for in
    /// 5 s of speech or more, and one person on two microphones can set it off too.
    #[non_exhaustive]
    SeveralVoices {
        /// Its [name](crate::Audio::name).
        recording: String,
        /// How many were heard.
        voices: usize,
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
            Self::Repeated {
                recording,
                speaker,
                speech_seconds,
            } => write!(
                formatter,
                "{recording}: passed over {speech_seconds:.1} s of speech that \"{speaker}\" has already"
            ),
            Self::LikeAnother { speaker, other } => write!(
                formatter,
                "the audio enrolled as \"{speaker}\" sounds like \"{other}\""
            ),
            Self::UnlikeSpeaker { speaker } => write!(
                formatter,
                "the audio added to \"{speaker}\" does not sound like what they had"
            ),
            Self::Mislabelled {
                speaker,
                other,
                is_left_out,
            } => write!(
                formatter,
                "the recordings of \"{speaker}\" sound like \"{other}\", {}",
                if *is_left_out {
                    "and were left out"
                } else {
                    "but were used"
                }
            ),
            Self::Enrolled { recording } => {
                write!(formatter, "{recording}: left out, as it was enrolled")
            }
            Self::OddRecording { recording, speaker } => write!(
                formatter,
                "{recording}: enrolled as \"{speaker}\", but does not sound like their other recordings"
            ),
            Self::SeveralVoices { recording, voices } => {
                write!(
                    formatter,
                    "{recording}: it seems to hold {voices} voices, not one"
                )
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
