//! Voice activity detection and cutting, on conditioned samples.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, aview1};
use sonoid_dsp::{
    BandwidthDetector, MelPlan, MelSettings, MelStream, SpeechDetector, Splitter, select_frames,
};

use super::Piece;
use crate::Result;

/// A frame this far (90 dB) below the recent peak is digital silence.
const SILENT_FRAME: f32 = 1e-9;
/// What the peak falls to from one frame to the next.
const PEAK_DECAY: f32 = 0.99;
/// A hop of samples this far (70 dB) below the mean of its piece is digital silence.
const SILENT_HOP: f32 = 1e-7;

/// Cuts one recording into pieces as its samples arrive.
#[derive(Clone, Debug)]
pub(super) struct Cutter {
    vad: Arc<Vad>,
    /// Rows of a hop's samples if there are `frames`, and otherwise of one sample.
    samples: Splitter,
    frames: Option<Frames>,
}

/// Mel energies that are cut in step with the samples.
#[derive(Clone, Debug)]
struct Frames {
    stream: MelStream,
    energies: Splitter,
    /// The samples whose frames are not complete yet.
    waiting: Vec<f32>,
    peak: f32,
}

impl Cutter {
    /// Drops digital silence first, so that padding does not move the cuts.
    pub(super) fn of_frames(mel: MelSettings, piece_seconds: f32) -> Result<Self> {
        let mel = MelPlan::new(mel)?;
        let frames = |seconds: f32| (seconds / mel.hop_seconds()).round() as usize;
        let splitter = Splitter::new(frames(piece_seconds), frames(piece_seconds / 3.0))?;
        let margin = frames(0.5);
        Ok(Self {
            samples: splitter.clone(),
            frames: Some(Frames {
                stream: mel.stream(),
                energies: splitter,
                waiting: Vec::new(),
                peak: 0.0,
            }),
            vad: Vad::new(mel, (margin, margin)),
        })
    }

    /// Cuts the samples as they are, and finds speech with filters of its own.
    pub(super) fn of_samples(sample_rate: u32, piece_seconds: f32) -> Result<Self> {
        let usual = MelSettings::default();
        let is_narrow = sample_rate < usual.sample_rate;
        let filters = if is_narrow { 56 } else { usual.filters };
        let mel = vad_plan(sample_rate, usual.high_hz, |_| filters)?;
        let length = (f64::from(piece_seconds) * f64::from(sample_rate)) as usize;
        // A hop lies in the three frames before its own too.
        let overlap = mel.settings().frame_length / mel.settings().hop;
        Ok(Self {
            samples: Splitter::new(length, length / 3)?,
            frames: None,
            vad: Vad::new(mel, (40 + overlap, 40)),
        })
    }

    pub(super) fn mel(&self) -> &MelPlan {
        &self.vad.mel
    }

    /// The pieces that the samples complete.
    pub(super) fn push(&mut self, samples: &[f32]) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        let Some(frames) = &mut self.frames else {
            for cut in self.samples.push(aview1(samples).insert_axis(Axis(1)))? {
                pieces.extend(self.vad.piece_of_samples(flat(cut.view()))?);
            }
            return Ok(pieces);
        };
        let (hops, energies) = frames.sound(samples, self.vad.mel.settings().hop)?;
        let cuts = self.samples.push(hops.view())?;
        for (hops, energies) in cuts.iter().zip(frames.energies.push(energies.view())?) {
            pieces.extend(self.vad.piece(flat(hops.view()), energies.view())?);
        }
        Ok(pieces)
    }

    /// Takes the recording's last samples, and returns all pieces that are left.
    pub(super) fn finish(mut self, samples: &[f32]) -> Result<Vec<Piece>> {
        let mut pieces = self.push(samples)?;
        let energies = self.frames.as_ref().and_then(|it| it.energies.tail());
        pieces.extend(match (self.samples.tail(), energies) {
            (Some(hops), Some(energies)) => self.vad.piece(flat(hops), energies)?,
            (Some(samples), None) => self.vad.piece_of_samples(flat(samples))?,
            (None, _) => None,
        });
        Ok(pieces)
    }

    /// A flag for each hundredth of a second.
    pub(super) fn voice_activity(&self, samples: &[f32]) -> Result<Vec<bool>> {
        let sample_rate = self.mel().settings().sample_rate;
        // The detector listens to the telephone band alone.
        let mel = vad_plan(sample_rate, 3_800.0, |high_hz| (high_hz / 64.0) as usize)?;
        let speech = SpeechDetector::new(&mel).detect(mel.energies(samples)?.view())?;
        // A frame's flag belongs to the middle of its 32 ms.
        let mut flags = [&[false], speech.flags()].concat();
        flags.resize(samples.len() / mel.settings().hop, false);
        Ok(flags)
    }
}

impl Frames {
    /// The hops of samples and the energies of each new frame that is not digital silence.
    fn sound(&mut self, samples: &[f32], hop: usize) -> Result<(Array2<f32>, Array2<f32>)> {
        let energies = self.stream.push(samples)?;
        self.waiting.extend_from_slice(samples);
        let is_sound = |total: f32| {
            self.peak = total.max(self.peak * PEAK_DECAY);
            total > SILENT_FRAME * self.peak
        };
        let totals = energies.outer_iter().map(|frame| frame.sum());
        let keep: Vec<_> = totals.map(is_sound).collect();
        let hops = ArrayView2::from_shape((keep.len(), hop), &self.waiting);
        let hops = select_frames(hops.expect("a frame is at least a hop long"), &keep)?;
        self.waiting.drain(..keep.len() * hop);
        Ok((hops, select_frames(energies.view(), &keep)?))
    }
}

#[derive(Debug)]
struct Vad {
    mel: MelPlan,
    speech: SpeechDetector,
    bandwidth: BandwidthDetector,
    /// The frames that are kept after speech and before it, since weak sounds are missed in noise.
    hangover: (usize, usize),
}

impl Vad {
    fn new(mel: MelPlan, hangover: (usize, usize)) -> Arc<Self> {
        Arc::new(Self {
            speech: SpeechDetector::new(&mel),
            bandwidth: BandwidthDetector::new(&mel),
            mel,
            hangover,
        })
    }

    /// Silence is told by differences of samples, so that the slow decay that a DC filter leaves
    /// after a sound counts as silence too.
    fn piece_of_samples(&self, samples: &[f32]) -> Result<Option<Piece>> {
        let hop = self.mel.settings().hop;
        let movement = |hop: &[f32]| {
            let steps = &aview1(&hop[1..]) - &aview1(&hop[..hop.len() - 1]);
            steps.dot(&steps) / steps.len().max(1) as f32
        };
        let movements: Vec<f32> = samples.chunks(hop).map(movement).collect();
        let least = SILENT_HOP * aview1(&movements).mean().unwrap_or(0.0);
        let sound = select_hops(samples, hop, |index| movements[index] > least);
        self.piece(&sound, self.mel.energies(&sound)?.view())
    }

    /// What lies near speech, if there is any.
    fn piece(&self, samples: &[f32], energies: ArrayView2<'_, f32>) -> Result<Option<Piece>> {
        let gain = energies.mean().unwrap_or(0.0).recip();
        if !gain.is_normal() {
            return Ok(None);
        }
        let energies = &energies * gain;
        let speech = self.speech.detect(energies.view())?;
        if speech.seconds() <= 0.0 {
            return Ok(None);
        }
        let (flags, (after, before)) = (speech.flags(), self.hangover);
        let is_near_speech = |frame: usize| {
            let end = flags.len().min(frame + before + 1);
            flags[frame.saturating_sub(after).min(end)..end].contains(&true)
        };
        let keep: Vec<_> = (0..flags.len()).map(is_near_speech).collect();
        let kept_flags = flags.iter().zip(&keep).filter(|&(_, &keep)| keep);
        Ok(Some(Piece {
            recording: None,
            samples: select_hops(samples, self.mel.settings().hop, is_near_speech),
            energies: select_frames(energies.view(), &keep)?,
            is_speech: kept_flags.map(|(&flag, _)| flag).collect(),
            speech_seconds: speech.seconds(),
            snr_db: speech.snr_db(),
            bandwidth: self.bandwidth.detect(energies.view())?,
        }))
    }
}

/// Frames of 32 ms every 10 ms, with filters up to `high_hz` or as near as the rate allows.
fn vad_plan(sample_rate: u32, high_hz: f32, filters: impl Fn(f32) -> usize) -> Result<MelPlan> {
    let frame_length = sample_rate as usize * 32 / 1000;
    let high_hz = high_hz.min(0.475 * sample_rate as f32);
    Ok(MelPlan::new(MelSettings {
        sample_rate,
        frame_length,
        hop: sample_rate as usize / 100,
        fft_size: frame_length.next_power_of_two(),
        filters: filters(high_hz),
        high_hz,
        ..MelSettings::default()
    })?)
}

fn select_hops(samples: &[f32], hop: usize, keep: impl Fn(usize) -> bool) -> Vec<f32> {
    let hops = samples.chunks(hop).enumerate();
    let kept = hops.filter_map(|(index, hop)| keep(index).then_some(hop));
    kept.collect::<Vec<_>>().concat()
}

fn flat(rows: ArrayView2<'_, f32>) -> &[f32] {
    rows.to_slice().expect("a splitter's rows are contiguous")
}
