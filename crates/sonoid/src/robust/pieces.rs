//! From a stream of samples to pieces of about 3 s that hold speech.

use ndarray::{Array2, ArrayView2};
use sonoid_dsp::{
    Bandwidth, BandwidthDetector, MelPlan, MelSettings, MelStream, SpeechDetector, Splitter,
    select_frames,
};

use crate::{
    Audio, Result,
    input::{self, Amount},
};

const PIECE_SECONDS: f32 = 3.0;
/// An ending this short is too little to judge alone, and joins the piece before.
const JOIN_SECONDS: f32 = 1.0;
/// In noise the detector misses weak sounds, so all that lies this near to speech is kept.
const MARGIN_SECONDS: f32 = 0.5;
/// A frame this far (90 dB) below the recent peak is digital silence.
const SILENCE: f32 = 1e-9;
/// What the peak falls to from one frame to the next.
const PEAK_DECAY: f32 = 0.99;

/// Mel energies whose mean is 1, without silence or long pauses.
pub(super) struct Piece {
    pub(super) energies: Array2<f32>,
    pub(super) speech_seconds: f32,
    pub(super) snr_db: f32,
    pub(super) bandwidth: Bandwidth,
}

#[derive(Debug, Clone)]
pub(super) struct Analyzer {
    pub(super) mel: MelPlan,
    speech: SpeechDetector,
    bandwidth: BandwidthDetector,
}

impl Analyzer {
    pub(super) fn new(settings: MelSettings) -> Result<Self> {
        let mel = MelPlan::new(settings)?;
        Ok(Self {
            speech: SpeechDetector::new(&mel),
            bandwidth: BandwidthDetector::new(&mel),
            mel,
        })
    }

    pub(super) fn sample_rate(&self) -> u32 {
        self.mel.settings().sample_rate
    }

    pub(super) fn frames(&self, seconds: f32) -> usize {
        (seconds / self.mel.hop_seconds()).round() as usize
    }

    pub(super) fn pieces(&self) -> Result<Pieces<'_>> {
        Ok(Pieces {
            analyzer: self,
            stream: self.mel.stream(),
            splitter: Splitter::new(self.frames(PIECE_SECONDS), self.frames(JOIN_SECONDS))?,
            peak: 0.0,
        })
    }

    /// Hands `sink` each piece of a recording.
    pub(super) fn read(
        &self,
        audio: &Audio,
        mut sink: impl FnMut(Piece) -> Result<()>,
    ) -> Result<Amount> {
        let (mut pieces, mut speech_seconds) = (self.pieces()?, 0.0);
        let mut sink = |piece: Piece| {
            speech_seconds += piece.speech_seconds;
            sink(piece)
        };
        let seconds = input::read(audio, self.sample_rate(), |samples| {
            pieces.push(samples, &mut sink)
        })?;
        pieces.tail()?.map_or(Ok(()), sink)?;
        Ok(Amount {
            seconds,
            speech_seconds,
        })
    }

    fn piece(&self, energies: ArrayView2<'_, f32>) -> Result<Option<Piece>> {
        let gain = energies.mean().unwrap_or(0.0).recip();
        if !gain.is_normal() {
            return Ok(None);
        }
        let energies = &energies * gain;
        let speech = self.speech.detect(energies.view())?;
        if speech.seconds() <= 0.0 {
            return Ok(None);
        }
        let (flags, margin) = (speech.flags(), self.frames(MARGIN_SECONDS));
        let is_near_speech = |frame: usize| {
            flags[frame.saturating_sub(margin)..flags.len().min(frame + margin + 1)].contains(&true)
        };
        let keep: Vec<_> = (0..flags.len()).map(is_near_speech).collect();
        Ok(Some(Piece {
            energies: select_frames(energies.view(), &keep)?,
            speech_seconds: speech.seconds(),
            snr_db: speech.snr_db(),
            bandwidth: self.bandwidth.detect(energies.view())?,
        }))
    }
}

/// Cuts one recording into pieces as its samples arrive.
pub(super) struct Pieces<'a> {
    analyzer: &'a Analyzer,
    stream: MelStream,
    splitter: Splitter,
    peak: f32,
}

impl Pieces<'_> {
    /// Hands `sink` each piece that the samples complete.
    pub(super) fn push(
        &mut self,
        samples: &[f32],
        mut sink: impl FnMut(Piece) -> Result<()>,
    ) -> Result<()> {
        // In blocks, so that one huge call takes no more memory than a small one.
        for block in samples.chunks(1 << 16) {
            let energies = self.stream.push(block)?;
            // Silence goes before cutting, so that padding does not move the cuts.
            let is_sound = |total: f32| {
                self.peak = total.max(self.peak * PEAK_DECAY);
                total > SILENCE * self.peak
            };
            let keep: Vec<_> = energies
                .outer_iter()
                .map(|frame| frame.sum())
                .map(is_sound)
                .collect();
            let sound = select_frames(energies.view(), &keep)?;
            for stretch in self.splitter.push(sound.view())? {
                self.analyzer
                    .piece(stretch.view())?
                    .map_or(Ok(()), &mut sink)?;
            }
        }
        Ok(())
    }

    /// The last piece if the recording ended here.
    pub(super) fn tail(&self) -> Result<Option<Piece>> {
        self.splitter
            .tail()
            .map_or(Ok(None), |tail| self.analyzer.piece(tail))
    }
}
