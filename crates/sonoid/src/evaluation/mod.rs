//! Measuring a gallery on recordings whose speakers are known.
//!
//! ```no_run
//! # #[cfg(feature = "files")] {
//! use sonoid::{Audio, Corpus, Gallery, Progress, evaluation::Protocol};
//!
//! let protocol = Protocol {
//!     strangers: Corpus::open("strangers")?,
//!     noises: vec![Audio::open("street.flac")?],
//!     snrs_db: vec![10.0, 0.0],
//!     ..Protocol::default()
//! };
//! let gallery = Gallery::load("team.sonoid")?;
//! for condition in gallery.evaluate(&Corpus::open("test")?, &protocol, Progress::SILENT)? {
//!     println!("{:?} dB: {}", condition.snr_db, condition.error);
//! }
//! # }
//! # Ok::<(), sonoid::Error>(())
//! ```

mod mixer;
mod summary;

use std::iter;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use sonoid_core::{check_count, parallel};

pub use self::summary::{Confusion, Detection, Evaluation};
use self::{mixer::Mixer, summary::Counts};
use crate::{
    Audio, Corpus, Error, Gallery, Identification, IdentifyOptions, Progress, Recognizer, Result,
    Speaker,
};

/// About how many scores are held at once, before they are counted and let go.
const BATCH_SCORES: usize = 1 << 20;
const MIN_BATCH_CLIPS: usize = 8;

/// What an evaluation tests besides the clean clips of enrolled speakers.
///
/// Clips are numbered in order of speaker, with the strangers' last. Clip *i* gets noise *i* modulo
/// the number of noises, from a seeded random offset that is the same at every SNR. The SNR is the
/// clip's mean power over that of the noise excerpt, at the clip's own sample rate.
#[derive(Debug, Clone, Default)]
pub struct Protocol {
    /// Recordings of people who are not enrolled.
    pub strangers: Corpus,
    /// Noise recordings. These, and each clip that they are added to, are held in memory.
    pub noises: Vec<Audio>,
    /// A noisy condition for each of up to 32 ratios, from −100 to 100 dB. Empty without noises.
    pub snrs_db: Vec<f32>,
    /// Decides the noise offsets.
    pub seed: u64,
    /// How each clip is judged.
    pub options: IdentifyOptions,
}

/// The answer for one clip in one condition.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The clip's number, as the [`Protocol`] counts.
    pub clip: usize,
    /// Who is really speaking, as the gallery spells it.
    pub speaker: &'a str,
    /// Whether they are one of the [`Protocol::strangers`].
    pub is_stranger: bool,
    /// The clip, without the noise.
    pub audio: &'a Audio,
    /// The ratio of the clip to the added noise, if any was added.
    pub snr_db: Option<f32>,
    /// The decision, and the score of every enrolled speaker.
    pub identification: &'a Identification,
}

impl<R: Recognizer> Gallery<R> {
    /// Identifies every recording of `corpus`, and measures how that went: first clean, then at
    /// each SNR of the protocol. The result does not depend on the number of threads.
    ///
    /// Use recordings that were used for neither enrolment nor calibration.
    ///
    /// # Errors
    ///
    /// If the corpus is empty, one of its speakers is not enrolled or a stranger is, there are
    /// noises without SNRs or the reverse, a noise is silent, a setting is out of range, a
    /// recording cannot be read, or `progress` cancels.
    pub fn evaluate(
        &self,
        corpus: &Corpus,
        protocol: &Protocol,
        progress: Progress<'_>,
    ) -> Result<Vec<Evaluation>> {
        self.evaluate_each(corpus, protocol, progress, |_| Ok(()))
    }

    /// [`evaluate`](Self::evaluate), showing every answer to `inspect`, in order of clip and then
    /// of condition. This gives the score of every trial without keeping them all in memory.
    ///
    /// # Errors
    ///
    /// As [`evaluate`](Self::evaluate), or if `inspect` fails.
    pub fn evaluate_each(
        &self,
        corpus: &Corpus,
        protocol: &Protocol,
        progress: Progress<'_>,
        mut inspect: impl FnMut(Answer<'_>) -> Result<()>,
    ) -> Result<Vec<Evaluation>> {
        self.identifier(&protocol.options)?;
        self.check_roles(corpus, &protocol.strangers)?;
        let tests = corpus.recordings().count();
        check_count("recordings to evaluate", tests, 1)?;
        let recordings = corpus.recordings().chain(protocol.strangers.recordings());
        let clips: Vec<_> = recordings.enumerate().collect();
        let mixer = Mixer::new(protocol, clips.len())?;

        let speakers = self.speakers().len();
        let snrs_db = iter::once(None).chain(protocol.snrs_db.iter().copied().map(Some));
        let start = |snr_db| Counts::new(snr_db, clips.len(), speakers);
        let mut conditions: Vec<_> = snrs_db.map(start).collect();
        let batch_clips = (BATCH_SCORES / speakers / conditions.len()).max(MIN_BATCH_CLIPS);

        let stage = progress.stage("evaluating", clips.len())?;
        for batch in clips.chunks(batch_clips) {
            let results = parallel::try_map(batch, |&(index, (_, audio))| {
                let identify = |audio: &Audio| self.identify_with(audio, &protocol.options);
                let mut results = vec![identify(audio)?];
                results.extend(mixer.map_noisy(index, audio, identify)?);
                stage.advance()?;
                Ok(results)
            })?;
            for (&(index, (speaker, audio)), results) in batch.iter().zip(&results) {
                let enrolled = self.speaker(speaker);
                let speaker = enrolled.as_ref().map_or(speaker, Speaker::name);
                for (counts, identification) in conditions.iter_mut().zip(results) {
                    let answer = Answer {
                        clip: index,
                        speaker,
                        is_stranger: index >= tests,
                        audio,
                        snr_db: counts.snr_db,
                        identification,
                    };
                    counts.add(answer, &mut clip_rng(!protocol.seed, index));
                    inspect(answer)?;
                }
            }
        }
        conditions.into_iter().map(Counts::summarize).collect()
    }

    /// A misplaced or misspelt folder would otherwise pass for a poor result.
    fn check_roles(&self, corpus: &Corpus, strangers: &Corpus) -> Result<()> {
        let is_enrolled = |name| self.speaker(name).is_some();
        if let Some((name, _)) = corpus.speakers().find(|&(name, _)| !is_enrolled(name)) {
            return Err(Error::NotEnrolled(name.into()));
        }
        match strangers.speakers().find(|&(name, _)| is_enrolled(name)) {
            None => Ok(()),
            Some((name, _)) => Err(Error::setting(
                "a stranger's name",
                format_args!("{name:?}"),
                "one that is not enrolled",
            )),
        }
    }
}

fn clip_rng(seed: u64, clip: usize) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ clip as u64)
}
