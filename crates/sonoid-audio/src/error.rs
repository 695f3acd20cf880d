use std::io;
use std::path::PathBuf;

use crate::convert;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and with which recording or folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recording could not be read.
    #[error("{name}: {cause}{}", remedy(name, cause))]
    Recording {
        /// The recording's [name](crate::Audio::name).
        name: String,
        /// Why it could not be read.
        #[source]
        cause: Cause,
    },
    /// A folder is missing or could not be listed.
    #[error("{}: cannot list the folder: {cause}", folder.display())]
    Folder {
        /// The folder.
        folder: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A folder holds no audio, at any depth.
    #[error("{}: the folder holds no audio", folder.display())]
    NoAudio {
        /// The folder.
        folder: PathBuf,
    },
    /// An audio file lies beside the speakers' folders, so it belongs to nobody.
    #[error("{}: this audio belongs to no speaker; use one sub-folder per speaker", file.display())]
    LooseAudio {
        /// The first such file.
        file: PathBuf,
    },
    /// A speaker's folder has a name that is not Unicode.
    #[error("{}: a speaker's folder needs a Unicode name", folder.display())]
    SpeakerName {
        /// The folder.
        folder: PathBuf,
    },
}

/// Why a recording could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file or reader failed.
    #[error("{0}")]
    Io(#[source] io::Error),
    /// There is not a single byte, or a FLAC has not a single frame.
    #[error("the file is empty")]
    Empty,
    /// The content is in no known audio format.
    #[error("not audio, or in an unknown format")]
    NotAudio,
    /// The format, named here, is known but not decoded.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The content breaks its format's rules, in the way described here.
    #[error("malformed audio: {0}")]
    Malformed(String),
    /// The content ends before its audio starts, or without the index that its audio needs.
    #[error("the file is cut off, and lacks the header or index that its audio needs")]
    CutOff,
    /// The recording passes one of its [`Limits`](crate::Limits).
    #[error("{found} {unit} is over the limit of {allowed} {unit}")]
    OverLimit {
        /// What is counted: `"seconds"`, `"seconds of gaps"`, `"Hz"`, `"channels"` or
        /// `"buffered bytes"`.
        unit: &'static str,
        /// What the header claims, or how much had been read on passing the limit.
        found: u64,
        /// The limit.
        allowed: u64,
    },
    /// A sample is NaN or infinite.
    #[error("sample {index} (at {seconds:.3} s) is not a finite number")]
    NonFinite {
        /// The sample's place in its channel, counted from 0 at the start of the recording.
        index: u64,
        /// The same place in seconds.
        seconds: f64,
    },
    /// Parts with different sample rates were joined into one file.
    #[error("the sample rate changes from {from_hz} Hz to {to_hz} Hz at {seconds:.3} s")]
    RateChange {
        /// The rate so far.
        from_hz: u32,
        /// The new rate.
        to_hz: u32,
        /// Where it changes.
        seconds: f64,
    },
    /// The chosen channel does not exist.
    #[error("there is no channel {channel}; choose from 1 to {channels}")]
    NoSuchChannel {
        /// The channel asked for.
        channel: usize,
        /// How many the recording has.
        channels: usize,
    },
    /// The chosen audio track does not exist.
    #[error("there is no audio track {track}; choose from 1 to {tracks}")]
    NoSuchTrack {
        /// The track asked for.
        track: usize,
        /// How many the recording has.
        tracks: usize,
    },
    /// The range is empty, negative or not a number.
    #[error("the range {from} to {to} s must start at 0 or later and end after its start")]
    BadRange {
        /// The range's start in seconds.
        from: f64,
        /// The range's end in seconds.
        to: f64,
    },
    /// The range starts after the recording has ended.
    #[error("the range starts at {from} s, but the audio ends at {seconds:.3} s")]
    RangePastEnd {
        /// The range's start in seconds.
        from: f64,
        /// The recording's length.
        seconds: f64,
    },
    /// A reader or a pipe was asked for its samples a second time.
    #[error("a stream can be read only once; save it to a file to read it again")]
    AlreadyRead,
}

impl Cause {
    pub(crate) fn malformed(detail: impl Into<String>) -> Self {
        Self::Malformed(detail.into())
    }

    pub(crate) fn of(self, name: &str) -> Error {
        Error::Recording {
            name: name.to_owned(),
            cause: self,
        }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// A shell command that rewrites the recording as something readable, where one exists.
fn remedy(name: &str, cause: &Cause) -> String {
    let command = match cause {
        Cause::Unsupported(_) | Cause::RateChange { .. } => Some(convert::by_content(name)),
        Cause::NotAudio => convert::by_ending(name),
        _ => None,
    };
    command.map_or_else(String::new, |command| {
        format!("; convert it with: {command}")
    })
}
