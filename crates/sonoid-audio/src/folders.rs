//! Finding the audio in folders.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Cause, Error, Result, Warning, convert, decode};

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
    find_audio(folder.as_ref(), HashSet::new())
}

/// A warning for each file under `folder` that [`audio_files`] and [`speaker_folders`] pass over
/// because only its ending, such as `.ulaw` or `.gsm`, says that it is audio.
///
/// # Errors
///
/// A folder cannot be listed.
pub fn headerless_files(folder: impl AsRef<Path>) -> Result<Vec<Warning>> {
    let files = search(folder.as_ref(), HashSet::new())?;
    let warning = |file: &PathBuf| {
        let name = file.to_string_lossy().into_owned();
        let command = convert::by_ending(&name).filter(|_| !is_audio(file))?;
        Some(Warning::Headerless { name, command })
    };
    Ok(files.iter().filter_map(warning).collect())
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
    if let Some(file) = listing.files.into_iter().find(|file| is_audio(file)) {
        return Err(Error::LooseAudio { file });
    }
    if listing.folders.is_empty() {
        return Err(no_audio(folder));
    }
    // A link back to the top must not hand one speaker the files of all the others.
    let top = HashSet::from([fs::canonicalize(folder).map_err(unlistable(folder))?]);
    let speaker = |folder: PathBuf| match folder.file_name().and_then(OsStr::to_str) {
        Some(name) => Ok((name.to_owned(), find_audio(&folder, top.clone())?)),
        None => Err(Error::SpeakerName { folder }),
    };
    listing.folders.into_iter().map(speaker).collect()
}

fn find_audio(top: &Path, seen: HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let files = search(top, seen)?.into_iter();
    let (audio, others): (Vec<_>, Vec<_>) = files.partition(|file| is_audio(file));
    if !audio.is_empty() {
        return Ok(audio);
    }
    // The error for a headerless file says how to convert it.
    let mut names = others.iter().map(|file| file.to_string_lossy());
    let headerless = names.find(|name| convert::by_ending(name).is_some());
    Err(headerless.map_or_else(|| no_audio(top), |name| Cause::NotAudio.of(&name)))
}

/// Every file under `top`, sorted.
fn search(top: &Path, mut seen: HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let real_top = fs::canonicalize(top).map_err(unlistable(top))?;
    // A link to a folder above would loop too, by way of everything beside this one.
    seen.extend(real_top.ancestors().skip(1).map(Path::to_owned));
    let mut files = Vec::new();
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        if seen.insert(fs::canonicalize(&folder).map_err(unlistable(&folder))?) {
            let listing = Listing::of(&folder)?;
            files.extend(listing.files);
            pending.extend(listing.folders.into_iter().rev());
        }
    }
    files.sort();
    Ok(files)
}

/// What lies directly in one folder, sorted.
struct Listing {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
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
        let (folders, files) = paths.into_iter().partition(|path| path.is_dir());
        Ok(Self { folders, files })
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
