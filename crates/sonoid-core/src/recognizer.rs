//! What a gallery asks of a recogniser.

use crate::{Audio, Error, Piece, Pieces, Record, Result, Segmenter};

/// Turns voiced pieces into voiceprints, and scores other pieces against them.
///
/// A recogniser is immutable and knows nothing of names, decisions or files: `sonoid::Gallery`
/// adds those to any implementation.
///
/// ```text
/// enrolment   pieces --enroll_pieces--> Voiceprint --roster--> Roster --+
///                                                                       +--compare--> scores
/// test        pieces ---add_piece-----> Probe --------------------------+
/// ```
pub trait Recognizer: Send + Sync {
    /// What is kept of one speaker.
    type Voiceprint: Send + Sync;
    /// Voiceprints laid out for fast scoring.
    type Roster: Send + Sync + 'static;
    /// What is kept of a recording under test. The default has no pieces, and a clone goes on
    /// separately, so that live audio can be scored before it ends.
    type Probe: Default + Clone + Send + Sync + 'static;

    /// Cuts audio into the pieces that it takes, which states their rate and their length.
    fn segmenter(&self) -> &Segmenter;

    /// Whether scores are relative to speakers in general. Only then can they be calibrated to
    /// accept or reject a speaker.
    fn has_background(&self) -> bool;

    /// Makes a voiceprint from all of `pieces`, and from all that went into `earlier`.
    ///
    /// The result must not depend on the order of the pieces, nor memory on their number.
    ///
    /// # Errors
    ///
    /// If an item of `pieces` is an error, or they hold too little speech.
    fn enroll_pieces(
        &self,
        earlier: Option<&Self::Voiceprint>,
        pieces: Pieces<'_>,
    ) -> Result<Self::Voiceprint>;

    /// [`enroll_pieces`](Self::enroll_pieces) on [the pieces](Segmenter::read_enrollment) of
    /// whole recordings.
    ///
    /// # Errors
    ///
    /// If a recording cannot be read or holds too little speech.
    fn enroll(
        &self,
        earlier: Option<&Self::Voiceprint>,
        recordings: &[Audio],
    ) -> Result<Self::Voiceprint> {
        self.enroll_pieces(earlier, &mut self.segmenter().read_enrollment(recordings)?)
    }

    /// The seconds of speech that went into a voiceprint.
    fn speech_seconds(&self, voiceprint: &Self::Voiceprint) -> f32;

    /// What a piece of the speaker's enrolment scores, on average, against a voiceprint made
    /// without it. `None` if that is not known.
    ///
    /// A stranger in the enrolment's own setting scores a share of this, so a gallery that knows it
    /// names more of its speakers at the same false-accept rate.
    fn self_score(&self, _voiceprint: &Self::Voiceprint) -> Option<f32> {
        None
    }

    /// Prepares any number of voiceprints for scoring, even none.
    ///
    /// # Errors
    ///
    /// If a voiceprint was made by a recogniser of another shape.
    fn roster(&self, voiceprints: &[&Self::Voiceprint]) -> Result<Self::Roster>;

    /// Adds the next piece of a recording to its probe.
    ///
    /// # Errors
    ///
    /// If a stage of the recogniser fails.
    fn add_piece(&self, probe: &mut Self::Probe, piece: &Piece) -> Result<()>;

    /// [`add_piece`](Self::add_piece) and [`settle`](Self::settle) for each of `pieces`. A slow
    /// recogniser can share them among threads here.
    ///
    /// # Errors
    ///
    /// If an item of `pieces` is an error, or as those two.
    fn add_pieces(
        &self,
        probe: &mut Self::Probe,
        pieces: Pieces<'_>,
        roster: &Self::Roster,
    ) -> Result<()> {
        for piece in pieces {
            self.add_piece(probe, &piece?)?;
            self.settle(probe, roster)?;
        }
        Ok(())
    }

    /// Lets a probe that grows with each piece, as one of frames does, shrink to its scores against
    /// `roster`. Another roster may then be compared with later pieces only.
    ///
    /// A probe of fixed size needs nothing here.
    ///
    /// # Errors
    ///
    /// As [`compare`](Self::compare).
    fn settle(&self, _probe: &mut Self::Probe, _roster: &Self::Roster) -> Result<()> {
        Ok(())
    }

    /// A comparison for each voiceprint in the roster's order, or none if the probe holds nothing
    /// that can be scored.
    ///
    /// # Errors
    ///
    /// If the probe or the roster is another recogniser's, or a stage fails.
    fn compare(&self, probe: &Self::Probe, roster: &Self::Roster) -> Result<Vec<Comparison>>;

    /// The speaker embedding of all of `pieces`: a vector of unit length, whose cosine with
    /// another tells how alike the voices are. `None` if they hold nothing to make it from.
    ///
    /// # Errors
    ///
    /// If an item of `pieces` is an error. [`Error::NoEmbedding`] unless the model has one.
    fn embed(&self, _pieces: Pieces<'_>) -> Result<Option<Vec<f32>>> {
        Err(Error::NoEmbedding)
    }

    /// [`embed`](Self::embed) for the pieces of a probe, with which a large gallery picks the
    /// speakers who are worth scoring. It is for recognisers whose scores cost far more than a
    /// cosine, and whose probes do not [`settle`](Self::settle).
    ///
    /// # Errors
    ///
    /// [`Error::NoEmbedding`] for any other, whatever the probe.
    fn embed_probe(&self, _probe: &Self::Probe) -> Result<Option<Vec<f32>>> {
        Err(Error::NoEmbedding)
    }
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
