//! The turns of live audio, each as it ends.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use ndarray::{Array2, Axis};
use sonoid_diarize::{SPEECH_PROBABILITY, Speech, Voices, cluster, speech_flags};
use sonoid_dsp::{DcBlocker, MelStream, Resampler};
use sonoid_vad::Vad;

use super::{
    Turn,
    naming::known,
    runs::{self, FRAMES_PER_SECOND, MARGIN, Run, sample_index},
};
use crate::{Audio, Candidate, Identification, Recognizer, Result, gallery::Identifier};

/// A pause of so many frames ends a turn. With the VAD's look-ahead, that is known within 0.65 s.
const PAUSE: usize = 30;
/// Speech that has no such pause is cut after so many frames.
const LONGEST: usize = 15 * FRAMES_PER_SECOND;
/// The turns that wait for a caller who may never ask.
const MAX_WAITING: usize = 1_000;

pub(crate) struct LiveTurns {
    sample_rate: u32,
    dc_blocker: DcBlocker,
    resampler: Resampler,
    mel: MelStream,
    vad: Vad,
    /// The frames before those that are held.
    first_frame: usize,
    samples: Vec<f32>,
    energies: Array2<f32>,
    /// They lag behind the energies.
    probabilities: Vec<f32>,
    /// The last held frame that is speech.
    last_speech: Option<usize>,
    voices: Voices,
    /// The voice of each speaker who has been named.
    named: BTreeMap<String, usize>,
    pub(crate) waiting: VecDeque<Turn>,
}

impl LiveTurns {
    pub(crate) fn new(sample_rate: u32) -> Result<Self> {
        Ok(Self {
            sample_rate,
            dc_blocker: DcBlocker::new(sample_rate)?,
            resampler: Resampler::new(sample_rate, sonoid_vad::plan().settings().sample_rate)?,
            mel: sonoid_vad::plan().stream(),
            vad: Vad::new(),
            first_frame: 0,
            samples: Vec::new(),
            energies: Array2::zeros((0, sonoid_vad::plan().filters())),
            probabilities: Vec::new(),
            last_speech: None,
            voices: Voices::default(),
            named: BTreeMap::new(),
            waiting: VecDeque::new(),
        })
    }

    pub(crate) fn push<R: Recognizer>(
        &mut self,
        samples: &[f32],
        identifier: &Identifier<R>,
    ) -> Result<()> {
        let (mut centered, mut resampled) = (samples.to_vec(), Vec::new());
        self.dc_blocker.apply(&mut centered)?;
        self.resampler.push(&centered, &mut resampled)?;
        let energies = self.mel.push(&resampled)?;
        let probabilities = self.vad.push(energies.view())?;
        self.samples.extend(samples);
        let appended = self.energies.append(Axis(0), energies.view());
        appended.expect("a stream's rows have one length");

        for probability in probabilities {
            let frame = self.probabilities.len();
            self.probabilities.push(probability);
            if probability > SPEECH_PROBABILITY {
                self.last_speech = Some(frame);
            }
            match self.last_speech {
                Some(last) if frame - last >= PAUSE => {
                    self.report(last + 1 + PAUSE / 2, identifier)?
                }
                Some(_) if frame + 1 >= LONGEST => self.report(frame + 1, identifier)?,
                None if frame >= PAUSE => self.release(frame - MARGIN),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reports all that has been heard, without waiting for a pause.
    pub(crate) fn end_turn<R: Recognizer>(&mut self, identifier: &Identifier<R>) -> Result<()> {
        self.probabilities
            .extend(std::mem::take(&mut self.vad).finish());
        self.report(self.probabilities.len(), identifier)
    }

    /// Makes turns of the first `frames` that are held, and releases them.
    fn report<R: Recognizer>(&mut self, frames: usize, identifier: &Identifier<R>) -> Result<()> {
        let energies = self.energies.slice_axis(Axis(0), (..frames).into());
        let speech = Speech::new(energies, &speech_flags(energies, &self.probabilities))?;
        for mut run in Run::all(speech.segments(), &cluster(&speech)) {
            run.frames.end = run.frames.end.min(frames);
            let Range { start, end } = run.samples(self.sample_rate);
            let samples = self.samples.iter().take(end).skip(start).copied();
            let audio = Audio::new(Vec::from_iter(samples), self.sample_rate)?;
            let pieces = identifier.segmenter().read(&audio)?;
            let answer = identifier.pooled(&[&identifier.score(pieces)?]);
            let voice = self.voice(&speech, &run, answer.as_ref());
            let seconds = |frame| runs::seconds(self.first_frame + frame);
            let seconds = seconds(run.frames.start)..seconds(run.frames.end);
            if self.waiting.len() == MAX_WAITING {
                self.waiting.pop_front();
            }
            self.waiting
                .push_back(Turn::new(seconds, voice, answer.as_ref()));
        }
        self.release(frames);
        Ok(())
    }

    /// A turn is too short for its sound alone to tell its voice. So a known speaker keeps one voice,
    /// and shares it only with an unnamed turn that is likelier theirs than a stranger's.
    fn voice(&mut self, speech: &Speech, run: &Run, answer: Option<&Identification>) -> usize {
        let name = answer.and_then(known);
        let closest = answer.and_then(|it| it.ranking().first());
        let likely = closest
            .filter(|it| it.score() > 0.0)
            .map(Candidate::speaker);
        let is_free = |voice| {
            let mut owners = self.named.iter().filter(|&(_, &it)| it == voice);
            owners.all(|(owner, _)| Some(owner.as_str()) == likely)
        };
        let voice = name
            .and_then(|name| self.named.get(name).copied())
            .or_else(|| self.voices.find(speech, run.segments.clone(), is_free))
            .unwrap_or(self.voices.segments().len());
        self.named.extend(name.map(|name| (name.into(), voice)));
        self.voices.add(voice, speech, run.segments.clone());
        voice
    }

    fn release(&mut self, frames: usize) {
        let index = |frame| sample_index(frame, self.sample_rate);
        let samples = index(self.first_frame + frames) - index(self.first_frame);
        self.samples
            .drain(..self.samples.len().min(samples as usize));
        self.energies = self
            .energies
            .slice_axis(Axis(0), (frames..).into())
            .to_owned();
        self.probabilities.drain(..frames);
        self.first_frame += frames;
        self.last_speech = None;
    }
}
