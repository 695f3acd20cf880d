use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

use crate::{ArchiveKind, Fingerprint, GalleryFault};

/// The result of anything in Sonoid that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. A gallery is unchanged after any error.
///
/// A message is complete by itself. [`source`](std::error::Error::source) gives the underlying error
/// to inspect, such as an [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recording could not be read.
    #[error(transparent)]
    Audio(#[from] sonoid_audio::Error),
    /// A recording was read, but its rate or its samples are out of range.
    #[error("{recording}: {cause}")]
    UnusableAudio {
        /// The recording's name.
        recording: String,
        /// What is out of range.
        #[source]
        cause: sonoid_dsp::Error,
    },
    /// A front end's settings or input are unusable.
    #[error(transparent)]
    Dsp(#[from] sonoid_dsp::Error),
    /// A mixture model's settings or input are unusable.
    #[error(transparent)]
    Gmm(#[from] sonoid_gmm::Error),
    /// An adaptation's settings or input are unusable.
    #[error(transparent)]
    Adapt(#[from] sonoid_adapt::Error),
    /// A score rule's or a calibration's settings or input are unusable.
    #[error(transparent)]
    Scoring(#[from] sonoid_scoring::Error),

    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {allowed}")]
    InvalidSetting {
        /// The setting.
        name: &'static str,
        /// What it was set to.
        value: String,
        /// What it may be.
        allowed: String,
    },
    /// Recordings hold too little speech, or none, to learn from.
    #[error(
        "{recording}: found {found_seconds:.2} s of speech, but at least {needed_seconds:.2} s is needed"
    )]
    TooLittleSpeech {
        /// The recording's name, or a description of several.
        recording: String,
        /// The speech that was found.
        found_seconds: f32,
        /// The least that would do.
        needed_seconds: f32,
    },
    /// Training or calibration was given too few speakers or clips.
    #[error("too few {what}: found {found}, but at least {needed} are needed")]
    TooFew {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// The least that would do.
        needed: usize,
    },
    /// The recipe learns a background model, so it starts with `Gallery::train`.
    #[error("this recipe needs a background model: train one first")]
    NeedsTraining,
    /// The gallery can rank speakers, but cannot accept or reject one.
    #[error("cannot accept or reject a speaker: {missing}")]
    ClosedSet {
        /// What it lacks.
        missing: Missing,
    },
    /// The model scores voiceprints, but cannot give an embedding.
    #[error("this model has no embedding")]
    NoEmbedding,
    /// A score rule was asked for, which only the papers' recognisers can apply.
    #[error("a score rule cannot be used, because this recogniser has no frame scores")]
    NoFrameScores,

    /// A speaker's name is blank, too long or holds a control character.
    #[error("{name:?} cannot be a speaker's name: {reason}")]
    InvalidName {
        /// The name, cut short if it is too long.
        name: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// Nobody of this name is enrolled.
    #[error("no speaker named {0:?} is enrolled")]
    NotEnrolled(String),
    /// Somebody of this name is enrolled already.
    #[error("a speaker named {0:?} is enrolled already")]
    AlreadyEnrolled(String),
    /// There is nobody to compare a recording with.
    #[error("no speakers are enrolled")]
    EmptyGallery,
    /// The gallery is full; see `Gallery::set_speaker_limit`.
    #[error("that would make {speakers} speakers, and the limit is {limit}")]
    TooManySpeakers {
        /// How many there would be.
        speakers: usize,
        /// How many there may be.
        limit: usize,
    },

    /// A transcript or an RTTM file is malformed.
    #[error("cannot be read as {wanted}: {reason}")]
    InvalidText {
        /// What it was taken for.
        wanted: &'static str,
        /// What is wrong with it, and where.
        reason: String,
    },
    /// The bytes are not a usable gallery.
    #[error("{}{fault}", prefix(path.as_deref()))]
    InvalidGallery {
        /// The file, if they came from one.
        path: Option<PathBuf>,
        /// What is wrong with them.
        fault: GalleryFault,
    },
    /// The bytes are not a usable voiceprint, or the file is not a usable export.
    #[error("{}{}", prefix(path.as_deref()), fault.describe(*wanted))]
    InvalidVoiceprint {
        /// The file, if they came from one.
        path: Option<PathBuf>,
        /// What they were taken for.
        wanted: ArchiveKind,
        /// What is wrong with them.
        fault: GalleryFault,
    },
    /// A neural model's file is not one that can be used.
    #[error("{}not a usable speaker embedding model: {reason}", prefix(path.as_deref()))]
    InvalidModel {
        /// The file, if it came from one.
        path: Option<PathBuf>,
        /// What is wrong with it.
        reason: String,
    },
    /// Voiceprints are sound, but another model made them, and so they mean nothing to this one.
    #[error(
        "made with another model ({found}) than this gallery's ({expected}); use a gallery of that model, or enrol the audio again"
    )]
    OtherModel {
        /// The model that made them.
        found: Fingerprint,
        /// This gallery's.
        expected: Fingerprint,
    },
    /// Saving would destroy something that this gallery has not seen.
    #[error("{}: not replaced, because {reason}", path.display())]
    WouldOverwrite {
        /// The file, which is untouched.
        path: PathBuf,
        /// What would be lost.
        reason: Loss,
    },
    /// A gallery file, an export or a model could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },

    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A failure in your own front end, score rule or recogniser.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

/// What keeps a gallery from accepting or rejecting a speaker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Missing {
    /// A calibration, which `Gallery::calibrate` gives.
    #[error("the gallery is not calibrated yet")]
    Calibration,
    /// A background model, without which it cannot be calibrated.
    #[error("this recipe has no background model")]
    Background,
    /// A calibration for the score rule that was asked for.
    #[error("no calibration covers another score rule")]
    RuleCalibration,
}

/// What replacing a file would destroy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// Another writer's work. Load the file again, or use `Gallery::update`.
    #[error("it has changed since this gallery last saw it")]
    Changed,
    /// The speaker of this name.
    #[error("it holds {0:?}, who would be lost")]
    Speaker(String),
    /// Something else than is being written.
    #[error("it holds something else ({})", fault.describe(*wanted))]
    Other {
        /// What is being written.
        wanted: ArchiveKind,
        /// Why the file is not one of those.
        fault: GalleryFault,
    },
}

fn prefix(path: Option<&Path>) -> String {
    path.map_or_else(String::new, |path| format!("{}: ", path.display()))
}

impl From<GalleryFault> for Error {
    fn from(fault: GalleryFault) -> Self {
        Self::InvalidGallery { path: None, fault }
    }
}

impl Error {
    /// An [`InvalidSetting`](Self::InvalidSetting).
    pub fn setting(name: &'static str, value: impl Display, allowed: impl Display) -> Self {
        Self::InvalidSetting {
            name,
            value: value.to_string(),
            allowed: allowed.to_string(),
        }
    }

    /// A [`GalleryFault::Damaged`], for a record that contradicts itself.
    pub fn damaged(detail: impl Display) -> Self {
        GalleryFault::Damaged(detail.to_string()).into()
    }
}

/// Refuses a setting outside `allowed`, which a NaN always is.
///
/// # Errors
///
/// [`Error::InvalidSetting`], with the value and the range.
pub fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    allowed: std::ops::RangeInclusive<T>,
) -> Result<()> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {} to {}", allowed.start(), allowed.end());
    Err(Error::setting(name, value, allowed))
}

/// Refuses a count below `needed`.
///
/// # Errors
///
/// [`Error::TooFew`], with both numbers.
pub fn check_count(what: &'static str, found: usize, needed: usize) -> Result<()> {
    if found < needed {
        return Err(Error::TooFew {
            what,
            found,
            needed,
        });
    }
    Ok(())
}
