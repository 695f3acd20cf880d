//! Where a command may write.
//!
//! An output replaces only an empty file or an earlier one of its kind. That is judged by content,
//! so no path or link leads it onto a gallery, a recording or any other input.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use sonoid::{ArchiveKind, Error, Gallery, GalleryFault, Loss};
use tempfile::TempPath;

use crate::text::shown;

/// A kind of output.
pub(crate) struct Kind {
    /// For messages.
    pub(crate) name: &'static str,
    /// How every such file starts.
    pub(crate) signature: &'static [u8],
    /// Whether a new file is for its owner alone, on Unix.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub(crate) is_private: bool,
}

/// Finds a mistyped path before the work that it is to hold.
pub(crate) fn check_folder(file: &Path) -> Result<()> {
    if file.is_dir() {
        bail!("{}: this is a folder, not a file", shown(file));
    }
    match file.parent() {
        Some(folder) if folder != Path::new("") && !folder.is_dir() => {
            bail!("{}: there is no such folder", shown(folder))
        }
        _ => Ok(()),
    }
}

/// Refuses to put a gallery in place of anything but another, sound or not.
pub(crate) fn check_gallery(path: &Path) -> Result<()> {
    let has_content = fs::metadata(path).is_ok_and(|file| file.len() > 0);
    if has_content
        && let Err(Error::InvalidGallery { fault, .. }) = Gallery::load(path)
        && matches!(fault, GalleryFault::Foreign | GalleryFault::OtherKind(_))
    {
        let (path, wanted) = (path.into(), ArchiveKind::Gallery);
        let reason = Loss::Other { wanted, fault };
        bail!(Error::WouldOverwrite { path, reason });
    }
    Ok(())
}

impl Kind {
    /// Refuses a path that cannot take this output, or only at a loss.
    pub(crate) fn check(&self, path: &Path) -> Result<()> {
        check_folder(path)?;
        self.check_content(path).with_context(|| shown(path))
    }

    fn check_content(&self, path: &Path) -> Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        ensure!(
            !fs::metadata(path)?.permissions().readonly(),
            "not replaced, because the file is read-only"
        );
        let (file, mut start) = (File::options().read(true).write(true).open(path)?, vec![]);
        file.take(self.signature.len() as u64)
            .read_to_end(&mut start)?;
        ensure!(
            start.is_empty() || start == self.signature,
            "not replaced, because it holds something else than {}",
            self.name
        );
        Ok(())
    }

    pub(crate) fn write(&'static self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut draft = self.create(path)?;
        draft.write_all(bytes).with_context(|| shown(path))?;
        draft.finish()
    }

    pub(crate) fn create(&'static self, path: &Path) -> Result<Draft> {
        self.check(path)?;
        let (file, pending) = self.open(path).with_context(|| shown(path))?;
        Ok(Draft {
            kind: self,
            path: path.into(),
            file,
            pending,
        })
    }

    fn open(&self, path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        if self.is_private {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        // A pipe, a device or a link that leads nowhere holds nothing to keep.
        if !path.is_file() && fs::symlink_metadata(path).is_ok() {
            return Ok((options.create(true).open(path)?, None));
        }
        // Through links, so that the file is replaced and not a link to it.
        let place = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = place.parent().unwrap_or(&place);
        options.create_new(true);
        let draft = tempfile::Builder::new().make_in(folder, |draft| options.open(draft))?;
        let (file, draft) = draft.into_parts();
        if let Ok(existing) = fs::metadata(&place)
            && existing.permissions() != file.metadata()?.permissions()
        {
            file.set_permissions(existing.permissions())?;
        }
        Ok((file, Some((draft, place))))
    }
}

/// An output that is being written. It takes its place whole, or not at all.
pub(crate) struct Draft {
    kind: &'static Kind,
    path: PathBuf,
    file: File,
    /// Where it is, and where it goes.
    pending: Option<(TempPath, PathBuf)>,
}

impl Draft {
    pub(crate) fn finish(self) -> Result<()> {
        drop(self.file);
        if let Some((draft, place)) = self.pending {
            // Something else may have been put there during the work.
            self.kind.check(&self.path)?;
            let outcome = draft.persist(place).map_err(io::Error::from);
            outcome.with_context(|| shown(&self.path))?;
        }
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
