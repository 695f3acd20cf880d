//! The plan by which a recogniser's audio is cut.

use std::{collections::VecDeque, iter, ops::RangeInclusive, sync::Arc};

use sonoid_dsp::{MelPlan, MelSettings};

use super::{
    Piece, PieceStream, SampleReader,
    cutter::Cutter,
    samples::{BLOCK, Conditioner},
};
use crate::{Audio, Error, Result, check_count, check_range};

/// A recording with less speech than this counts as having none.
pub const MIN_SPEECH_SECONDS: f32 = 0.25;

/// A clip this long that has no speech is taken for a pause that was cut from a longer recording.
const PAUSE_SECONDS: RangeInclusive<f64> = 0.5..=2.0;

/// Cuts any audio into the voiced [`Piece`]s that one recogniser takes.
///
/// An ending of up to a third of a piece is too short to judge alone, and joins the piece before.
#[derive(Clone, Debug)]
pub struct Segmenter {
    /// It has heard nothing; each recording gets a clone.
    cutter: Cutter,
}

impl Segmenter {
    /// For a recogniser that works from [samples](Piece::samples).
    ///
    /// # Errors
    ///
    /// If the rate is not from 8 to 96 kHz, or a piece is not from 1 to 60 s.
    pub fn new(sample_rate: u32, piece_seconds: f32) -> Result<Self> {
        check(sample_rate, piece_seconds)?;
        let cutter = Cutter::of_samples(sample_rate, piece_seconds)?;
        Ok(Self { cutter })
    }

    /// For a recogniser that works from [mel energies](Piece::energies) with these settings.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), or if a setting is out of range.
    pub fn with_mel(mel: MelSettings, piece_seconds: f32) -> Result<Self> {
        check(mel.sample_rate, piece_seconds)?;
        let cutter = Cutter::of_frames(mel, piece_seconds)?;
        Ok(Self { cutter })
    }

    /// The rate of the pieces' samples, in hertz.
    pub fn sample_rate(&self) -> u32 {
        self.mel().settings().sample_rate
    }

    /// The plan that gives the pieces' energies.
    pub fn mel(&self) -> &MelPlan {
        self.cutter.mel()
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
    /// them has no speech. A clip of 0.5 to 2 s is passed over as a pause, if others have speech.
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
            cutter: self.cutter.clone(),
        })
    }

    /// The pieces of samples that a [`SampleReader`] gave at this segmenter's rate.
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range.
    pub fn cut(&self, samples: &[f32]) -> Result<Vec<Piece>> {
        self.cutter.clone().finish(samples)
    }

    /// Where such samples hold speech: a flag for every `sample_rate / 100` of them.
    ///
    /// # Errors
    ///
    /// If a sample is not a number in range.
    pub fn voice_activity(&self, samples: &[f32]) -> Result<Vec<bool>> {
        self.cutter.voice_activity(samples)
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
    cutter: Option<Cutter>,
    ready: VecDeque<Piece>,
    speech_seconds: f32,
}

impl PieceReader {
    fn new(segmenter: &Segmenter, audio: &Audio) -> Result<Self> {
        Ok(Self {
            name: audio.name().into(),
            samples: SampleReader::new(audio, segmenter.sample_rate())?,
            cutter: Some(segmenter.cutter.clone()),
            ready: VecDeque::new(),
            speech_seconds: 0.0,
        })
    }

    fn next_piece(&mut self) -> Result<Option<Piece>> {
        while self.ready.is_empty()
            && let Some(mut cutter) = self.cutter.take()
        {
            let block = self.samples.read(BLOCK)?;
            if block.len() < BLOCK {
                self.ready.extend(cutter.finish(&block)?);
            } else {
                self.ready.extend(cutter.push(&block)?);
                self.cutter = Some(cutter);
            }
        }
        Ok(self.ready.pop_front().map(|piece| {
            self.speech_seconds += piece.speech_seconds;
            Piece {
                recording: Some(Arc::clone(&self.name)),
                ..piece
            }
        }))
    }
}

impl Iterator for PieceReader {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_piece().transpose()
    }
}
