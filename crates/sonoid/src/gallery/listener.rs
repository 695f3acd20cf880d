//! Identifying live audio.

use std::{collections::VecDeque, fmt};

use super::{Gallery, Identification, IdentifyOptions, identify::Judge};
use crate::{Builtin, Recognizer, Result, Scorer, error::check_range, input::Conditioner};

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
/// thread and not from a sound card's callback. Questions trail a resampled stream by up to 0.1 s.
pub struct Listener<'a, R: Recognizer = Builtin> {
    judge: Judge<'a, R>,
    conditioner: Conditioner,
    heard: Heard<'a>,
    sample_rate: f32,
}

struct Heard<'a> {
    scorer: Box<dyn Scorer + 'a>,
    recent: VecDeque<f32>,
    capacity: usize,
}

impl Heard<'_> {
    fn push(&mut self, samples: &[f32]) -> Result<()> {
        let newest = &samples[samples.len().saturating_sub(self.capacity)..];
        let excess = (self.recent.len() + newest.len()).saturating_sub(self.capacity);
        self.recent.drain(..excess);
        self.recent.extend(newest);
        self.scorer.push(samples)
    }
}

impl<R: Recognizer> Gallery<R> {
    /// Starts identifying a live mono stream of `sample_rate` hertz.
    ///
    /// # Errors
    ///
    /// If nobody is enrolled, or the rate is not from 1 to 384 kHz.
    pub fn listen(&self, sample_rate: u32) -> Result<Listener<'_, R>> {
        self.listen_with(sample_rate, &IdentifyOptions::default())
    }

    /// [`listen`](Self::listen) with another false-accept rate or score rule.
    ///
    /// # Errors
    ///
    /// As [`listen`](Self::listen), or if an option is out of range or does not suit the recogniser.
    pub fn listen_with(
        &self,
        sample_rate: u32,
        options: &IdentifyOptions,
    ) -> Result<Listener<'_, R>> {
        let judge = self.judge(options)?;
        let own_rate = self.recognizer.sample_rate();
        let conditioner = Conditioner::new(sample_rate, own_rate)?;
        let capacity = (MAX_RECENT_SECONDS * own_rate as f32) as usize;
        let heard = Heard {
            scorer: judge.scorer()?,
            recent: VecDeque::with_capacity(capacity),
            capacity,
        };
        Ok(Listener {
            judge,
            conditioner,
            heard,
            sample_rate: own_rate as f32,
        })
    }
}

impl<R: Recognizer> Listener<'_, R> {
    /// Takes the next samples, of any number.
    ///
    /// # Errors
    ///
    /// If a sample is not finite. The listener can go on with the next push.
    pub fn push(&mut self, samples: &[f32]) -> Result<()> {
        self.conditioner
            .push(samples, |samples| self.heard.push(samples))
    }

    /// Who has been speaking since the start.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn so_far(&self) -> Result<Identification> {
        Ok(self.judge.identification(&self.heard.scorer.evidence()?))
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
        let recent = &self.heard.recent;
        let start = recent
            .len()
            .saturating_sub((seconds * self.sample_rate) as usize);
        let samples: Vec<_> = recent.range(start..).copied().collect();
        self.judge.identify_samples(&samples)
    }

    /// Ends the stream, with the answer that [`Gallery::identify`] gives for all of it.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn finish(mut self) -> Result<Identification> {
        self.heard.scorer.push(&self.conditioner.finish())?;
        Ok(self.judge.identification(&self.heard.scorer.evidence()?))
    }
}

impl<R: Recognizer> fmt::Debug for Listener<'_, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Listener").finish_non_exhaustive()
    }
}
