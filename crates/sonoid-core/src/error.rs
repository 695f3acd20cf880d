use std::{fmt::Display, io, path::PathBuf};

/// The result of anything in Sonoid that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. A gallery is unchanged after any error.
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
        missing: &'static str,
    },
    /// The model scores voiceprints, but cannot give an embedding.
    #[error("this model has no embedding")]
    NoEmbedding,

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

    /// The bytes are not a usable gallery.
    #[error("{}{fault}", path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default())]
    InvalidGallery {
        /// The file, if they came from one.
        path: Option<PathBuf>,
        /// What is wrong with them.
        fault: GalleryFault,
    },
    /// Saving would destroy something that this gallery has not seen.
    #[error("{}: not replaced, because {reason}", path.display())]
    WouldOverwrite {
        /// The file, which is untouched.
        path: PathBuf,
        /// What would be lost.
        reason: String,
    },
    /// A gallery file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },

    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A failure in your own front end, score rule or recogniser.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

/// What is wrong with a stored gallery.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GalleryFault {
    /// It is some other kind of file.
    #[error("not a Sonoid gallery")]
    Foreign,
    /// It ends early.
    #[error("the gallery is cut off: it ends after {length} bytes")]
    CutOff {
        /// The bytes that are there.
        length: usize,
    },
    /// Its contents contradict its checksum or each other.
    #[error("the gallery is damaged: {0}")]
    Damaged(String),
    /// A later release of Sonoid wrote it.
    #[error("the gallery has format version {version}, which is newer than this Sonoid reads")]
    Newer {
        /// Its format version.
        version: u64,
    },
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
