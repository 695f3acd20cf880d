//! A gallery as bytes: format version 2, as `docs/format.md` describes it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sonoid_core::{Archive, ArchiveKind, ArchiveWriter, Source};
use sonoid_scoring::calibration::Calibration;

use super::{Gallery, entries::Entry};
use crate::{Error, Persistent, Result};

const VERSION: u64 = 2;
const RECOGNIZER: &str = "recognizer";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    version: u64,
    recognizer: Value,
    calibration: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_calibrations: Vec<Calibration>,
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
        let (archive, manifest) = self.encode()?;
        archive.into_bytes(&manifest)
    }

    /// [`from_bytes`](Gallery::from_bytes) for a gallery of your own recogniser.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Gallery::from_bytes).
    pub fn from_bytes_custom(bytes: &[u8]) -> Result<Self> {
        Contents::parse(&bytes.into())?.into_gallery()
    }

    pub(super) fn encode(&self) -> Result<(ArchiveWriter<'_>, Manifest)> {
        let mut archive = ArchiveWriter::default();
        let recognizer = archive.put(RECOGNIZER, || self.recognizer.to_record())?;
        let speakers = self.to_entries(self.voiceprints.keys().map(AsRef::as_ref), &mut archive)?;
        let manifest = Manifest {
            version: VERSION,
            recognizer,
            calibration: self.calibration.as_ref().map(|it| json!(it)),
            earlier_calibrations: self.earlier_calibrations.clone(),
            speakers,
        };
        Ok((archive, manifest))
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
    pub(super) fn parse(source: &'a Source<'a>) -> Result<Self> {
        let (archive, manifest, checksum) = Archive::read(source, ArchiveKind::Gallery, VERSION)?;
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
            Error::InvalidGallery { .. } | Error::Io { .. } => error,
            other => Error::damaged(other),
        })
    }

    fn assemble<R: Persistent>(mut self) -> Result<Gallery<R>> {
        let record = self.archive.take(RECOGNIZER, self.manifest.recognizer)?;
        let recognizer = R::from_record(&record)?;
        drop(record);
        let mut gallery = Gallery::new(recognizer);
        gallery.earlier_calibrations = self.manifest.earlier_calibrations;
        let is_calibrated =
            self.manifest.calibration.is_some() || !gallery.earlier_calibrations.is_empty();
        if is_calibrated && !gallery.recognizer.has_background() {
            return Err(gallery.closed_set());
        }
        let (version, stored) = (self.manifest.version, self.manifest.calibration);
        gallery.calibration = stored.map(|it| calibration(it, version)).transpose()?;
        gallery.add_entries(self.manifest.speakers, &mut self.archive)?;
        Ok(gallery)
    }
}

/// Version 1 has a margin in place of an allowance, and its non-targets each had a setting of their
/// own. The default allowance is measured in non-targets of whom some share one.
fn calibration(mut stored: Value, version: u64) -> Result<Calibration> {
    /// From the first kind to the second, in deviations. Chosen so that galleries of the model of
    /// version 1 name at most 4% of strangers among five, on the sets of `docs/accuracy.md`.
    const LIFT: f64 = 0.3;
    const WIDENING: f64 = 1.1;

    if let (1, Some(fields)) = (version, stored.as_object_mut()) {
        fields.remove("margin");
        let number = |key| fields.get(key).and_then(Value::as_f64);
        if let Some((mean, deviation)) =
            number("non_target_mean").zip(number("non_target_deviation"))
        {
            fields["non_target_mean"] = json!(mean + LIFT * deviation);
            fields["non_target_deviation"] = json!(WIDENING * deviation);
        }
    }
    Calibration::deserialize(stored).map_err(Error::damaged)
}
