//! Recordings grouped by speaker.

use std::collections::BTreeMap;

use serde::Serialize;
use sonoid_audio::Warning;

use crate::Audio;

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
pub struct Corpus {
    speakers: BTreeMap<String, Vec<Audio>>,
    /// The headerless files in the folder that it was opened from.
    passed_over: Vec<Warning>,
}

impl Corpus {
    /// Finds the audio in a folder that has one sub-folder per speaker, searched to any depth.
    ///
    /// # Errors
    ///
    /// If the folder is missing or empty, or a speaker's folder holds no audio.
    #[cfg(feature = "files")]
    pub fn open(folder: impl AsRef<std::path::Path>) -> crate::Result<Self> {
        let mut corpus = Self::default();
        for (speaker, files) in sonoid_audio::speaker_folders(&folder)? {
            let recordings = files.into_iter().map(Audio::open);
            corpus
                .speakers
                .insert(speaker, recordings.collect::<Result<_, _>>()?);
        }
        corpus.passed_over = sonoid_audio::headerless_files(folder)?;
        Ok(corpus)
    }

    /// Each speaker's name and recordings, in order of name.
    pub fn speakers(&self) -> impl ExactSizeIterator<Item = (&str, &[Audio])> {
        self.speakers
            .iter()
            .map(|(name, recordings)| (name.as_str(), recordings.as_slice()))
    }

    /// Each recording with its speaker's name, in order of name.
    pub fn recordings(&self) -> impl Iterator<Item = (&str, &Audio)> {
        self.speakers()
            .flat_map(|(name, recordings)| recordings.iter().map(move |audio| (name, audio)))
    }

    /// The files that were passed over on opening, and the [warnings](Audio::warnings) of the
    /// recordings that have been read. Ask after training, calibrating or evaluating.
    pub fn warnings(&self) -> Vec<Warning> {
        let of_recordings = self.recordings().flat_map(|(_, audio)| audio.warnings());
        self.passed_over
            .iter()
            .cloned()
            .chain(of_recordings)
            .collect()
    }
}

impl<S: Into<String>> Extend<(S, Audio)> for Corpus {
    fn extend<I: IntoIterator<Item = (S, Audio)>>(&mut self, recordings: I) {
        for (speaker, audio) in recordings {
            self.speakers.entry(speaker.into()).or_default().push(audio);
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

/// What a background model was trained on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrainingReport {
    /// The speakers who had speech.
    pub speakers: usize,
    /// The recordings that had speech. All of it was used.
    pub recordings: usize,
    /// The speech in them, not counting pauses.
    pub speech_seconds: f64,
    /// The recipe's bands that were left out, because too few speakers' audio reached them.
    pub bands_left_out: usize,
}
