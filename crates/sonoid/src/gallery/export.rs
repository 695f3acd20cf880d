//! Files of named voiceprints without their model.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};
use sonoid_core::{Archive, ArchiveWriter, Source};

use super::{
    Gallery, Speaker, disk,
    entries::Entry,
    format::Contents,
    locked_file::LockedFile,
    voiceprint::{VERSION, invalid},
};
use crate::{ArchiveKind, Error, Fingerprint, GalleryFault, Loss, Persistent, Result};

const KIND: ArchiveKind = ArchiveKind::Export;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u64,
    kind: ArchiveKind,
    model: Fingerprint,
    speakers: Vec<Entry>,
}

impl<R: Persistent> Gallery<R> {
    /// Writes some speakers' names and voiceprints, without the model, for
    /// [`import`](Self::import). The file is written as [`save`](Self::save) writes one.
    ///
    /// # Errors
    ///
    /// If a name is not enrolled, or the file cannot be written. [`Error::WouldOverwrite`] if it
    /// exists, unless it is an export that holds nobody else.
    pub fn export(&self, names: &[impl AsRef<str>], path: impl AsRef<Path>) -> Result<()> {
        let names = names.iter().map(|name| Ok(&**self.find(name.as_ref())?.0));
        let (path, names) = (path.as_ref(), names.collect::<Result<_>>()?);
        let (archive, manifest) = self.encode_export(&names)?;
        let file = LockedFile::acquire(path)?;
        if let Some(reason) = self.loss_by_export(file.path(), &names)? {
            let path = path.into();
            return Err(Error::WouldOverwrite { path, reason });
        }
        file.replace(|draft, name| archive.write(&manifest, draft, name).map(drop))
    }

    /// [Merges](Self::merge) the speakers of an [export](Self::export) or of a gallery file.
    ///
    /// # Errors
    ///
    /// As [`merge`](Self::merge), or if the file cannot be read, is neither, or is damaged.
    pub fn import(&mut self, path: impl AsRef<Path>) -> Result<Vec<Speaker>> {
        let path = path.as_ref();
        let (source, invalid) = (Source::open(path)?, invalid(KIND, Some(path)));
        let other = match Archive::read::<Manifest>(&source, KIND, VERSION) {
            Ok((mut archive, manifest, _)) => {
                self.check_model(manifest.model)?;
                let mut other = self.empty();
                other
                    .add_entries(manifest.speakers, &mut archive)
                    .map_err(invalid)?;
                other
            }
            Err(Error::InvalidGallery {
                fault: GalleryFault::OtherKind(ArchiveKind::Gallery),
                ..
            }) => Contents::parse(&source)
                .and_then(Contents::into_gallery)
                .map_err(disk::in_file(path))?,
            Err(error) => return Err(invalid(error)),
        };
        self.merge(&other)
    }

    fn encode_export(&self, names: &BTreeSet<&str>) -> Result<(ArchiveWriter<'_>, Manifest)> {
        let mut archive = ArchiveWriter::default();
        let manifest = Manifest {
            version: VERSION,
            kind: KIND,
            model: self.fingerprint()?,
            speakers: self.to_entries(names.iter().copied(), &mut archive)?,
        };
        Ok((archive, manifest))
    }

    /// What replacing the file with an export of `names` would destroy, if anything.
    fn loss_by_export(&self, place: &Path, names: &BTreeSet<&str>) -> Result<Option<Loss>> {
        let Some(source) = disk::open_if_any(place)? else {
            return Ok(None);
        };
        match Archive::read::<Manifest>(&source, KIND, VERSION) {
            Ok((_, manifest, _)) => {
                let held = manifest.speakers.iter().map(|entry| &*entry.name);
                Ok(self.lost_speaker(held, |name| names.contains(name)))
            }
            Err(error) => disk::other_content(KIND, error).map(Some),
        }
    }
}
