//! Identifying live audio.

use std::{collections::VecDeque, fmt};

use sonoid_audio::{LiveDownmix, Sample};
use sonoid_core::{PieceStream, check_range};

use super::{Gallery, Identification, Identifier, IdentifyOptions, scorer::Utterance};
use crate::{Audio, Builtin, Persistent, Recognizer, Result, Turn, timeline::LiveTurns};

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
///     while let Some(turn) = listener.next_turn() {
///         println!("{:.1?}: {}", turn.seconds(), turn.speaker().unwrap_or("unknown"));
///     }
/// }
/// assert_eq!(listener.recent(3.0)?.decision().speaker(), Some("john"));
/// # }
/// # Ok::<(), sonoid::Error>(())
/// ```
///
/// It owns what it needs, so it can live in a struct or move to a thread, and the gallery stays
/// free to change. It knows the speakers of the gallery that it was [last given](Self::set_gallery).
///
/// A push allocates, and now and then scores a few seconds at once, so call it from a worker
/// thread and not from a sound card's callback.
pub struct Listener<R: Recognizer = Builtin> {
    /// The gallery without its speakers.
    model: Gallery<R>,
    options: IdentifyOptions,
    identifier: Identifier<R>,
    downmix: LiveDownmix,
    stream: PieceStream,
    utterance: Utterance<R::Probe>,
    /// The newest mono samples, at the stream's own rate.
    recent: VecDeque<f32>,
    sample_rate: u32,
    turns: LiveTurns,
    /// The samples that the downmix holds back, which `turns` has been given ahead of time.
    previewed: usize,
}

impl<R: Recognizer> Gallery<R> {
    /// Starts identifying a live stream of `sample_rate` hertz. While nobody is enrolled, every
    /// voice is [`Unknown`](crate::Decision::Unknown).
    ///
    /// # Errors
    ///
    /// If the rate is not from 1 to 384 kHz.
    pub fn listen(&self, sample_rate: u32) -> Result<Listener<R>> {
        self.listen_with(sample_rate, IdentifyOptions::default())
    }

    /// [`listen`](Self::listen) with another false-accept rate or score rule.
    ///
    /// # Errors
    ///
    /// As [`listen`](Self::listen), or if an option is out of range or does not suit the recogniser.
    pub fn listen_with(
        &self,
        sample_rate: u32,
        options: impl Into<IdentifyOptions>,
    ) -> Result<Listener<R>> {
        let options = options.into();
        Ok(Listener {
            model: self.empty(),
            identifier: self.identifier_even_if_empty(&options)?,
            options,
            downmix: LiveDownmix::new(sample_rate),
            stream: self.recognizer.segmenter().stream(sample_rate)?,
            utterance: Utterance::default(),
            recent: VecDeque::new(),
            sample_rate,
            turns: LiveTurns::new(sample_rate)?,
            previewed: 0,
        })
    }
}

impl<R: Recognizer> Listener<R> {
    /// Takes the next mono `f32` or `i16` samples, of any number.
    ///
    /// # Errors
    ///
    /// If a sample is not finite. The listener can go on with the next push.
    pub fn push<S: Sample>(&mut self, samples: &[S]) -> Result<()> {
        self.push_interleaved(samples, 1)
    }

    /// [`push`](Self::push) for whole frames of `channels` interleaved samples, as a sound card
    /// gives them.
    ///
    /// # Errors
    ///
    /// As [`push`](Self::push), or if the samples do not divide into `channels`.
    pub fn push_interleaved<S: Sample>(&mut self, samples: &[S], channels: usize) -> Result<()> {
        let capacity = self.samples_in(MAX_RECENT_SECONDS);
        let mut mono = self.downmix.push(samples, channels)?;
        // A second at a time, so that the pieces of one huge call are not all held at once.
        for samples in mono.chunks(self.samples_in(1.0)) {
            for piece in self.stream.push(samples)? {
                self.identifier.scorer.add(&mut self.utterance, &piece)?;
            }
            self.recent.extend(samples);
            self.recent
                .drain(..self.recent.len().saturating_sub(capacity));
        }

        // The downmix may hold half a second back, which a turn cannot wait for.
        let held_back = self.downmix.clone().finish();
        let previewed = std::mem::replace(&mut self.previewed, held_back.len());
        mono.extend(held_back);
        let unseen = mono.get(previewed..).unwrap_or_default();
        for samples in unseen.chunks(self.samples_in(1.0)) {
            self.turns.push(samples, &self.identifier)?;
        }
        Ok(())
    }

    /// The oldest turn that has ended and has not been taken. Call it after each push until it gives
    /// `None`; only the newest 1,000 wait.
    ///
    /// A pause of 0.3 s ends a turn, which is here within 0.7 s of the pause's start. Speech without
    /// such a pause is reported every 15 s, divided where its voice changes. Each turn is named by
    /// itself, so a short one often has no name, and voices are numbered less surely than in a
    /// [timeline](Gallery::timeline).
    pub fn next_turn(&mut self) -> Option<Turn> {
        self.turns.waiting.pop_front()
    }

    /// Ends the turn that is under way, as at the end of a stream, so that
    /// [`next_turn`](Self::next_turn) gives it.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn end_turn(&mut self) -> Result<()> {
        self.turns.end_turn(&self.identifier)
    }

    /// Who has been speaking since the start: what [`Gallery::identify`] gives for all of it,
    /// but for its warnings.
    ///
    /// # Errors
    ///
    /// If the recogniser fails.
    pub fn so_far(&self) -> Result<Identification> {
        let (mut stream, mut utterance) = (self.stream.clone(), self.utterance.clone());
        let pieces = stream.push(&self.downmix.clone().finish())?;
        let scorer = &self.identifier.scorer;
        for piece in pieces.iter().chain(&stream.finish()?) {
            scorer.add(&mut utterance, piece)?;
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
        let segmenter = self.model.recognizer.segmenter();
        self.identifier
            .identify(segmenter.read(&self.recent_audio(seconds)?)?)
    }

    /// The last `seconds` themselves, with which to enrol somebody who has just spoken.
    ///
    /// # Errors
    ///
    /// If `seconds` is not from 0 to 15.
    pub fn recent_audio(&self, seconds: f32) -> Result<Audio> {
        check_range(
            "the seconds to look back",
            seconds,
            0.0..=MAX_RECENT_SECONDS,
        )?;
        let held_back = self.downmix.clone().finish();
        let older = (self.recent.len() + held_back.len()).saturating_sub(self.samples_in(seconds));
        let samples = self.recent.iter().chain(&held_back).skip(older).copied();
        Ok(Audio::new(Vec::from_iter(samples), self.sample_rate)?)
    }

    /// Ends the stream, with the answer of [`so_far`](Self::so_far).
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

impl<R: Persistent> Listener<R> {
    /// Goes on with the speakers and the calibration of a changed or reloaded gallery.
    ///
    /// Answers are then as if the stream had started with that gallery. With a paper's recipe,
    /// which keeps scores and not speech, they reach back only 10 to 40 s before the change.
    ///
    /// # Errors
    ///
    /// [`Error::OtherModel`](crate::Error::OtherModel) if the gallery has another model. The
    /// listener is then as it was.
    pub fn set_gallery(&mut self, gallery: &Gallery<R>) -> Result<()> {
        gallery.check_model(self.model.fingerprint()?)?;
        self.identifier = gallery.identifier_even_if_empty(&self.options)?;
        self.model = gallery.empty();
        Ok(())
    }
}

impl<R: Recognizer> fmt::Debug for Listener<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Listener").finish_non_exhaustive()
    }
}
