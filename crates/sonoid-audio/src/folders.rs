//! Finding the audio in folders.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Error, Result, decode};

/// Files with these endings are meant as audio, so a broken one must be reported, not missed.
const EXTENSIONS: &[&str] = &[
    "3gp", "aac", "ac3", "aif", "aifc", "aiff", "amr", "ape", "au", "caf", "flac", "m4a", "m4b",
    "mka", "mp2", "mp3", "mp4", "oga", "ogg", "opus", "rf64", "shn", "sph", "spx", "w64", "wav",
    "wave", "weba", "webm", "wma", "wv",
];

/// Every audio file under `folder`, to any depth, sorted by path.
///
/// A file counts if its content is audio, whatever its name, or if it has an audio extension,
/// whatever its content. Hidden files and folders and `__MACOSX` are passed over. Symbolic links
/// are followed, and a folder that several of them lead to is searched once.
///
/// # Errors
///
/// A folder cannot be listed, or there is no audio at all.
pub fn audio_files(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    search(folder.as_ref(), HashSet::new())
}

/// The name and the [audio files](audio_files) of each sub-folder of `folder`, sorted by name.
///
/// # Errors
///
/// A folder cannot be listed; there is no sub-folder; one has no audio or a name that is not
/// Unicode; or audio lies directly in `folder`.
pub fn speaker_folders(folder: impl AsRef<Path>) -> Result<Vec<(String, Vec<PathBuf>)>> {
    let folder = folder.as_ref();
    let listing = Listing::of(folder)?;
    if let Some(file) = listing.audio.into_iter().next() {
        return Err(Error::LooseAudio { file });
    }
    if listing.folders.is_empty() {
        return Err(no_audio(folder));
    }
    // A link back to the top must not hand one speaker the files of all the others.
    let top = HashSet::from([fs::canonicalize(folder).map_err(unlistable(folder))?]);
    let speaker = |folder: PathBuf| match folder.file_name().and_then(OsStr::to_str) {
        Some(name) => Ok((name.to_owned(), search(&folder, top.clone())?)),
        None => Err(Error::SpeakerName { folder }),
    };
    listing.folders.into_iter().map(speaker).collect()
}

fn search(top: &Path, mut seen: HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let real_top = fs::canonicalize(top).map_err(unlistable(top))?;
    // A link to a folder above would loop too, by way of everything beside this one.
    seen.extend(real_top.ancestors().skip(1).map(Path::to_owned));
    let mut files = Vec::new();
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        if seen.insert(fs::canonicalize(&folder).map_err(unlistable(&folder))?) {
            let listing = Listing::of(&folder)?;
            files.extend(listing.audio);
            pending.extend(listing.folders.into_iter().rev());
        }
    }
    if files.is_empty() {
        return Err(no_audio(top));
    }
    files.sort();
    Ok(files)
}

/// What lies directly in one folder, sorted.
struct Listing {
    folders: Vec<PathBuf>,
    audio: Vec<PathBuf>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Self> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder).map_err(unlistable(folder))? {
            let entry = entry.map_err(unlistable(folder))?;
            let name = entry.file_name();
            if !name.as_encoded_bytes().starts_with(b".") && name != "__MACOSX" {
                paths.push(entry.path());
            }
        }
        paths.sort();
        let (folders, mut audio): (_, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        audio.retain(|path| is_audio(path));
        Ok(Self { folders, audio })
    }
}

fn is_audio(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let named_as_audio = EXTENSIONS.iter().any(|e| extension.eq_ignore_ascii_case(e));
    match fs::metadata(path) {
        // Reading a pipe or a device could wait for ever.
        Ok(metadata) if !metadata.is_file() => false,
        // A file that cannot be read may be audio, so it is kept to be reported.
        Ok(_) => named_as_audio || decode::holds_audio(path).unwrap_or(true),
        Err(_) => named_as_audio,
    }
}

fn no_audio(folder: &Path) -> Error {
    Error::NoAudio {
        folder: folder.to_owned(),
    }
}

fn unlistable(folder: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Folder {
        folder: folder.to_owned(),
        cause,
    }
}
