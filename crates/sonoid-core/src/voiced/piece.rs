//! What a recogniser is handed.

use std::{
    any::Any,
    fmt,
    sync::{Arc, OnceLock},
};

use ndarray::{Array2, ArrayView2, Axis};
use sonoid_dsp::{Bandwidth, BandwidthDetector, MelPlan, estimate_snr_db, select_frames};

use super::frames::Frames;
use crate::Result;

/// The level of a piece's speech is that of its frame at this quantile, which is a strong vowel.
const LEVEL_QUANTILE: f32 = 0.9;
/// A frame this far (80 dB) below the speech is digital silence, which no model has seen.
const SILENCE: f32 = 1e-8;
/// The first and last frames of speech overlap the sound beside it, by up to a frame's length and
/// the VAD's error.
const EDGE_SECONDS: f32 = 0.08;

/// The pieces of some recordings, read as they are asked for.
pub type Pieces<'a> = &'a mut dyn Iterator<Item = Result<Piece>>;

/// A few seconds of one recording's speech, with the edges of its pauses.
///
/// Only the frames that are [speech](Self::is_speech) should reach a voiceprint or a score. The
/// others show the background.
#[derive(Clone)]
pub struct Piece {
    recording: Option<Arc<str>>,
    samples: Vec<f32>,
    energies: Array2<f32>,
    is_speech: Vec<bool>,
    speech_seconds: f32,
    snr_db: f32,
    bandwidth: Bandwidth,
    memo: Arc<OnceLock<Box<dyn Any + Send + Sync>>>,
}

impl Piece {
    /// `None` if the frames hold no speech.
    pub(super) fn new(
        frames: &Frames,
        mel: &MelPlan,
        bandwidth: &BandwidthDetector,
    ) -> Result<Option<Self>> {
        let frames = without_outliers(frames, mel);
        let spoken = count(&frames.is_speech);
        let gain = frames.energies().mean().unwrap_or(0.0).recip();
        if spoken == 0 || !gain.is_normal() {
            return Ok(None);
        }
        let energies = &frames.energies() * gain;
        let inner = select_frames(energies.view(), &inner_speech(&frames.is_speech, mel))?;
        Ok(Some(Self {
            recording: None,
            samples: frames.samples,
            is_speech: frames.is_speech,
            speech_seconds: spoken as f32 * mel.hop_seconds(),
            snr_db: estimate_snr_db(mel, energies.view())?,
            bandwidth: bandwidth.detect(inner.view())?,
            energies,
            memo: Arc::default(),
        }))
    }

    pub(super) fn of_recording(mut self, name: &Arc<str>) -> Self {
        self.recording = Some(Arc::clone(name));
        self
    }

    /// What messages call the recording that it is from.
    pub fn recording(&self) -> &str {
        self.recording.as_deref().unwrap_or("the stream")
    }

    /// Mono samples at the segmenter's rate, free of DC, at the recording's own level. There is
    /// one hop of them for each frame.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Linear mel energies, frames by filters, in row-major order. They are scaled to a mean of
    /// about 1, so they do not depend on the recording's level.
    pub fn energies(&self) -> ArrayView2<'_, f32> {
        self.energies.view()
    }

    /// For each frame of [`energies`](Self::energies), whether the VAD took it for speech.
    pub fn is_speech(&self) -> &[bool] {
        &self.is_speech
    }

    /// The time that the speech frames cover, which is above 0.
    pub fn speech_seconds(&self) -> f32 {
        self.speech_seconds
    }

    /// The estimated ratio of speech to noise.
    pub fn snr_db(&self) -> f32 {
        self.snr_db
    }

    /// The frequencies that carry the voice.
    pub fn bandwidth(&self) -> Bandwidth {
        self.bandwidth
    }

    /// Room for what a recogniser has made of this piece, which its clones share. An enrolment
    /// embeds and scores the pieces that it enrols, so that spares doing the same work three times.
    ///
    /// Another recogniser may have filled it, so a memo must say whose it is.
    pub fn memo(&self) -> &OnceLock<Box<dyn Any + Send + Sync>> {
        &self.memo
    }
}

/// Drops digital silence, and any part of a pause that is louder than the speech: the end of a
/// jingle would otherwise set the piece's level, SNR and bandwidth.
fn without_outliers(frames: &Frames, mel: &MelPlan) -> Frames {
    let totals = frames.energies().sum_axis(Axis(1));
    let flagged = || totals.iter().copied().zip(&frames.is_speech);
    let mut spoken: Vec<f32> = flagged()
        .filter_map(|(total, &flag)| flag.then_some(total))
        .collect();
    spoken.sort_unstable_by(f32::total_cmp);
    let rank = (LEVEL_QUANTILE * spoken.len() as f32) as usize;
    let level = spoken.get(rank).copied().unwrap_or(0.0);

    let mut kept = Frames::new(mel);
    let is_kept = |(total, &is_speech)| total > SILENCE * level && (is_speech || total <= level);
    let mut start = 0;
    for run in Vec::from_iter(flagged().map(is_kept)).chunk_by(bool::eq) {
        if run[0] {
            kept.extend(frames, start..start + run.len());
        }
        start += run.len();
    }
    kept
}

/// The speech without the edges that meet a pause, unless that leaves under half of it.
fn inner_speech(is_speech: &[bool], mel: &MelPlan) -> Vec<bool> {
    let reach = (EDGE_SECONDS / mel.hop_seconds()).round() as usize;
    let is_inner = |frame: usize| {
        let near = frame.saturating_sub(reach)..is_speech.len().min(frame + reach + 1);
        !is_speech[near].contains(&false)
    };
    let inner: Vec<_> = (0..is_speech.len()).map(is_inner).collect();
    if 2 * count(&inner) >= count(is_speech) {
        inner
    } else {
        is_speech.to_vec()
    }
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

// Speech is personal data, so it stays out of logs.
impl fmt::Debug for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Piece")
            .field("recording", &self.recording())
            .field("speech_seconds", &self.speech_seconds)
            .finish_non_exhaustive()
    }
}
