//! Replacing a file atomically, one writer at a time.

use std::{
    ffi::OsString,
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// The right to replace a file. The system releases it when this is dropped or the process dies.
pub(super) struct LockedFile {
    path: PathBuf,
    _lock: File,
}

impl LockedFile {
    /// Waits for other writers. The lock is on a file of its own, since `path` gets replaced.
    pub(super) fn acquire(path: &Path) -> io::Result<Self> {
        let path = resolve(path)?;
        let lock_path = beside(&path, "lock");
        let lock = File::options()
            .append(true)
            .create(true)
            .open(&lock_path)
            // Another user's lock file can still be locked through a reading handle.
            .or_else(|error| File::open(&lock_path).map_err(|_| error))?;
        lock.lock()?;
        Ok(Self { path, _lock: lock })
    }

    /// The file's path with links resolved.
    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // One fixed name, so that what a killed writer left is wiped by the next one.
        let draft = beside(&self.path, "tmp");
        _ = fs::remove_file(&draft);
        self.write_draft(&draft, bytes)
            .and_then(|()| fs::rename(&draft, &self.path))
            .inspect_err(|_| _ = fs::remove_file(&draft))?;
        // The new gallery is in place, so a file system that cannot sync a folder is no failure.
        if let Some(folder) = self.path.parent() {
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    fn write_draft(&self, draft: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(draft)?;
        file.write_all(bytes)?;
        if let Ok(existing) = fs::metadata(&self.path) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Each works only where this user is allowed it.
                _ = fchown(&file, None, Some(existing.gid()));
                _ = fchown(&file, Some(existing.uid()), None);
            }
            file.set_permissions(existing.permissions())?;
        }
        file.sync_all()
    }
}

/// Follows links, so that the file is replaced and not a link to it.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let not_a_file = || io::Error::new(ErrorKind::InvalidInput, "not a regular file");
    match fs::canonicalize(path) {
        Ok(place) if place.is_file() => Ok(place),
        Ok(_) => Err(not_a_file()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(not_a_file)?;
            match fs::read_link(&path) {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(fs::canonicalize(folder)?.join(name)),
            }
        }
        Err(error) => Err(error),
    }
}

/// `.NAME.extension` in the folder of `path`.
fn beside(path: &Path, extension: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(".");
    name.push(extension);
    path.with_file_name(name)
}
