//! The speakers of a gallery file or of an export.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonoid_core::Archive;

use super::{Gallery, speakers::check_name};
use crate::{Error, Persistent, Result};

/// A speaker in a manifest. Their arrays are stored under the entry's index.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) name: String,
    voiceprint: Value,
}

impl<R: Persistent> Gallery<R> {
    pub(super) fn to_entries<'a, 'n>(
        &'a self,
        names: impl Iterator<Item = &'n str>,
        archive: &mut Archive<'a>,
    ) -> Result<Vec<Entry>> {
        let entry = |(index, name): (usize, &str)| {
            let record = self.recognizer.voiceprint_to_record(self.get(name)?)?;
            Ok(Entry {
                name: name.into(),
                voiceprint: archive.put(&index.to_string(), record),
            })
        };
        names.enumerate().map(entry).collect()
    }

    pub(super) fn add_entries(
        &mut self,
        entries: Vec<Entry>,
        archive: &mut Archive<'_>,
    ) -> Result<()> {
        for (index, Entry { name, voiceprint }) in entries.into_iter().enumerate() {
            check_name(&name)?;
            if self.voiceprints.contains_key(&*name) {
                return Err(Error::AlreadyEnrolled(name));
            }
            let record = archive.take(&index.to_string(), voiceprint);
            let voiceprint = self.recognizer.voiceprint_from_record(&record)?;
            self.put(&name, voiceprint.into());
        }
        Ok(())
    }
}
