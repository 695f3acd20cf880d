//! Replacing a file atomically, one writer at a time.
//!
//! Writers wait for each other on a lock. Where the system gives none, as on Android and on some
//! network drives, they take turns only to write, and one who finds the file changed gives up.

use std::{
    ffi::OsString,
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

use super::disk::io_error;
use crate::{Error, Loss, Result};

/// With [`PAUSE`], how long a passing obstacle is waited for: five seconds.
const ATTEMPTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(50);
/// A draft that has not grown for this long was left by a writer who was killed.
const ABANDONED: Duration = Duration::from_secs(600);

/// The right to replace a file. The system releases it when this is dropped or the process dies.
pub(super) struct LockedFile {
    /// As the caller spelt it, for messages.
    name: PathBuf,
    path: PathBuf,
    /// `None` if the system would not lock.
    lock: Option<File>,
    found: Option<Stamp>,
}

impl LockedFile {
    /// Waits for other writers. The lock is on a file of its own, since `name` gets replaced.
    pub(super) fn acquire(name: &Path) -> Result<Self> {
        Self::acquire_by(name, File::lock).map_err(io_error(name))
    }

    fn acquire_by(name: &Path, mut lock: impl FnMut(&File) -> io::Result<()>) -> io::Result<Self> {
        let path = resolve(name)?;
        check_writable(&path)?;
        let lock_path = beside(&path, "lock");
        // Windows locks only a handle that can read or write, and NFS only one that can write.
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&lock_path)
            // Another user's lock file can still be locked through a reading handle.
            .or_else(|error| File::open(&lock_path).map_err(|_| error))?;
        let is_locked = loop {
            match lock(&file) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome.is_ok(),
            }
        };
        Ok(Self {
            name: name.into(),
            lock: is_locked.then_some(file),
            found: Stamp::of(&path),
            path,
        })
    }

    /// The file's path with links resolved.
    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// `write` fills an empty draft, and is given the name for its messages.
    pub(super) fn replace<T>(
        &self,
        write: impl FnOnce(&mut File, &Path) -> Result<T>,
    ) -> Result<T> {
        let (draft, mut file) = self.create_draft().map_err(io_error(&self.name))?;
        let publish = || {
            let outcome = write(&mut file, &self.name)?;
            self.seal(file).map_err(io_error(&self.name))?;
            if Stamp::of(&self.path) != self.found {
                let (path, reason) = (self.name.clone(), Loss::Changed);
                return Err(Error::WouldOverwrite { path, reason });
            }
            retry(is_in_use, || fs::rename(&draft, &self.path)).map_err(io_error(&self.name))?;
            Ok(outcome)
        };
        let outcome = publish().inspect_err(|_| _ = fs::remove_file(&draft))?;
        // The new gallery is in place, so a system that cannot sync a folder is no failure.
        if let Some(folder) = self.path.parent() {
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(outcome)
    }

    /// Drafts have fixed names, so that what a killed writer left is wiped by a later one. Without
    /// a lock, the draft itself keeps other writers out until it is renamed.
    fn create_draft(&self) -> io::Result<(PathBuf, File)> {
        let (locked, unlocked) = (beside(&self.path, "tmp"), beside(&self.path, "new"));
        let modified = fs::metadata(&unlocked).and_then(|draft| draft.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED)) {
            _ = fs::remove_file(&unlocked);
        }
        let draft = if self.lock.is_some() {
            _ = fs::remove_file(&locked);
            locked
        } else {
            unlocked
        };
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let is_taken = |error: &io::Error| error.kind() == ErrorKind::AlreadyExists;
        match retry(is_taken, || options.open(&draft)) {
            Err(error) if is_taken(&error) => {
                let draft = draft.display();
                let message = format!("another writer is at work; if none is, delete {draft}");
                Err(io::Error::new(ErrorKind::ResourceBusy, message))
            }
            file => Ok((draft, file?)),
        }
    }

    /// Closes the draft, as some network drives demand before a rename.
    fn seal(&self, draft: File) -> io::Result<()> {
        if let Ok(existing) = fs::metadata(&self.path) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Each works only where this user is allowed it.
                _ = fchown(&draft, None, Some(existing.gid()));
                _ = fchown(&draft, Some(existing.uid()), None);
            }
            // FAT and the like show one mode for all files, and refuse to set any.
            if draft.metadata()?.permissions() != existing.permissions() {
                draft.set_permissions(existing.permissions())?;
            }
        }
        match draft.sync_all() {
            Err(error) if is_unsupported(&error) => Ok(()),
            outcome => outcome,
        }
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Windows may take its time to release the lock of a handle that is only closed.
        _ = self.lock.as_ref().map(File::unlock);
    }
}

/// Tells one writing of a file from another.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    /// The file is opened, because only that makes NFS refresh what it knows of it.
    fn of(path: &Path) -> Option<Self> {
        let file = File::open(path).and_then(|file| file.metadata()).ok()?;
        Some(Self {
            length: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&file),
        })
    }
}

/// Renaming asks only for the right to write in the folder, so it would pass over the file's own.
fn check_writable(path: &Path) -> io::Result<()> {
    let is_marked = fs::metadata(path).is_ok_and(|file| file.permissions().readonly());
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    if is_marked || File::options().write(true).open(path).is_err_and(is_denied) {
        let message = "not changed, because the file is read-only";
        return Err(io::Error::new(ErrorKind::PermissionDenied, message));
    }
    Ok(())
}

fn retry<T>(
    is_passing: impl Fn(&io::Error) -> bool,
    attempt: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if is_passing(&error) => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
    attempt()
}

/// Windows may refuse to replace a file while a reader, a virus scanner or an indexer has it open.
fn is_in_use(error: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && (error.kind() == ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

/// macOS syncs with `F_FULLFSYNC`, which network drives lack, and says so in a code of its own.
fn is_unsupported(error: &io::Error) -> bool {
    const ENOTSUP: i32 = 45;
    matches!(
        error.kind(),
        ErrorKind::Unsupported | ErrorKind::InvalidInput
    ) || (cfg!(target_vendor = "apple") && error.raw_os_error() == Some(ENOTSUP))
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

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    impl LockedFile {
        fn put(&self, bytes: &[u8]) -> Result<()> {
            self.replace(|draft, name| draft.write_all(bytes).map_err(io_error(name)))
        }
    }

    fn without_locks(path: &Path) -> LockedFile {
        LockedFile::acquire_by(path, |_| Err(ErrorKind::Unsupported.into())).unwrap()
    }

    #[test]
    fn a_signal_does_not_end_the_wait_for_the_lock() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut signals) = (folder.path().join("g"), 0..3);
        let lock = |file: &File| match signals.next() {
            Some(_) => Err(ErrorKind::Interrupted.into()),
            None => file.lock(),
        };
        let held = LockedFile::acquire_by(&path, lock).unwrap();
        let other = File::open(beside(&path, "lock")).unwrap();
        assert!(other.try_lock().is_err());
        drop(held);
        other.try_lock().unwrap();
    }

    #[test]
    fn without_locks_every_write_is_kept_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("g");
        without_locks(path).put(b"").unwrap();
        let append = |byte| loop {
            let file = without_locks(path);
            match file.put(&[fs::read(path).unwrap(), vec![byte]].concat()) {
                Err(Error::WouldOverwrite { .. }) => {}
                outcome => return outcome.unwrap(),
            }
        };
        thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || (0..10).for_each(|turn| append(10 * writer + turn)));
            }
        });
        let mut written = fs::read(path).unwrap();
        written.sort_unstable();
        assert_eq!(written, Vec::from_iter(0..40));
    }

    #[test]
    fn a_writer_with_a_lock_keeps_the_work_of_one_without() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("g");
        let slow = LockedFile::acquire(path).unwrap();
        without_locks(path).put(b"quick").unwrap();
        let refusal = slow.put(b"slow");
        assert!(matches!(refusal, Err(Error::WouldOverwrite { .. })));
        assert_eq!(fs::read(path).unwrap(), b"quick");
    }

    #[test]
    fn without_locks_an_abandoned_draft_gives_way() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("g");
        let draft = File::create(beside(path, "new")).unwrap();
        let long_ago = SystemTime::now() - 2 * ABANDONED;
        draft.set_modified(long_ago).unwrap();
        drop(draft);
        without_locks(path).put(b"saved").unwrap();
        assert_eq!(fs::read(path).unwrap(), b"saved");
    }
}
