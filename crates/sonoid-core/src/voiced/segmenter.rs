//! The plan by which a recogniser's audio is cut.

use std::{collections::VecDeque, iter, ops::RangeInclusive, sync::Arc};

use sonoid_dsp::{MelPlan, MelSettings};

use super::{
    Piece, PieceStream, SampleReader, VoiceActivity,
    cutter::Cutter,
    framer::{Framer, VadTrace},
    frames::Frames,
    samples::{BLOCK, Conditioner},
    stream::Pipeline,
};
use crate::{Audio, Error, Result, check_count, check_range};

/// A recording with less speech than this counts as having none. A word of 0.3 s has enough.
pub const MIN_SPEECH_SECONDS: f32 = 0.2;

/// What is kept on each side of speech for a recogniser that reads the flags. It shows the
/// background, and gives deltas their context. At 0.15, errors in noise rise by a thirtieth.
const MARGIN_SECONDS: f32 = 0.3;
/// The same for one that takes all samples. In noise the VAD misses weak sounds at the edges of
/// words, and the papers' recipes score every frame of a clip.
const WIDE_MARGIN_SECONDS: f32 = 0.4;

/// A clip this long that has no speech is taken for a pause or a faint word among others.
const PAUSE_SECONDS: RangeInclusive<f64> = 0.1..=2.0;

/// Cuts any audio into the voiced [`Piece`]s that one recogniser takes.
///
/// The speech is found by [`sonoid_vad`], whatever the recogniser's rate and front end. A piece holds
/// a set amount of it, and only the edges of its pauses. An ending of up to a third of that amount
/// joins the piece before; a recording with less speech than a piece gives one piece.
#[derive(Clone, Debug)]
pub struct Segmenter {
    /// It has heard nothing; each recording gets a clone.
    pipeline: Pipeline,
}

impl Segmenter {
    /// For a recogniser that works from [samples](Piece::samples). Its pieces keep 0.4 s on each
    /// side of speech.
    ///
    /// # Errors
    ///
    /// If the rate is not from 8 to 96 kHz, or a piece is not from 1 to 60 s.
    pub fn new(sample_rate: u32, piece_seconds: f32) -> Result<Self> {
        check(sample_rate, piece_seconds)?;
        // The VAD's own front end, scaled to the rate. At 16 kHz, one FFT then serves both.
        let vad = *sonoid_vad::plan().settings();
        let scaled = |samples: usize| samples * sample_rate as usize / vad.sample_rate as usize;
        let mel = MelSettings {
            sample_rate,
            frame_length: scaled(vad.frame_length),
            hop: scaled(vad.hop),
            fft_size: scaled(vad.frame_length).next_power_of_two(),
            high_hz: vad.high_hz.min(sample_rate as f32 / 2.0),
            ..vad
        };
        Self::plan(mel, piece_seconds, WIDE_MARGIN_SECONDS)
    }

    /// For a recogniser that works from [mel energies](Piece::energies) with these settings, and
    /// reads their [flags](Piece::is_speech). Its pieces keep 0.3 s on each side of speech.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), or if a setting is out of range.
    pub fn with_mel(mel: MelSettings, piece_seconds: f32) -> Result<Self> {
        check(mel.sample_rate, piece_seconds)?;
        Self::plan(mel, piece_seconds, MARGIN_SECONDS)
    }

    fn plan(mel: MelSettings, piece_seconds: f32, margin_seconds: f32) -> Result<Self> {
        let mel = MelPlan::new(mel)?;
        let pipeline = Pipeline {
            framer: Framer::new(&mel)?,
            cutter: Cutter::new(mel, piece_seconds, margin_seconds),
        };
        Ok(Self { pipeline })
    }

    /// The rate of the pieces' samples, in hertz.
    pub fn sample_rate(&self) -> u32 {
        self.mel().settings().sample_rate
    }

    /// The plan that gives the pieces' energies.
    pub fn mel(&self) -> &MelPlan {
        self.pipeline.cutter.mel()
    }

    /// The pieces of a recording, which is decoded only as far as they are taken.
    ///
    /// # Errors
    ///
    /// If the recording cannot be opened. A later fault is the last item.
    pub fn read(&self, audio: &Audio) -> Result<impl Iterator<Item = Result<Piece>> + use<>> {
        PieceReader::new(self, audio)
    }

    /// The pieces of one speaker's recordings, followed by [`Error::TooLittleSpeech`] if one of
    /// them has no speech. A clip of 0.1 to 2 s is passed over as a pause, if others have speech.
    ///
    /// # Errors
    ///
    /// If there are no recordings.
    pub fn read_enrollment<'a>(
        &'a self,
        recordings: &'a [Audio],
    ) -> Result<impl Iterator<Item = Result<Piece>> + 'a> {
        check_count("recordings", recordings.len(), 1)?;
        let (mut reader, mut lengths) = (None::<PieceReader>, Vec::new());
        let mut next = move || {
            while let Some(audio) = recordings.get(lengths.len()) {
                let current = match &mut reader {
                    Some(current) => current,
                    None => reader.insert(PieceReader::new(self, audio)?),
                };
                if let Some(piece) = current.next() {
                    return piece.map(Some);
                }
                lengths.push((current.samples.seconds(), current.speech_seconds));
                reader = None;
            }
            check_speech(recordings, &lengths).map(|()| None)
        };
        let mut has_failed = false;
        Ok(iter::from_fn(move || {
            let item = (!has_failed).then(&mut next)?;
            has_failed = item.is_err();
            item.transpose()
        }))
    }

    /// Starts cutting live mono audio of `sample_rate` hertz.
    ///
    /// # Errors
    ///
    /// If the rate is not from 1 to 384 kHz.
    pub fn stream(&self, sample_rate: u32) -> Result<PieceStream> {
        Ok(PieceStream {
            conditioner: Conditioner::new(sample_rate, self.sample_rate())?,
            pipeline: self.pipeline.clone(),
        })
    }

    /// The pieces of samples that a [`SampleReader`] gave at this segmenter's rate.
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range.
    pub fn cut(&self, samples: &[f32]) -> Result<Vec<Piece>> {
        self.pipeline.clone().finish(samples)
    }

    /// Finds the speech in such samples, so that parts of them can be cut.
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range.
    pub fn detect(&self, samples: &[f32]) -> Result<VoiceActivity> {
        let Pipeline { mut framer, cutter } = self.pipeline.clone();
        framer.trace = Some(VadTrace::default());
        let mut frames = Frames::new(self.mel());
        let mut append = |next: Frames| frames.extend(&next, 0..next.len());
        for block in samples.chunks(BLOCK) {
            append(framer.push(block)?);
        }
        append(framer.finish()?);
        Ok(VoiceActivity {
            frames,
            cutter,
            trace: framer.trace.unwrap_or_default(),
        })
    }
}

fn check(sample_rate: u32, piece_seconds: f32) -> Result<()> {
    check_range("a recogniser's sample rate", sample_rate, 8_000..=96_000)?;
    check_range("the seconds in a piece", piece_seconds, 1.0..=60.0)
}

/// Takes each recording's seconds and its seconds of speech.
fn check_speech(recordings: &[Audio], lengths: &[(f64, f32)]) -> Result<()> {
    let allows_pauses = lengths
        .iter()
        .any(|&(_, speech)| speech >= MIN_SPEECH_SECONDS);
    for (audio, &(seconds, speech_seconds)) in recordings.iter().zip(lengths) {
        let is_pause = allows_pauses && PAUSE_SECONDS.contains(&seconds);
        if speech_seconds < MIN_SPEECH_SECONDS && !is_pause {
            return Err(Error::TooLittleSpeech {
                recording: audio.name().into(),
                found_seconds: speech_seconds,
                needed_seconds: MIN_SPEECH_SECONDS,
            });
        }
    }
    Ok(())
}

struct PieceReader {
    name: Arc<str>,
    samples: SampleReader,
    /// `None` once the recording has ended or failed.
    pipeline: Option<Pipeline>,
    ready: VecDeque<Piece>,
    speech_seconds: f32,
}

impl PieceReader {
    fn new(segmenter: &Segmenter, audio: &Audio) -> Result<Self> {
        Ok(Self {
            name: audio.name().into(),
            samples: SampleReader::new(audio, segmenter.sample_rate())?,
            pipeline: Some(segmenter.pipeline.clone()),
            ready: VecDeque::new(),
            speech_seconds: 0.0,
        })
    }

    fn next_piece(&mut self) -> Result<Option<Piece>> {
        while self.ready.is_empty()
            && let Some(mut pipeline) = self.pipeline.take()
        {
            let block = self.samples.read(BLOCK)?;
            if block.len() < BLOCK {
                self.ready.extend(pipeline.finish(&block)?);
            } else {
                self.ready.extend(pipeline.push(&block)?);
                self.pipeline = Some(pipeline);
            }
        }
        Ok(self.ready.pop_front().map(|piece| {
            self.speech_seconds += piece.speech_seconds();
            piece.of_recording(&self.name)
        }))
    }
}

impl Iterator for PieceReader {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_piece().transpose()
    }
}
