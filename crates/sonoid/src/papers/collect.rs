//! From recordings to the frames that models are trained on.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rand::Rng;
use sonoid_dsp::augment::{mix, white_noise};

use super::FrontEnd;
use super::front_end::Analysis;
use super::sample::FrameSample;
use super::speech::Speech;
use crate::input::{Amount, check_speech, content_rng};
use crate::{Audio, Error, Progress, Result, error::check_count, parallel};

/// Gathers a bounded sample of frames at each noise level. The result depends neither on the order
/// of the recordings nor on the number of threads.
pub(super) struct Collector<'a> {
    pub(super) front_end: &'a dyn FrontEnd,
    pub(super) analysis: &'a Analysis,
    pub(super) snrs_db: &'a [Option<f32>],
    pub(super) max_frames: usize,
    pub(super) seed: u64,
}

pub(super) struct Collected {
    /// One for each noise level.
    pub(super) samples: Vec<FrameSample>,
    /// A `Duration` adds exactly, in any order.
    pub(super) speech: Duration,
}

impl Collector<'_> {
    /// Reads recordings that must each hold speech, and give `least_frames` between them.
    pub(super) fn for_enrolment(
        &self,
        recordings: &[Audio],
        least_frames: usize,
    ) -> Result<Collected> {
        check_count("recordings", recordings.len(), 1)?;
        let all = self.empty();
        let amounts = parallel::try_map(recordings, |audio| self.read(audio, &all, || Ok(())))?;
        check_speech(recordings, &amounts)?;
        let name = match recordings {
            [only] => only.name().into(),
            _ => format!("{} and {} more", recordings[0].name(), recordings.len() - 1),
        };
        finish(all, least_frames, name)
    }

    /// Reads recordings that must give `least_frames` between them.
    pub(super) fn for_training(
        &self,
        recordings: &[&Audio],
        least_frames: usize,
        progress: Progress<'_>,
    ) -> Result<Collected> {
        check_count("recordings", recordings.len(), 1)?;
        let (all, done) = (self.empty(), AtomicUsize::new(0));
        let report = || progress.report("reading", done.load(Relaxed), recordings.len());
        parallel::try_map(recordings, |audio| {
            self.read(audio, &all, report)?;
            done.fetch_add(1, Relaxed);
            report()
        })?;
        finish(all, least_frames, "the training recordings".into())
    }

    fn empty(&self) -> Mutex<Collected> {
        let sample = |_| FrameSample::new(&self.analysis.dimensions, self.max_frames);
        Mutex::new(Collected {
            samples: self.snrs_db.iter().map(sample).collect(),
            speech: Duration::ZERO,
        })
    }

    /// Adds a recording and returns how much speech it had. `proceed` can stop a long one.
    fn read(
        &self,
        audio: &Audio,
        all: &Mutex<Collected>,
        proceed: impl Fn() -> Result<()>,
    ) -> Result<Amount> {
        self.analysis.finder.read(audio, |speech| {
            proceed()?;
            self.add(&speech, all)
        })
    }

    fn add(&self, speech: &Speech, all: &Mutex<Collected>) -> Result<()> {
        let lock = || all.lock().expect("nothing panics while it holds this lock");
        let mut random = content_rng(self.seed, &speech.samples);
        let seed = random.next_u64();
        let noisy = self.snrs_db.iter().any(Option::is_some);
        let noise = white_noise(if noisy { speech.samples.len() } else { 0 }, &mut random)?;
        for (level, snr_db) in self.snrs_db.iter().enumerate() {
            let mixed = snr_db
                .map(|snr_db| mix(&speech.samples, &noise, snr_db))
                .transpose()?;
            let samples = mixed.as_ref().unwrap_or(&speech.samples);
            let features = self.analysis.features(self.front_end, samples)?;
            lock().samples[level].offer(&features, seed);
        }
        lock().speech += speech.duration;
        Ok(())
    }
}

fn finish(all: Mutex<Collected>, least_frames: usize, recording: String) -> Result<Collected> {
    let all = all
        .into_inner()
        .expect("nothing panics while it holds this lock");
    let frames = all.samples.iter().map(FrameSample::kept).min().unwrap_or(0);
    if frames >= least_frames {
        return Ok(all);
    }
    if frames == 0 {
        check_count("frames of speech", frames, least_frames)?;
    }
    // A front end does not state its frame rate, so go by the rate that it has just shown.
    let found_seconds = all.speech.as_secs_f32();
    Err(Error::TooLittleSpeech {
        recording,
        found_seconds,
        needed_seconds: found_seconds * least_frames as f32 / frames as f32,
    })
}
