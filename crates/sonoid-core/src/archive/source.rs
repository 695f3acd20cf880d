//! Stored bytes, in memory or in a file.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use super::{PREFIX, SIGNATURE};
use crate::{Error, Result};

/// What an [`Archive`](crate::Archive) is read from: a slice, by `From`, or a file.
#[derive(Debug)]
pub struct Source<'a>(Place<'a>);

#[derive(Debug)]
enum Place<'a> {
    Memory(Cow<'a, [u8]>),
    File {
        file: File,
        path: PathBuf,
        length: usize,
    },
}

impl<'a> From<&'a [u8]> for Source<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self(Place::Memory(bytes.into()))
    }
}

impl Source<'_> {
    /// Opens a file. A pipe is read into memory, but no further than its start if that is not how
    /// an archive starts.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, or is a pipe that cannot be read.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            let metadata = file.metadata()?;
            if metadata.is_file() {
                let length = metadata.len().try_into().map_err(io::Error::other)?;
                let path = path.into();
                return Ok(Place::File { file, path, length });
            }
            file.by_ref().take(64).read_to_end(&mut bytes)?;
            if has_signature(&bytes) {
                file.read_to_end(&mut bytes)?;
            }
            Ok(Place::Memory(bytes.into()))
        };
        open().map(Self).map_err(io_error(path))
    }

    pub(super) fn len(&self) -> usize {
        match &self.0 {
            Place::Memory(bytes) => bytes.len(),
            Place::File { length, .. } => *length,
        }
    }

    /// As much of a range as there is.
    pub(super) fn part(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        let range = range.start.min(self.len())..range.end.min(self.len());
        match &self.0 {
            Place::Memory(bytes) => Ok(bytes[range].into()),
            Place::File { file, path, .. } => {
                let (mut file, mut bytes) = (file, vec![0; range.len()]);
                let sought = file.seek(SeekFrom::Start(range.start as u64));
                let read = sought.and_then(|_| file.read_exact(&mut bytes));
                read.map(|()| bytes.into()).map_err(io_error(path))
            }
        }
    }
}

/// Whether the bytes start as an archive does, as far as they go.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.len() > PREFIX && bytes[PREFIX..].iter().zip(SIGNATURE).all(|(a, b)| a == b)
}

pub(super) fn io_error(path: &Path) -> impl Fn(io::Error) -> Error + Copy {
    move |cause| Error::Io {
        path: path.into(),
        cause,
    }
}
