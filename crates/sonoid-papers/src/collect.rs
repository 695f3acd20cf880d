//! From pieces to the frames that models are trained on.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rand::Rng;
use sonoid_core::{Audio, Error, Piece, Pieces, Progress, Result, check_count, parallel};
use sonoid_dsp::augment::{mix, white_noise};

use crate::front_end::{Analysis, FrontEnd};
use crate::sample::FrameSample;

/// Pieces that are gathered before threads share them out.
const BATCH: usize = 8;

/// Gathers a bounded sample of frames at each noise level. The result depends neither on the order
/// of the pieces nor on the number of threads.
pub(crate) struct Collector<'a> {
    pub(crate) front_end: &'a dyn FrontEnd,
    pub(crate) analysis: &'a Analysis,
    pub(crate) snrs_db: &'a [Option<f32>],
    pub(crate) max_frames: usize,
    pub(crate) seed: u64,
}

pub(crate) struct Collected {
    /// One for each noise level.
    pub(crate) samples: Vec<FrameSample>,
    /// A `Duration` adds exactly, in any order.
    pub(crate) speech: Duration,
}

impl Collector<'_> {
    /// Reads pieces that must give `least_frames` between them.
    pub(crate) fn for_enrollment(
        &self,
        pieces: Pieces<'_>,
        least_frames: usize,
    ) -> Result<Collected> {
        let (all, mut names) = (self.empty(), BTreeSet::new());
        let pieces = pieces.inspect(|piece| {
            names.extend(piece.iter().map(|piece| piece.recording().to_owned()));
        });
        parallel::try_map_stream(pieces, BATCH, |piece| self.add(piece, &all), Ok)?;
        let mut name = names.pop_first().unwrap_or_default();
        if !names.is_empty() {
            name = format!("{name} and {} more", names.len());
        }
        finish(all, least_frames, name)
    }

    /// Reads recordings that must give `least_frames` between them.
    pub(crate) fn for_training(
        &self,
        recordings: &[&Audio],
        least_frames: usize,
        progress: Progress<'_>,
    ) -> Result<Collected> {
        check_count("recordings", recordings.len(), 1)?;
        let (all, done) = (self.empty(), AtomicUsize::new(0));
        let report = || progress.report("reading", done.load(Relaxed), recordings.len());
        parallel::try_map(recordings, |audio| {
            for piece in self.analysis.segmenter.read(audio)? {
                report()?;
                self.add(&piece?, &all)?;
            }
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

    fn add(&self, piece: &Piece, all: &Mutex<Collected>) -> Result<()> {
        let lock = || all.lock().expect("nothing panics while it holds this lock");
        let mut random = parallel::content_rng(self.seed, piece.samples());
        let seed = random.next_u64();
        let noisy = self.snrs_db.iter().any(Option::is_some);
        let noise = white_noise(if noisy { piece.samples().len() } else { 0 }, &mut random)?;
        for (level, snr_db) in self.snrs_db.iter().enumerate() {
            let mixed = snr_db
                .map(|snr_db| mix(piece.samples(), &noise, snr_db))
                .transpose()?;
            let samples = mixed.as_deref().unwrap_or(piece.samples());
            let features = self.analysis.features(self.front_end, samples)?;
            lock().samples[level].offer(&features, seed);
        }
        lock().speech += Duration::from_secs_f32(piece.speech_seconds());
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
