//! What a [`Gallery`](crate::Gallery) asks of a recogniser.

use crate::{Audio, Record, Result, ScoreRule};

/// Turns recordings into voiceprints, and scores samples against them.
///
/// A recogniser is immutable and knows nothing of names, decisions or files: a
/// [`Gallery`](crate::Gallery) adds those to any implementation.
pub trait Recognizer: Send + Sync {
    /// What is kept of one speaker.
    type Voiceprint: Send + Sync;
    /// Voiceprints laid out for fast scoring.
    type Roster: Send + Sync;

    /// The rate, in hertz, of the samples that a [`Scorer`] takes.
    fn sample_rate(&self) -> u32;

    /// Whether scores are relative to speakers in general. Only then can they be calibrated to
    /// accept or reject a speaker.
    fn has_background(&self) -> bool;

    /// Makes a voiceprint from `recordings`, and from all that went into `earlier`.
    ///
    /// The result must not depend on the order of the recordings.
    ///
    /// # Errors
    ///
    /// If a recording cannot be read or holds too little speech.
    fn enroll(
        &self,
        earlier: Option<&Self::Voiceprint>,
        recordings: &[Audio],
    ) -> Result<Self::Voiceprint>;

    /// The seconds of speech that went into a voiceprint.
    fn speech_seconds(&self, voiceprint: &Self::Voiceprint) -> f32;

    /// Prepares one or more voiceprints for scoring.
    ///
    /// # Errors
    ///
    /// If a voiceprint was made by a recogniser of another shape.
    fn roster(&self, voiceprints: &[&Self::Voiceprint]) -> Result<Self::Roster>;

    /// Starts scoring a recording, with `rule` in place of the recogniser's own if it is given.
    ///
    /// # Errors
    ///
    /// If the rule is invalid, or the recogniser has no frame scores to apply it to.
    fn scorer<'a>(
        &'a self,
        roster: &'a Self::Roster,
        rule: Option<&dyn ScoreRule>,
    ) -> Result<Box<dyn Scorer + 'a>>;
}

/// Scores one recording against a roster, in constant memory.
pub trait Scorer: Send {
    /// Takes the next finite mono samples. How they are cut into calls must not matter.
    ///
    /// # Errors
    ///
    /// If a stage of the recogniser fails.
    fn push(&mut self, samples: &[f32]) -> Result<()>;

    /// The scores if the recording ended here. More samples may follow.
    ///
    /// # Errors
    ///
    /// If a stage of the recogniser fails.
    fn evidence(&self) -> Result<Evidence>;
}

/// What a [`Scorer`] has found. The default value means no speech.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// One for each voiceprint, in the roster's order; empty if there was no speech to score.
    pub comparisons: Vec<Comparison>,
    /// The seconds of speech that were scored.
    pub speech_seconds: f32,
    /// The estimated ratio of speech to noise.
    pub snr_db: f32,
}

/// How well a recording matches one voiceprint.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comparison {
    /// Higher is more alike. It must be finite, and should not grow with the recording's length.
    pub score: f32,
    /// The share of the recogniser's bands that both sides have: 1 unless one is band-limited.
    pub bandwidth: f32,
}

/// A recogniser that can be stored in a gallery file, with its voiceprints.
///
/// Records come from files, so reading one must check everything that scoring relies on.
pub trait Persistent: Recognizer + Sized {
    /// Its recipe and background model.
    ///
    /// # Errors
    ///
    /// If its settings cannot be written as JSON.
    fn to_record(&self) -> Result<Record<'_>>;

    /// The inverse of [`to_record`](Self::to_record).
    ///
    /// # Errors
    ///
    /// If the record does not describe a valid recogniser of this type.
    fn from_record(record: &Record<'_>) -> Result<Self>;

    /// One speaker.
    ///
    /// # Errors
    ///
    /// If its settings cannot be written as JSON.
    fn voiceprint_to_record<'a>(&self, voiceprint: &'a Self::Voiceprint) -> Result<Record<'a>>;

    /// The inverse of [`voiceprint_to_record`](Self::voiceprint_to_record).
    ///
    /// # Errors
    ///
    /// If the record does not describe a voiceprint of this recogniser.
    fn voiceprint_from_record(&self, record: &Record<'_>) -> Result<Self::Voiceprint>;
}
