//! From conditioned samples to a recogniser's frames, each with its speech flag.

use ndarray::ArrayView2;
use sonoid_dsp::{MelPlan, MelSettings, MelStream, Resampler};
use sonoid_vad::Vad;

use super::{frames::Frames, hangover::Hangover};
use crate::Result;

/// Frames a stream by the recogniser's plan, and gives each frame once the VAD has judged it.
#[derive(Clone, Debug)]
pub(super) struct Framer {
    settings: MelSettings,
    stream: MelStream,
    /// What makes the VAD's energies, unless they are the recogniser's own.
    vad_front_end: Option<(Resampler, MelStream)>,
    vad: Vad,
    hangover: Hangover,
    /// Samples and energies that still lack their flags.
    pending: Frames,
    frames_given: u64,
    /// The VAD's flags, from its frame `first_flag` on.
    flags: Vec<bool>,
    first_flag: u64,
    /// Kept only if it is there from the start.
    pub(super) trace: Option<VadTrace>,
}

/// The energies that the VAD heard, row by row, and its probabilities for them.
#[derive(Clone, Debug, Default)]
pub(super) struct VadTrace {
    pub(super) energies: Vec<f32>,
    pub(super) probabilities: Vec<f32>,
}

impl Framer {
    pub(super) fn new(mel: &MelPlan) -> Result<Self> {
        let (settings, vad) = (*mel.settings(), sonoid_vad::plan());
        let resampler = Resampler::new(settings.sample_rate, vad.settings().sample_rate)?;
        Ok(Self {
            settings,
            stream: mel.stream(),
            vad_front_end: (settings != *vad.settings()).then(|| (resampler, vad.stream())),
            vad: Vad::new(),
            hangover: Hangover::default(),
            pending: Frames::new(mel),
            frames_given: 0,
            flags: Vec::new(),
            first_flag: 0,
            trace: None,
        })
    }

    pub(super) fn push(&mut self, samples: &[f32]) -> Result<Frames> {
        let mut energies = self.stream.push(samples)?;
        self.pending.samples.extend(samples);
        let values = energies.as_slice().expect("a stream's rows are contiguous");
        self.pending.energies.extend(values);
        if let Some((resampler, stream)) = &mut self.vad_front_end {
            let mut resampled = Vec::new();
            resampler.push(samples, &mut resampled)?;
            energies = stream.push(&resampled)?;
        }
        self.detect(energies.view())?;
        Ok(self.take(false))
    }

    pub(super) fn finish(&mut self) -> Result<Frames> {
        if let Some((resampler, mut stream)) = self.vad_front_end.take() {
            let mut resampled = Vec::new();
            resampler.finish(&mut resampled);
            self.detect(stream.push(&resampled)?.view())?;
        }
        let probabilities = std::mem::take(&mut self.vad).finish();
        self.flag(probabilities);
        Ok(self.take(true))
    }

    fn detect(&mut self, energies: ArrayView2<'_, f32>) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            let values = energies.to_slice().expect("a stream's rows are contiguous");
            trace.energies.extend(values);
        }
        let probabilities = self.vad.push(energies)?;
        self.flag(probabilities);
        Ok(())
    }

    fn flag(&mut self, probabilities: Vec<f32>) {
        if let Some(trace) = &mut self.trace {
            trace.probabilities.extend(&probabilities);
        }
        self.flags.extend(self.hangover.flags(probabilities));
    }

    /// The pending frames whose flags are known. At the end, the last flag serves all that are left.
    fn take(&mut self, has_ended: bool) -> Frames {
        let last = has_ended.then(|| self.flags.last() == Some(&true));
        let flag = |frame| self.flags.get(self.flag_index(frame)).copied().or(last);
        let count = self.pending.energies.len() / self.settings.filters;
        let flags: Vec<_> = (self.frames_given..).take(count).map_while(flag).collect();
        self.frames_given += flags.len() as u64;
        self.pending.is_speech = flags;

        let used = self.flag_index(self.frames_given);
        let used = used.min(self.flags.len().saturating_sub(1));
        self.flags.drain(..used);
        self.first_flag += used as u64;
        self.pending.take(self.pending.len())
    }

    /// Where in `flags` the VAD's frame is whose centre is nearest to that of `frame`.
    fn flag_index(&self, frame: u64) -> usize {
        let (own, vad) = (&self.settings, sonoid_vad::plan().settings());
        let center = frame * own.hop as u64 + own.frame_length as u64 / 2;
        let center = center * u64::from(vad.sample_rate) / u64::from(own.sample_rate);
        (nearest_frame(vad, center) - self.first_flag) as usize
    }
}

/// The frame whose centre is nearest to a sample.
pub(super) fn nearest_frame(mel: &MelSettings, sample: u64) -> u64 {
    let (hop, length) = (mel.hop as u64, mel.frame_length as u64);
    (sample + hop / 2).saturating_sub(length / 2) / hop
}
