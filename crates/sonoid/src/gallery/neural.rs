//! Starting a gallery with a neural model.

use sonoid_core::{Reservoir, SampleReader, check_count, parallel};

use super::{CalibrationReport, Gallery};
use crate::{
    Audio, Augmentation, Builtin, Corpus, Progress, Recognizer, Result, Segmenter,
    onnx::{Network, Onnx},
};

/// Half are the cohort, and half fit the decision.
const MIN_SPEAKERS: usize = 20;
/// The speakers whose audio is looked at, and the most of them who fit the decision. Each of those
/// costs a minute or two of audio for every 10 s that they have.
const MAX_CANDIDATES: usize = 400;
const MAX_VOICES: usize = 80;
/// A voice is so many clips of so many seconds at most. With fewer than two, it has none to test.
const CLIPS: usize = 8;
const CLIP_SECONDS: usize = 3;

impl Gallery {
    /// An empty gallery around a neural model, ready to enrol. It ranks speakers by the cosine, and
    /// is closed-set; [`train_network`](Self::train_network) makes one that is not.
    ///
    /// # Errors
    ///
    /// As [`Onnx::new`].
    pub fn from_network(network: &Network) -> Result<Self> {
        Ok(Self::new(Builtin::Onnx(Onnx::new(network)?)))
    }

    /// An empty, [open-set](Self::is_open_set) gallery around a neural model, from a corpus of at
    /// least 20 speakers who will not be enrolled. Hundreds with 10 s or more each are better.
    ///
    /// The model is not changed. Up to 80 of the speakers with the most audio fit the decision, as in
    /// [`calibrate`](Self::calibrate), and up to 400 others become the cohort. So the time is bounded:
    /// the model hears at most about five hours of audio.
    ///
    /// # Errors
    ///
    /// If there are too few speakers or too little speech, a recording cannot be read, the model
    /// fails, or `progress` cancels.
    pub fn train_network(
        network: &Network,
        corpus: &Corpus,
        augmentation: &Augmentation,
        progress: Progress<'_>,
    ) -> Result<(Self, CalibrationReport)> {
        check_count(
            "speakers to train on",
            corpus.speakers().len(),
            MIN_SPEAKERS,
        )?;
        let voices = voices(corpus, Onnx::new(network)?.segmenter(), progress)?;
        let is_voice = |name| voices.speakers().any(|(voice, _)| voice == name);
        let others = corpus.recordings().filter(|&(name, _)| !is_voice(name));
        let others = Corpus::from_iter(others.map(|(name, audio)| (name, audio.clone())));
        let onnx = Onnx::train(network, &others, augmentation, progress)?;
        let mut gallery = Self::new(Builtin::Onnx(onnx));
        let report = gallery.calibrate_alone(&voices, augmentation, progress)?;
        Ok((gallery, report))
    }
}

/// The speakers who fit the decision, as clips in memory.
fn voices(corpus: &Corpus, segmenter: &Segmenter, progress: Progress<'_>) -> Result<Corpus> {
    let mut candidates = Reservoir::new(MAX_CANDIDATES);
    candidates.extend(corpus.speakers());
    let candidates = candidates.into_vec();
    let stage = progress.stage("choosing voices", candidates.len())?;
    let mut lengths = parallel::try_map(&candidates, |&(name, recordings)| {
        let length: usize = clips(recordings, segmenter)?.iter().map(Vec::len).sum();
        stage.advance()?;
        Ok((length, name, recordings))
    })?;
    lengths.sort_by_key(|&(length, ..)| std::cmp::Reverse(length));
    lengths.truncate(MAX_VOICES.min(candidates.len() / 2));

    let mut voices = Corpus::default();
    for (_, name, recordings) in lengths {
        for clip in clips(recordings, segmenter)? {
            voices.extend([(name, Audio::new(clip, segmenter.sample_rate())?)]);
        }
    }
    Ok(voices)
}

/// Clips with speech from the start of recordings that are spread over all of a speaker's, so that
/// they are of several sittings if those are.
fn clips(recordings: &[Audio], segmenter: &Segmenter) -> Result<Vec<Vec<f32>>> {
    let second = segmenter.sample_rate() as usize;
    let chosen = recordings.iter().step_by((recordings.len() / CLIPS).max(1));
    let (mut clips, mut left) = (Vec::new(), chosen.len());
    for audio in chosen {
        let wanted = clips.len() + (CLIPS - clips.len()).div_ceil(left);
        let mut reader = SampleReader::new(audio, segmenter.sample_rate())?;
        while clips.len() < wanted
            && let clip = reader.read(CLIP_SECONDS * second)?
            && clip.len() >= second / 2
        {
            if !segmenter.cut(&clip)?.is_empty() {
                clips.push(clip);
            }
        }
        left -= 1;
    }
    Ok(clips)
}
