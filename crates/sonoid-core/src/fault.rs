//! What stored bytes can be, and what can be wrong with them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What an [`Archive`](crate::Archive) holds. It is the manifest's `kind`, which a gallery omits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ArchiveKind {
    /// A model and its speakers.
    #[default]
    Gallery,
    /// One voiceprint, with no name and no model.
    Voiceprint,
    /// Named voiceprints, with no model.
    Export,
}

/// What is wrong with a stored gallery, voiceprint or export.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.describe(ArchiveKind::Gallery))]
#[non_exhaustive]
pub enum GalleryFault {
    /// It is some other kind of file.
    Foreign,
    /// It is Sonoid's, but holds this in place of what was wanted.
    OtherKind(ArchiveKind),
    /// It ends early.
    CutOff {
        /// The bytes that are there.
        length: usize,
    },
    /// Its contents contradict its checksum or each other.
    Damaged(String),
    /// Its recogniser is behind this Cargo feature, which this build lacks.
    NeedsFeature(&'static str),
    /// A later release of Sonoid wrote it.
    Newer {
        /// Its format version.
        version: u64,
    },
}

impl GalleryFault {
    pub(crate) fn describe(&self, wanted: ArchiveKind) -> String {
        match self {
            Self::Foreign => format!("not a Sonoid {wanted}"),
            Self::OtherKind(found) => format!("this is a Sonoid {found}, and no {wanted}"),
            Self::CutOff { length } => {
                format!("the {wanted} is cut off: it ends after {length} bytes")
            }
            Self::Damaged(detail) => format!("the {wanted} is damaged: {detail}"),
            Self::NeedsFeature(feature) => format!(
                "the {wanted} needs a Sonoid that was built with the feature `{feature}`, and this one was not"
            ),
            Self::Newer { version } => format!(
                "the {wanted} has format version {version}, which is newer than this Sonoid reads"
            ),
        }
    }
}

impl fmt::Display for ArchiveKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Gallery => "gallery",
            Self::Voiceprint => "voiceprint",
            Self::Export => "export of voiceprints",
        })
    }
}
