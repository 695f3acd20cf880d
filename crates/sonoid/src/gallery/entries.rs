//! The speakers of a gallery file or of an export.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonoid_core::{Archive, ArchiveWriter};

use super::{
    Gallery, names,
    register::Member,
    summary::{StoredSummary, Summary},
};
use crate::{Error, Persistent, Result};

/// A speaker in a manifest. Their arrays are stored under the entry's index.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) name: String,
    voiceprint: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<StoredSummary>,
}

impl<R: Persistent> Gallery<R> {
    pub(super) fn to_entries<'a, 'n>(
        &'a self,
        names: impl Iterator<Item = &'n str>,
        archive: &mut ArchiveWriter<'a>,
    ) -> Result<Vec<Entry>> {
        let entry = |(index, name): (usize, &str)| {
            let (voiceprint, summary) = self.store(name, &index.to_string(), archive)?;
            Ok(Entry {
                name: name.into(),
                voiceprint,
                summary,
            })
        };
        names.enumerate().map(entry).collect()
    }

    pub(super) fn add_entries(
        &mut self,
        entries: Vec<Entry>,
        archive: &mut Archive<'_>,
    ) -> Result<()> {
        for (index, entry) in entries.into_iter().enumerate() {
            names::check(&entry.name)?;
            if self.voiceprints.exact(&entry.name).is_some() {
                return Err(Error::AlreadyEnrolled(entry.name));
            }
            let stored = (entry.voiceprint, entry.summary);
            let member = self.restore(stored, &index.to_string(), archive)?;
            self.put(entry.name.into(), member);
        }
        Ok(())
    }

    /// Puts a speaker's arrays under `owner`, and gives what goes in the manifest.
    pub(super) fn store<'a>(
        &'a self,
        name: &str,
        owner: &str,
        archive: &mut ArchiveWriter<'a>,
    ) -> Result<(Value, Option<StoredSummary>)> {
        let (_, member) = self.find(name)?;
        let record = || self.recognizer.voiceprint_to_record(&member.voiceprint);
        Ok((
            archive.put(owner, record)?,
            member.summary.put(owner, archive)?,
        ))
    }

    /// The inverse of [`store`](Self::store).
    pub(super) fn restore(
        &self,
        (settings, summary): (Value, Option<StoredSummary>),
        owner: &str,
        archive: &mut Archive<'_>,
    ) -> Result<Member<R::Voiceprint>> {
        let record = archive.take(owner, settings)?;
        Ok(Member {
            voiceprint: self.recognizer.voiceprint_from_record(&record)?.into(),
            summary: Summary::take(owner, archive, summary)?.into(),
        })
    }
}
