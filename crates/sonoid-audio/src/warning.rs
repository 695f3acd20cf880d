use std::fmt;

/// Something that a caller should know about audio that was read all the same, or passed over.
///
/// Each message stands alone: it names its recording.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The recording is cut off or states a wrong size, as when its recorder was killed.
    #[non_exhaustive]
    EndedEarly {
        /// The recording's [name](crate::Audio::name).
        name: String,
        /// The length of what is there.
        seconds: f64,
    },
    /// Some of the recording could not be decoded. Where its length is known, it became silence.
    #[non_exhaustive]
    Damaged {
        /// The recording's [name](crate::Audio::name).
        name: String,
        /// About where the first damage is.
        from_seconds: f64,
        /// About where the last damage is. There may be sound audio between the two.
        to_seconds: f64,
    },
    /// The file has several audio tracks, and none was [chosen](crate::Audio::track).
    #[non_exhaustive]
    OtherTracks {
        /// The recording's [name](crate::Audio::name).
        name: String,
        /// The track that was read, counted from 1.
        track: usize,
        /// How many there are.
        tracks: usize,
    },
    /// A file in a folder is named as telephone audio, but has no header to confirm it.
    #[non_exhaustive]
    Headerless {
        /// The file's path.
        name: String,
        /// A shell command that converts it.
        command: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EndedEarly { name, seconds } => write!(
                f,
                "{name}: the recording ended early or states a wrong size; it holds {seconds:.1} s"
            ),
            Self::Damaged {
                name,
                from_seconds: from,
                to_seconds: to,
            } => {
                write!(f, "{name}: damaged audio was passed over ")?;
                if to - from < 0.1 {
                    write!(f, "at about {from:.1} s")
                } else {
                    write!(f, "between about {from:.1} and {to:.1} s")
                }
            }
            Self::OtherTracks {
                name,
                track,
                tracks,
            } => write!(
                f,
                "{name}: only audio track {track} of {tracks} was read; another track can be chosen"
            ),
            Self::Headerless { name, command } => write!(
                f,
                "{name}: passed over, as it has no header; convert it with: {command}"
            ),
        }
    }
}
