//! A gallery as bytes: format version 1, as `docs/format.md` describes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonoid_core::{Archive, ArchiveKind};
use sonoid_scoring::calibration::Calibration;

use super::{Gallery, entries::Entry};
use crate::{Error, Persistent, Result};

const VERSION: u64 = 1;
const RECOGNIZER: &str = "recognizer";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u64,
    recognizer: Value,
    calibration: Option<Calibration>,
    speakers: Vec<Entry>,
}

impl Gallery {
    /// The inverse of [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidGallery`], which tells damaged, cut-off, foreign and newer bytes apart.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_custom(bytes)
    }
}

impl<R: Persistent> Gallery<R> {
    /// The contents of a gallery file: recipe, background model, calibration and voiceprints, but
    /// no audio. Equal galleries give equal bytes.
    ///
    /// # Errors
    ///
    /// If the recogniser cannot be stored.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.encode()?.0)
    }

    /// [`from_bytes`](Gallery::from_bytes) for a gallery of your own recogniser.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Gallery::from_bytes).
    pub fn from_bytes_custom(bytes: &[u8]) -> Result<Self> {
        Contents::parse(bytes)?.into_gallery()
    }

    /// The bytes and their checksum.
    pub(super) fn encode(&self) -> Result<(Vec<u8>, u32)> {
        let mut archive = Archive::default();
        let recognizer = archive.put(RECOGNIZER, self.recognizer.to_record()?);
        let speakers = self.to_entries(self.voiceprints.keys().map(AsRef::as_ref), &mut archive)?;
        let manifest = Manifest {
            version: VERSION,
            recognizer,
            calibration: self.calibration.clone(),
            speakers,
        };
        archive.write(&manifest)
    }
}

/// A file whose version and checksum are good.
pub(super) struct Contents<'a> {
    manifest: Manifest,
    archive: Archive<'a>,
    #[cfg_attr(not(feature = "files"), expect(dead_code))]
    pub(super) checksum: u32,
}

impl<'a> Contents<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let (archive, manifest, checksum) = Archive::read(bytes, ArchiveKind::Gallery, VERSION)?;
        Ok(Self {
            manifest,
            archive,
            checksum,
        })
    }

    #[cfg(feature = "files")]
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.manifest.speakers.iter().map(|entry| &*entry.name)
    }

    pub(super) fn into_gallery<R: Persistent>(self) -> Result<Gallery<R>> {
        // Whatever a stage finds wrong with stored values, it is the file that is at fault.
        self.assemble().map_err(|error| match error {
            Error::InvalidGallery { .. } => error,
            other => Error::damaged(other),
        })
    }

    fn assemble<R: Persistent>(mut self) -> Result<Gallery<R>> {
        let record = self.archive.take(RECOGNIZER, self.manifest.recognizer);
        let recognizer = R::from_record(&record)?;
        let mut gallery = Gallery::new(recognizer);
        if self.manifest.calibration.is_some() && !gallery.recognizer.has_background() {
            return Err(gallery.closed_set());
        }
        gallery.calibration = self.manifest.calibration;
        gallery.add_entries(self.manifest.speakers, &mut self.archive)?;
        Ok(gallery)
    }
}
