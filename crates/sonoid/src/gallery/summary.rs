//! What a gallery keeps of a speaker's audio beside the voiceprint. No score depends on it.

use std::collections::BTreeSet;

use ndarray::{Array1, ArrayView1};
use serde::{Deserialize, Serialize};
use sonoid_core::{Archive, ArchiveWriter};
use twox_hash::XxHash64;

use super::acoustics::Acoustics;
use crate::{Piece, Record, Result};

/// It is empty for a speaker from format version 1.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Summary {
    /// The [`hash`] of each piece that went into the voiceprint.
    pub(super) pieces: BTreeSet<u64>,
    /// The direction of the enrolments' embeddings; empty if the model has none.
    pub(super) embedding: Vec<i8>,
    pub(super) acoustics: Acoustics,
}

/// A summary in a manifest, with the lengths of its arrays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredSummary {
    pieces: usize,
    embedding: usize,
    acoustics: Acoustics,
}

pub(super) fn hash(piece: &Piece) -> u64 {
    XxHash64::oneshot(0, bytemuck::cast_slice(piece.samples()))
}

impl Summary {
    /// Stores its arrays beside those of the speaker `owner`, unless it is empty.
    pub(super) fn put<'a>(
        &'a self,
        owner: &str,
        archive: &mut ArchiveWriter<'a>,
    ) -> Result<Option<StoredSummary>> {
        if *self == Self::default() {
            return Ok(None);
        }
        archive.put(&format!("{owner}.summary"), || {
            let hashes = Array1::from_iter(self.pieces.iter().flat_map(|hash| hash.to_le_bytes()));
            let record = Record::new(&())?.with_copy("pieces", &hashes);
            Ok(record.with("embedding", ArrayView1::from(&self.embedding)))
        })?;
        Ok(Some(StoredSummary {
            pieces: size_of::<u64>() * self.pieces.len(),
            embedding: self.embedding.len(),
            acoustics: self.acoustics,
        }))
    }

    /// The inverse of [`put`](Self::put).
    pub(super) fn take(
        owner: &str,
        archive: &mut Archive<'_>,
        stored: Option<StoredSummary>,
    ) -> Result<Self> {
        let Some(stored) = stored else {
            return Ok(Self::default());
        };
        let record = archive.take(&format!("{owner}.summary"), ().into())?;
        let hashes = record.array::<u8, _>("pieces", stored.pieces)?.to_vec();
        let hashes = hashes.as_chunks().0.iter().copied();
        Ok(Self {
            pieces: hashes.map(u64::from_le_bytes).collect(),
            embedding: record.array("embedding", stored.embedding)?.to_vec(),
            acoustics: stored.acoustics,
        })
    }
}
