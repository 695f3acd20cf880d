//! Gallery files that survive crashes, full disks and other writers.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use sonoid_core::Source;

use super::{Gallery, format::Contents, locked_file::LockedFile};
use crate::{ArchiveKind, Error, Loss, Persistent, Result};

/// The checksum that each file had when a gallery last read or wrote it.
#[derive(Default)]
pub(super) struct Versions(Mutex<BTreeMap<PathBuf, u32>>);

impl Versions {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, u32>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Versions {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

impl Gallery {
    /// Reads a gallery file. A writer that is at work does not disturb it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is damaged, cut off, not a gallery or from a later release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_custom(path)
    }

    /// Loads a file, edits the gallery and saves it, while other writers wait. Any number of
    /// threads and processes can update one file and lose nothing. Where the system has no file
    /// locks, as on Android and some network drives, nobody waits: of two updates at once, one
    /// fails with [`Error::WouldOverwrite`], and can be tried again.
    ///
    /// ```no_run
    /// use sonoid::Gallery;
    ///
    /// Gallery::update("team.sonoid", |gallery| gallery.remove("ada"))?;
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// `edit` must not save to the same file: it would wait for itself.
    ///
    /// # Errors
    ///
    /// If loading, `edit` or writing fails. The file is then unchanged.
    pub fn update<T>(
        path: impl AsRef<Path>,
        edit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = path.as_ref();
        // Before locking, so that a mistyped name leaves no lock file behind.
        fs::metadata(path).map_err(io_error(path))?;
        Self::update_or_create(path, || Self::load(path), edit)
    }
}

impl<R: Persistent> Gallery<R> {
    /// [`load`](Gallery::load) for a gallery of your own recogniser.
    ///
    /// # Errors
    ///
    /// As [`load`](Gallery::load).
    pub fn load_custom(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let load = || {
            let source = Source::open(path)?;
            let contents = Contents::parse(&source)?;
            let checksum = contents.checksum;
            let gallery = contents.into_gallery()?;
            // A pipe has no lasting name, and cannot be saved to either.
            if let Ok(place) = fs::canonicalize(path) {
                gallery.versions.lock().insert(place, checksum);
            }
            Ok(gallery)
        };
        load().map_err(in_file(path))
    }

    /// Writes the gallery to a file, unless that would lose something.
    ///
    /// Whatever happens, even a crash or a full disk, the file is the old gallery or the new one,
    /// whole. On Unix a new file is readable by its owner only, and an existing one keeps its
    /// permissions. Writers take turns through an empty file, `.NAME.lock`, beside it.
    ///
    /// # Errors
    ///
    /// If the file is read-only or cannot be written. [`Error::WouldOverwrite`] if it has changed
    /// since this gallery loaded or saved it, which [`update`](Gallery::update) avoids; or if this
    /// gallery did not come from it, and it holds other speakers or is not a gallery.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let file = LockedFile::acquire(path)?;
        if let Some(reason) = self.loss(file.path())? {
            let path = path.into();
            return Err(Error::WouldOverwrite { path, reason });
        }
        self.write(&file)
    }

    /// [`save`](Self::save), replacing whatever the file holds.
    ///
    /// # Errors
    ///
    /// If the file is read-only or cannot be written.
    pub fn overwrite(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(&LockedFile::acquire(path.as_ref())?)
    }

    /// [`update`](Gallery::update), starting from `create` if the file does not exist. It
    /// serves your own recognisers too.
    ///
    /// ```no_run
    /// use sonoid::{Audio, Gallery};
    ///
    /// let audio = Audio::open("ada.flac")?;
    /// Gallery::update_or_create("team.sonoid", Gallery::pretrained, |gallery| {
    ///     gallery.enroll("ada", &audio)
    /// })?;
    /// # Ok::<(), sonoid::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`update`](Gallery::update), or if `create` fails.
    pub fn update_or_create<T>(
        path: impl AsRef<Path>,
        create: impl FnOnce() -> Result<Self>,
        edit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = path.as_ref();
        let file = LockedFile::acquire(path)?;
        let mut gallery = if path.try_exists().map_err(io_error(path))? {
            Self::load_custom(path)?
        } else {
            create()?
        };
        let outcome = edit(&mut gallery)?;
        gallery.write(&file)?;
        Ok(outcome)
    }

    /// What replacing the file would destroy, if anything.
    fn loss(&self, place: &Path) -> Result<Option<Loss>> {
        let Some(source) = open_if_any(place)? else {
            return Ok(None);
        };
        let contents = match Contents::parse(&source) {
            Ok(contents) => contents,
            Err(error) => return other_content(ArchiveKind::Gallery, error).map(Some),
        };
        Ok(match self.versions.lock().get(place) {
            Some(&seen) => (seen != contents.checksum).then_some(Loss::Changed),
            None => self.lost_speaker(contents.names(), |_| true),
        })
    }

    /// The first of the speakers in a file who has no successor among those here who are written.
    pub(super) fn lost_speaker<'a>(
        &self,
        mut held: impl Iterator<Item = &'a str>,
        is_written: impl Fn(&str) -> bool,
    ) -> Option<Loss> {
        // One speaker cannot stand for two spellings.
        let mut taken = BTreeSet::new();
        let lost = held.find(|name| {
            let successor = self.voiceprints.find(name);
            !successor.is_some_and(|(name, _)| is_written(name) && taken.insert(name))
        });
        lost.map(|name| Loss::Speaker(name.into()))
    }

    fn write(&self, file: &LockedFile) -> Result<()> {
        let (archive, manifest) = self.encode()?;
        let checksum = file.replace(|draft, name| archive.write(&manifest, draft, name))?;
        self.versions.lock().insert(file.path().into(), checksum);
        Ok(())
    }
}

/// `None` if the file is missing or empty, which is what a temporary file starts as.
pub(super) fn open_if_any(path: &Path) -> Result<Option<Source<'static>>> {
    let has_content = fs::metadata(path).is_ok_and(|file| file.len() > 0);
    has_content.then(|| Source::open(path)).transpose()
}

/// The loss of a file that could not be read as what is to replace it.
pub(super) fn other_content(wanted: ArchiveKind, error: Error) -> Result<Loss> {
    match error {
        Error::InvalidGallery { fault, .. } => Ok(Loss::Other { wanted, fault }),
        other => Err(other),
    }
}

/// Names the file that faulty bytes came from.
pub(super) fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
    |error| match error {
        Error::InvalidGallery { fault, .. } => Error::InvalidGallery {
            path: Some(path.into()),
            fault,
        },
        other => other,
    }
}

pub(super) fn io_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Io {
        path: path.into(),
        cause,
    }
}
