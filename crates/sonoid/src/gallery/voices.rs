//! Whether a recording that should be of one person holds more than one voice.

use std::cell::OnceCell;

use sonoid_diarize::{Diarizer, Speech, count_distinct};

use crate::{Piece, Recognizer, Result, Warning, timeline::Block};

/// In less speech than this two voices cannot be told from one, so a short clip costs nothing.
const LEAST_SECONDS: f32 = 5.0;
/// The most speech that is kept. A longer recording is judged by pieces spread evenly over it.
const MOST_SECONDS: f32 = 100.0;

/// Some of a recording's pieces, in constant memory.
#[derive(Default)]
pub(super) struct PieceSample {
    kept: Vec<Piece>,
    seen: usize,
    /// One piece in two to this power is kept.
    halvings: u32,
}

impl PieceSample {
    pub(super) fn add(&mut self, piece: &Piece) {
        if self.seen.trailing_zeros() >= self.halvings {
            self.kept.push(piece.clone());
        }
        self.seen += 1;
        if self.speech_seconds() > MOST_SECONDS && self.kept.len() > 2 {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// The voices, if there is enough speech to tell.
    pub(super) fn voices<R: Recognizer>(
        self,
        recognizer: &R,
    ) -> Result<Option<SampledVoices<'_, R>>> {
        if self.speech_seconds() < LEAST_SECONDS {
            return Ok(None);
        }
        let mut voices = SampledVoices {
            recognizer,
            pieces: self.kept,
            speech: Speech::default(),
            block: OnceCell::new(),
        };
        if recognizer.segmenter().mel().settings() == sonoid_vad::plan().settings() {
            for piece in &voices.pieces {
                let next = Speech::new(piece.energies(), piece.is_speech())?;
                voices.speech.append(&next);
            }
        } else {
            voices.speech = voices.block()?.speech()?;
        }
        Ok(Some(voices))
    }

    fn speech_seconds(&self) -> f32 {
        self.kept.iter().map(Piece::speech_seconds).sum()
    }
}

pub(super) struct SampledVoices<'a, R> {
    recognizer: &'a R,
    pieces: Vec<Piece>,
    speech: Speech,
    /// Most recordings are plainly of one voice, and need none.
    block: OnceCell<Block<'a, R>>,
}

impl<'a, R: Recognizer> SampledVoices<'a, R> {
    pub(super) fn warning(&self, recording: &str) -> Result<Option<Warning>> {
        let embed = |groups: &[Vec<usize>]| self.block()?.embed(&self.speech, groups);
        let voices = count_distinct(&self.speech, embed)?;
        Ok((voices > 1).then(|| Warning::SeveralVoices {
            recording: recording.into(),
            voices,
        }))
    }

    /// Each voice's share of the speech and what `task` makes of its pieces, or nothing if there is
    /// only one voice.
    pub(super) fn map<T: Send>(
        &self,
        task: impl Fn(Vec<Piece>) -> Result<T> + Sync,
    ) -> Result<Vec<(f32, T)>> {
        let mut diarizer = Diarizer::new(None);
        let embed = |groups: &[Vec<usize>]| self.block()?.embed(&self.speech, groups);
        diarizer.push(&self.speech, embed)?;
        let labels = diarizer.finish().concat();
        let mut voices = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
        (0..labels.len()).for_each(|segment| voices[labels[segment]].push(segment));
        if voices.len() < 2 {
            return Ok(Vec::new());
        }
        let results = self.block()?.map(&self.speech, &voices, task)?;
        let shares = voices
            .iter()
            .map(|it| it.len() as f32 / labels.len() as f32);
        Ok(shares.zip(results).collect())
    }

    fn block(&self) -> Result<&Block<'a, R>> {
        if let Some(block) = self.block.get() {
            return Ok(block);
        }
        let samples = Vec::from_iter(self.pieces.iter().map(Piece::samples)).concat();
        let block = Block::new(self.recognizer, &samples)?;
        Ok(self.block.get_or_init(|| block))
    }
}
