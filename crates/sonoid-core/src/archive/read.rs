//! Checking an archive, and taking records out of it.

use std::{collections::BTreeMap, ops::Range};

use crc32fast::Hasher;
use safetensors::{Dtype, tensor::Metadata};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{CHECKSUM, MAX_HEADER, METADATA_KEY, PREFIX, SIGNATURE, Source, source::has_signature};
use crate::{ArchiveKind, Error, GalleryFault, Record, Result, record::Tensor};

/// The most bytes that are held at once for the checksum.
const CHUNK: usize = 1 << 16;

/// The container of Sonoid's files: the arrays of several [`Record`]s, each under its owner's name.
///
/// Their settings go in a JSON *manifest* of the caller's design, which has a `version` and a
/// [`kind`](ArchiveKind). An [`ArchiveWriter`](crate::ArchiveWriter) makes one.
#[derive(Debug)]
pub struct Archive<'a> {
    source: &'a Source<'a>,
    arrays_by_owner: BTreeMap<String, Vec<StoredArray>>,
}

#[derive(Debug)]
struct StoredArray {
    name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    place: Range<usize>,
    /// The running checksum before and after it, which shows if the file is changed in between.
    checksums: [u32; 2],
}

impl<'a> Archive<'a> {
    /// Checks all bytes, and gives the archive, its manifest and its checksum.
    ///
    /// # Errors
    ///
    /// A [`GalleryFault`] if the bytes are foreign, cut off, damaged, not of the `wanted` kind, or
    /// above `newest_version`. Also if a file cannot be read.
    pub fn read<M: DeserializeOwned>(
        source: &'a Source<'a>,
        wanted: ArchiveKind,
        newest_version: u64,
    ) -> Result<(Self, M, u32)> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(default)]
            kind: ArchiveKind,
            version: u64,
        }

        let (metadata, data_start, mut running) = read_header(source)?;
        let keys = metadata.metadata().as_ref();
        let text = keys.and_then(|keys| keys.get(METADATA_KEY));
        let text = text.ok_or(GalleryFault::Foreign)?;
        let Versioned { kind, version } = serde_json::from_str(text).map_err(Error::damaged)?;
        if kind != wanted {
            return Err(GalleryFault::OtherKind(kind).into());
        }
        if version > newest_version {
            return Err(GalleryFault::Newer { version }.into());
        }
        let mut tensors = Vec::from_iter(metadata.tensors());
        tensors.sort_by_key(|(_, info)| info.data_offsets);
        let (mut arrays_by_owner, mut stored) = (BTreeMap::<_, Vec<_>>::new(), None);
        for (name, info) in tensors {
            let place = data_start + info.data_offsets.0..data_start + info.data_offsets.1;
            if name == CHECKSUM {
                stored = Some(source.part(place)?);
                continue;
            }
            let before = running;
            for start in place.clone().step_by(CHUNK) {
                let end = place.end.min(start.saturating_add(CHUNK));
                running = continued(running, &source.part(start..end)?);
            }
            if let Some((owner, name)) = name.split_once('/') {
                let owned = arrays_by_owner.entry(owner.to_owned()).or_default();
                owned.push(StoredArray {
                    name: name.into(),
                    dtype: info.dtype,
                    shape: info.shape.clone(),
                    place,
                    checksums: [before, running],
                });
            }
        }
        if *stored.ok_or_else(|| Error::damaged("it has no checksum"))? != running.to_le_bytes() {
            return Err(Error::damaged("its checksum does not match"));
        }
        let manifest = serde_json::from_str(text).map_err(Error::damaged)?;
        let archive = Self {
            source,
            arrays_by_owner,
        };
        Ok((archive, manifest, running))
    }

    /// The record of `owner`'s arrays and of its `settings`.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has changed since it was checked.
    pub fn take(&mut self, owner: &str, settings: Value) -> Result<Record<'a>> {
        let mut tensors = BTreeMap::new();
        for array in self.arrays_by_owner.remove(owner).unwrap_or_default() {
            let (bytes, [before, after]) = (self.source.part(array.place)?, array.checksums);
            if continued(before, &bytes) != after {
                return Err(Error::damaged("it changed while it was read"));
            }
            let (dtype, shape) = (array.dtype, array.shape);
            tensors.insert(
                array.name,
                Tensor {
                    dtype,
                    shape,
                    bytes,
                },
            );
        }
        Ok(Record { settings, tensors })
    }
}

fn continued(checksum: u32, bytes: &[u8]) -> u32 {
    let mut hasher = Hasher::new_with_initial(checksum);
    hasher.update(bytes);
    hasher.finalize()
}

/// The safetensors header, checked against the length of the file, its end and its checksum.
fn read_header(source: &Source<'_>) -> Result<(Metadata, usize, u32)> {
    let start = source.part(0..PREFIX + SIGNATURE.len())?;
    let Some(&prefix) = start
        .first_chunk()
        .filter(|_| start.get(PREFIX) == Some(&b'{'))
    else {
        return Err(GalleryFault::Foreign.into());
    };
    let end = PREFIX + u64::from_le_bytes(prefix).min(MAX_HEADER as u64 + 1) as usize;
    let header = source.part(0..end)?;
    let detail = match serde_json::from_slice::<Metadata>(&header[PREFIX..]) {
        _ if end > PREFIX + MAX_HEADER => "its header is too large".into(),
        Ok(metadata) if end.checked_add(metadata.data_len()) == Some(source.len()) => {
            return Ok((metadata, end, continued(0, &header)));
        }
        Ok(_) => "its length is not what its header says".into(),
        Err(error) => error.to_string(),
    };
    if !has_signature(&start) {
        return Err(GalleryFault::Foreign.into());
    }
    if is_cut_off(source)? {
        let length = source.len();
        return Err(GalleryFault::CutOff { length }.into());
    }
    Err(GalleryFault::Damaged(detail).into())
}

/// It does not trust the stated length of the header.
fn is_cut_off(source: &Source<'_>) -> Result<bool> {
    let body = source.part(PREFIX..PREFIX + MAX_HEADER)?;
    let mut values = serde_json::Deserializer::from_slice(&body).into_iter::<Metadata>();
    Ok(match values.next() {
        Some(Ok(header)) => {
            // Spaces pad the header, so that the arrays are aligned.
            let padded = values.byte_offset().next_multiple_of(PREFIX);
            padded.saturating_add(header.data_len()) > source.len() - PREFIX
        }
        Some(Err(error)) => error.is_eof() && body.len() < MAX_HEADER,
        None => true,
    })
}
