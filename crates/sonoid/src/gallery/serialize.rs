//! Results as data, with the keys that `docs/command.md` lists.

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{Candidate, Decision, Identification, Speaker, Verification};
use crate::Warning;

/// Ends a result with the key `warnings`, if there are any.
fn end_with_warnings<S: SerializeStruct>(
    mut fields: S,
    warnings: &[Warning],
) -> Result<S::Ok, S::Error> {
    match warnings {
        [] => fields.skip_field("warnings")?,
        _ => fields.serialize_field("warnings", warnings)?,
    }
    fields.end()
}

impl Serialize for Speaker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = 3 + usize::from(!self.warnings().is_empty());
        let mut fields = serializer.serialize_struct("Speaker", count)?;
        fields.serialize_field("speaker", self.name())?;
        fields.serialize_field("speech_seconds", &self.speech_seconds())?;
        fields.serialize_field("enough", &self.has_enough_speech())?;
        end_with_warnings(fields, self.warnings())
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Candidate", 2)?;
        fields.serialize_field("speaker", self.speaker())?;
        fields.serialize_field("score", &self.score())?;
        fields.end()
    }
}

/// Only its kind: `known`, `unknown`, `no-speech` or `closed-set`.
impl Serialize for Decision<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::Known(_) => "known",
            Self::Unknown => "unknown",
            Self::NoSpeech => "no-speech",
            Self::ClosedSet(_) => "closed-set",
        })
    }
}

impl Serialize for Identification {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = 4 + usize::from(!self.warnings().is_empty());
        let mut fields = serializer.serialize_struct("Identification", count)?;
        fields.serialize_field("decision", &self.decision())?;
        fields.serialize_field("speaker", &self.decision().speaker())?;
        fields.serialize_field("speech_seconds", &self.speech_seconds())?;
        fields.serialize_field("ranking", self.ranking())?;
        end_with_warnings(fields, self.warnings())
    }
}

impl Serialize for Verification {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = 4 + usize::from(!self.warnings().is_empty());
        let mut fields = serializer.serialize_struct("Verification", count)?;
        fields.serialize_field("accepted", &self.is_accepted())?;
        fields.serialize_field("score", &self.score())?;
        fields.serialize_field("threshold", &self.threshold())?;
        fields.serialize_field("speech_seconds", &self.speech_seconds())?;
        end_with_warnings(fields, self.warnings())
    }
}
