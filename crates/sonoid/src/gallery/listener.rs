//! Identifying live audio.

use std::{collections::VecDeque, fmt};

use sonoid_core::{PieceStream, check_range};

use super::{Gallery, Identification, Identifier, IdentifyOptions, scorer::Utterance};
use crate::{Audio, Builtin, Recognizer, Result};

const MAX_RECENT_SECONDS: f32 = 15.0;

/// Identifies audio as it arrives, in constant memory.
///
/// ```
/// # #[cfg(all(feature = "files", feature = "pretrained"))] {
/// # let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples");
/// # let mut gallery = sonoid::Gallery::pretrained()?;
/// # let corpus = sonoid::Corpus::open(format!("{root}/enroll"))?;
/// # gallery.enroll_all(&corpus, sonoid::Progress::SILENT)?;
/// # let (microphone, sample_rate) = sonoid::Audio::open(format!("{root}/test/john.flac"))?.to_vec()?;
/// let mut listener = gallery.listen(sample_rate)?;
/// for buffer in microphone.chunks(480) {
///     listener.push(buffer)?;
/// }
/// assert_eq!(listener.recent(3.0)?.decision().speaker(), Some("john"));
/// # }
/// # Ok::<(), sonoid::Error>(())
/// ```
///
/// A push allocates, and now and then scores a few seconds at once, so call it from a worker
/// thread and not from a sound card's callback.
pub struct Listener<R: Recognizer = Builtin> {
    identifier: Identifier<R>,
    stream: PieceStream,
    utterance: Utterance<R::Probe>,
    /// The newest samples, as they came.
    recent: VecDeque<f32>,
    sample_rate: u32,
}

impl<R: Recognizer> Gallery<R> {
    /// Starts identifying a live mono stream of `sample_rate` hertz.
    ///
    /// # Errors
    ///
    /// If nobody is enrolled, or the rate is not from 1 to 384 kHz.
    pub fn listen(&self, sample_rate: u32) -> Result<Listener<R>> {
        self.listen_with(sample_rate, &IdentifyOptions::default())
    }

    /// [`listen`](Self::listen) with another false-accept rate or score rule.
    ///
    /// # Errors
    ///
    /// As [`listen`](Self::listen), or if an option is out of range or does not suit the recogniser.
    pub fn listen_with(&self, sample_rate: u32, options: &IdentifyOptions) -> Result<Listener<R>> {
        Ok(Listener {
            identifier: self.identifier(options)?,
            stream: self.recognizer.segmenter().stream(sample_rate)?,
            utterance: Utterance::default(),
            recent: VecDeque::new(),
            sample_rate,
        })
    }
}

impl<R: Recognizer> Listener<R> {
    /// Takes the next samples, of any number.
    ///
    /// # Errors
    ///
    /// If a sample is not finite. The listener can go on with the next push.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        let capacity = self.samples_in(MAX_RECENT_SECONDS);
        // A second at a time, so that one huge call takes no more memory than a small one.
        for samples in samples.chunks(self.samples_in(1.0)) {
            for piece in self.stream.push(samples)? {
                self.identifier.scorer.add(&mut self.utterance, &piece)?;
            }
            self.recent.extend(samples);
            self.recent
                .drain(..self.recent.len().saturating_sub(capacity));
        }
        Ok(())
    }

    /// Who has been speaking since the start.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn so_far(&self) -> Result<Identification> {
        let (scorer, mut utterance) = (&self.identifier.scorer, self.utterance.clone());
        for piece in self.stream.clone().finish()? {
            scorer.add(&mut utterance, &piece)?;
        }
        Ok(self
            .identifier
            .identification(&scorer.evidence(&utterance)?))
    }

    /// Who has been speaking for the last `seconds`.
    ///
    /// # Errors
    ///
    /// If `seconds` is not from 0 to 15.
    pub fn recent(&self, seconds: f32) -> Result<Identification> {
        check_range(
            "the seconds to look back",
            seconds,
            0.0..=MAX_RECENT_SECONDS,
        )?;
        let start = self.recent.len().saturating_sub(self.samples_in(seconds));
        let samples: Vec<_> = self.recent.range(start..).copied().collect();
        let segmenter = self.identifier.scorer.recognizer.segmenter();
        let audio = Audio::new(samples, self.sample_rate)?;
        self.identifier.identify(segmenter.read(&audio)?)
    }

    /// Ends the stream, with the answer that [`Gallery::identify`] gives for all of it.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn finish(self) -> Result<Identification> {
        self.so_far()
    }

    fn samples_in(&self, seconds: f32) -> usize {
        (seconds * self.sample_rate as f32) as usize
    }
}

impl<R: Recognizer> fmt::Debug for Listener<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Listener").finish_non_exhaustive()
    }
}
