//! The speech of some audio, as short segments with a d-vector each.

use std::{fmt, ops::Range};

use ndarray::{Array2, ArrayView2, Axis};
use sonoid_dsp::Error;

use crate::{
    network::{self, DIMENSIONS, FILTERS, STEP_FRAMES, products},
    speech_flags,
};

/// The network's steps in a segment, give or take a half.
const SEGMENT_STEPS: usize = 4;
/// The speech in a segment, on average.
pub const SEGMENT_SECONDS: f32 = (SEGMENT_STEPS * STEP_FRAMES) as f32 / 100.0;
/// No segment spans a pause of so many frames, and the voice is likelier to change there.
const PAUSE_FRAMES: usize = 20;
/// Segments that go through the network together. Their activations fit the second cache level.
const BATCH: usize = 48;
/// So many segments in a row repeat earlier audio if they match it with this mean cosine. A looped
/// recording mostly gives over 0.75, and one person who says the same digits again seldom 0.6.
const REPEAT_SEGMENTS: usize = 6;
const REPEAT_COSINE: f32 = 0.62;

/// Speech in segments of about [`SEGMENT_SECONDS`], each with a d-vector: a short speaker embedding
/// of unit length.
#[derive(Clone)]
pub struct Speech {
    pub(crate) vectors: Array2<f32>,
    segments: Vec<Range<usize>>,
    frames: usize,
}

impl Speech {
    /// Finds the speech in mono samples at 16 kHz, by the VAD and [`speech_flags`].
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range.
    pub fn find(samples: &[f32]) -> Result<Self, Error> {
        let energies = sonoid_vad::plan().energies(samples)?;
        let probabilities = sonoid_vad::probabilities(energies.view())?;
        Self::new(
            energies.view(),
            &speech_flags(energies.view(), &probabilities),
        )
    }

    /// From the energies of [`sonoid_vad::plan`], frames by filters, and a flag for each frame.
    /// Frames without a flag are not speech.
    ///
    /// # Errors
    ///
    /// If there are not 80 columns, or an energy is not from 0 to 1e32.
    pub fn new(energies: ArrayView2<'_, f32>, is_speech: &[bool]) -> Result<Self, Error> {
        let values = sonoid_vad::plan().checked_energies(energies)?;
        let frames = values.as_chunks::<FILTERS>().0;
        let spoken = (0..frames.len()).filter(|&frame| is_speech.get(frame) == Some(&true));
        let spoken: Vec<_> = spoken.collect();
        let phrases = spoken.chunk_by(|a, b| b - a <= PAUSE_FRAMES);
        let segments: Vec<_> = phrases.flat_map(divide).collect();

        let mut speech = Self::default();
        for batch in segments.chunks(BATCH) {
            let mut spectra = Vec::new();
            for step in batch
                .iter()
                .flat_map(|segment| segment.chunks_exact(STEP_FRAMES))
            {
                network::push_spectrum(&mut spectra, &frames[step[0]]);
                network::push_spectrum(&mut spectra, &frames[step[2]]);
            }
            let steps: Vec<_> = batch.iter().map(|it| it.len() / STEP_FRAMES).collect();
            speech.push_vectors(network::d_vectors(spectra, &steps)?.view());
        }
        let span = |segment: &&[usize]| segment[0]..segment[segment.len() - 1] + 1;
        speech.segments = segments.iter().map(span).collect();
        speech.frames = frames.len();
        Ok(speech)
    }

    /// Adds the speech of the audio that follows.
    pub fn append(&mut self, next: &Self) {
        let shifted = |it: &Range<usize>| self.frames + it.start..self.frames + it.end;
        self.segments.extend(next.segments.iter().map(shifted));
        self.frames += next.frames;
        self.push_vectors(next.vectors.view());
    }

    /// The frames that each segment spans, in order. Speech of under 40 ms between pauses has none.
    pub fn segments(&self) -> &[Range<usize>] {
        &self.segments
    }

    /// The d-vectors, segments by dimensions.
    pub fn vectors(&self) -> ArrayView2<'_, f32> {
        self.vectors.view()
    }

    /// The speech without what is played a second time, as in a loop or a repeated announcement.
    /// That is no new evidence, and would make each of its phrases look like a voice.
    pub(crate) fn without_repeats(&self) -> Self {
        let rows = |rows: Range<usize>| self.vectors.slice_axis(Axis(0), rows.into());
        let is_new = |window: &[usize]| {
            let (first, length) = (window[0], window.len());
            let cosines = products(rows(first..first + length), rows(0..first));
            let matched = |start: usize| (0..length).map(|it| cosines[[it, start + it]]).sum();
            let mut sums = (0..(first + 1).saturating_sub(length)).map(matched);
            !sums.any(|sum: f32| sum > REPEAT_COSINE * REPEAT_SEGMENTS as f32)
        };
        let all = Vec::from_iter(0..self.segments.len());
        let new = Vec::from_iter(all.chunks(REPEAT_SEGMENTS).map(is_new));
        // A lone window among repeats is one too, whose segments were cut elsewhere.
        let is_kept =
            |at: usize| new[at] && (at == 0 || new[at - 1] || new.get(at + 1) == Some(&true));
        let kept = Vec::from_iter(all.into_iter().filter(|it| is_kept(it / REPEAT_SEGMENTS)));
        let mut speech = Self {
            segments: kept.iter().map(|&it| self.segments[it].clone()).collect(),
            frames: self.frames,
            ..Self::default()
        };
        for segment in kept {
            speech.push_vectors(rows(segment..segment + 1));
        }
        speech
    }

    pub(crate) fn follows_pause(&self, segment: usize) -> bool {
        segment == 0
            || self.segments[segment].start - self.segments[segment - 1].end >= PAUSE_FRAMES
    }

    fn push_vectors(&mut self, vectors: ArrayView2<'_, f32>) {
        let appended = self.vectors.append(Axis(0), vectors);
        appended.expect("all d-vectors have one length");
    }
}

/// No audio.
impl Default for Speech {
    fn default() -> Self {
        Self {
            vectors: Array2::zeros((0, DIMENSIONS)),
            segments: Vec::new(),
            frames: 0,
        }
    }
}

// Voices are personal data, so they stay out of logs.
impl fmt::Debug for Speech {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Speech").finish_non_exhaustive()
    }
}

/// Divides the frames between two pauses evenly into segments of whole steps. The last one also
/// takes what is left over.
fn divide(frames: &[usize]) -> impl Iterator<Item = &[usize]> {
    let steps = frames.len() / STEP_FRAMES;
    let count = ((steps + SEGMENT_STEPS / 2) / SEGMENT_STEPS).max(steps.min(1));
    let edge = move |index: usize| match index == count {
        true => frames.len(),
        false => index * steps / count * STEP_FRAMES,
    };
    (0..count).map(move |index| &frames[edge(index)..edge(index + 1)])
}
