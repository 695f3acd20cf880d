//! Recordings grouped by speaker.

use std::collections::BTreeMap;

use crate::{Audio, Result};

/// Recordings grouped by speaker, to train, enrol, calibrate or evaluate with.
///
/// Files are read when they are needed, so a corpus may be far larger than memory.
///
/// ```
/// use sonoid_core::{Audio, Corpus};
///
/// let clip = || Audio::new(vec![0.0; 16_000], 16_000);
/// let corpus = Corpus::from_iter([("ada", clip()?), ("bo", clip()?), ("ada", clip()?)]);
/// assert_eq!(corpus.speakers().len(), 2);
/// # Ok::<(), sonoid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Corpus(BTreeMap<String, Vec<Audio>>);

impl Corpus {
    /// Finds the audio in a folder that has one sub-folder per speaker, searched to any depth.
    ///
    /// # Errors
    ///
    /// If the folder is missing or empty, or a speaker's folder holds no audio.
    #[cfg(feature = "files")]
    pub fn open(folder: impl AsRef<std::path::Path>) -> Result<Self> {
        let mut corpus = Self::default();
        for (speaker, files) in sonoid_audio::speaker_folders(folder)? {
            let recordings = files.into_iter().map(Audio::open);
            corpus
                .0
                .insert(speaker, recordings.collect::<Result<_, _>>()?);
        }
        Ok(corpus)
    }

    /// Each speaker's name and recordings, in order of name.
    pub fn speakers(&self) -> impl ExactSizeIterator<Item = (&str, &[Audio])> {
        self.0
            .iter()
            .map(|(name, recordings)| (name.as_str(), recordings.as_slice()))
    }

    /// Each recording with its speaker's name, in order of name.
    pub fn recordings(&self) -> impl Iterator<Item = (&str, &Audio)> {
        self.speakers()
            .flat_map(|(name, recordings)| recordings.iter().map(move |audio| (name, audio)))
    }
}

impl<S: Into<String>> Extend<(S, Audio)> for Corpus {
    fn extend<I: IntoIterator<Item = (S, Audio)>>(&mut self, recordings: I) {
        for (speaker, audio) in recordings {
            self.0.entry(speaker.into()).or_default().push(audio);
        }
    }
}

impl<S: Into<String>> FromIterator<(S, Audio)> for Corpus {
    fn from_iter<I: IntoIterator<Item = (S, Audio)>>(recordings: I) -> Self {
        let mut corpus = Self::default();
        corpus.extend(recordings);
        corpus
    }
}

/// At most `most` parts of one speaker's recordings, spread over as many of them as can be.
/// `read` gives a recording's parts in order, and is followed no further than it must be.
///
/// # Errors
///
/// The first that `read` gives.
pub fn spread<T, I: Iterator<Item = Result<T>>>(
    recordings: &[Audio],
    most: usize,
    read: impl Fn(&Audio) -> Result<I>,
) -> Result<Vec<T>> {
    let step = recordings.len().div_ceil(most.max(1)).max(1);
    let each = (most / recordings.len().max(1)).max(1);
    let mut parts = Vec::new();
    for audio in recordings.iter().step_by(step).take(most) {
        for part in read(audio)?.take(each) {
            parts.push(part?);
        }
    }
    Ok(parts)
}
