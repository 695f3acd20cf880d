//! Records as bytes: a safetensors file with a manifest and a checksum.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use safetensors::{
    Dtype, SafeTensorError, SafeTensors, View,
    tensor::{Metadata, TensorInfo},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{ArchiveKind, Error, GalleryFault, Record, Result, record::Tensor};

/// All metadata is under one key, because safetensors writes several in no fixed order.
const METADATA_KEY: &str = "sonoid";
const CHECKSUM: &str = "checksum";
/// The bytes that give the length of the JSON header.
const PREFIX: usize = 8;
/// What follows them in every archive.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"sonoid":"#;

/// The container of Sonoid's files: the arrays of several [`Record`]s, each under its owner's name.
///
/// Their settings go in a JSON *manifest* of the caller's design, which has a `version` and a
/// [`kind`](ArchiveKind).
#[derive(Debug, Default)]
pub struct Archive<'a> {
    tensors_by_owner: BTreeMap<String, BTreeMap<String, Tensor<'a>>>,
}

impl<'a> Archive<'a> {
    /// Keeps a record's arrays, and returns its settings. `owner` must hold no slash.
    pub fn put(&mut self, owner: &str, record: Record<'a>) -> Value {
        self.tensors_by_owner.insert(owner.into(), record.tensors);
        record.settings
    }

    /// The inverse of [`put`](Self::put).
    pub fn take(&mut self, owner: &str, settings: Value) -> Record<'a> {
        let tensors = self.tensors_by_owner.remove(owner).unwrap_or_default();
        Record { settings, tensors }
    }

    /// The bytes and their checksum. Equal contents give equal bytes.
    ///
    /// # Errors
    ///
    /// If the manifest cannot be written as JSON, or is too large.
    pub fn write(self, manifest: &impl Serialize) -> Result<(Vec<u8>, u32)> {
        let blank_checksum = Tensor {
            dtype: Dtype::U8,
            shape: vec![4],
            bytes: Cow::Borrowed(&[0; 4]),
        };
        let mut tensors = vec![(CHECKSUM.to_owned(), blank_checksum)];
        for (owner, owned) in self.tensors_by_owner {
            let named = |(name, tensor)| (format!("{owner}/{name}"), tensor);
            tensors.extend(owned.into_iter().map(named));
        }
        let manifest = serde_json::to_string(manifest).map_err(Error::damaged)?;
        let metadata = [(METADATA_KEY.to_owned(), manifest)].into_iter().collect();
        let mut bytes = safetensors::serialize(tensors, Some(metadata)).map_err(Error::damaged)?;
        let place = Layout::read(&bytes)?.checksum_place()?;
        let checksum = checksum(&bytes, &place);
        bytes[place].copy_from_slice(&checksum.to_le_bytes());
        Ok((bytes, checksum))
    }

    /// The inverse of [`write`](Self::write): the archive, its manifest and its checksum.
    ///
    /// # Errors
    ///
    /// A [`GalleryFault`] if the bytes are foreign, cut off, damaged, not of the `wanted` kind, or
    /// above `newest_version`.
    pub fn read<M: DeserializeOwned>(
        bytes: &'a [u8],
        wanted: ArchiveKind,
        newest_version: u64,
    ) -> Result<(Self, M, u32)> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(default)]
            kind: ArchiveKind,
            version: u64,
        }

        let layout = Layout::read(bytes)?;
        let text = layout.manifest()?;
        let Versioned { kind, version } = serde_json::from_str(text).map_err(Error::damaged)?;
        if kind != wanted {
            return Err(GalleryFault::OtherKind(kind).into());
        }
        if version > newest_version {
            return Err(GalleryFault::Newer { version }.into());
        }
        let place = layout.checksum_place()?;
        let checksum = checksum(bytes, &place);
        if bytes[place] != checksum.to_le_bytes() {
            return Err(Error::damaged("its checksum does not match"));
        }
        let mut archive = Self::default();
        for (name, info) in layout.metadata.tensors() {
            if let Some((owner, name)) = name.split_once('/') {
                let tensor = Tensor {
                    dtype: info.dtype,
                    shape: info.shape.clone(),
                    bytes: Cow::Borrowed(&bytes[layout.place(info)]),
                };
                let owned = archive.tensors_by_owner.entry(owner.to_owned());
                owned.or_default().insert(name.to_owned(), tensor);
            }
        }
        let manifest = serde_json::from_str(text).map_err(Error::damaged)?;
        Ok((archive, manifest, checksum))
    }

    /// Whether the bytes start as an archive does, as far as they go.
    pub fn has_signature(bytes: &[u8]) -> bool {
        bytes.len() > PREFIX && bytes[PREFIX..].iter().zip(SIGNATURE).all(|(a, b)| a == b)
    }
}

/// The safetensors header, checked against the length of the file.
struct Layout {
    data_start: usize,
    metadata: Metadata,
}

impl Layout {
    fn read(bytes: &[u8]) -> Result<Self> {
        match SafeTensors::read_metadata(bytes) {
            Ok((header_length, metadata)) => Ok(Self {
                data_start: PREFIX + header_length,
                metadata,
            }),
            Err(error) => Err(diagnose(bytes, &error).into()),
        }
    }

    fn manifest(&self) -> Result<&str> {
        let keys = self.metadata.metadata().as_ref();
        let manifest = keys.and_then(|keys| keys.get(METADATA_KEY));
        Ok(manifest.ok_or(GalleryFault::Foreign)?)
    }

    fn place(&self, info: &TensorInfo) -> Range<usize> {
        let (start, end) = info.data_offsets;
        self.data_start + start..self.data_start + end
    }

    fn checksum_place(&self) -> Result<Range<usize>> {
        let info = self.metadata.info(CHECKSUM);
        Ok(self.place(info.ok_or_else(|| Error::damaged("it has no checksum"))?))
    }
}

/// Says why bytes are not valid safetensors.
fn diagnose(bytes: &[u8], error: &SafeTensorError) -> GalleryFault {
    if !Archive::has_signature(bytes) {
        return GalleryFault::Foreign;
    }
    let body = &bytes[PREFIX..];
    let mut values = serde_json::Deserializer::from_slice(body).into_iter::<Metadata>();
    let is_cut_off = match values.next() {
        Some(Ok(header)) => {
            // Spaces pad the header, so that the arrays are aligned.
            let padded = values.byte_offset().next_multiple_of(PREFIX);
            padded.saturating_add(header.data_len()) > body.len()
        }
        Some(Err(error)) => error.is_eof(),
        None => true,
    };
    if is_cut_off {
        let length = bytes.len();
        return GalleryFault::CutOff { length };
    }
    GalleryFault::Damaged(error.to_string())
}

/// The CRC-32 of every byte but its own.
fn checksum(bytes: &[u8], place: &Range<usize>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[..place.start]);
    hasher.update(&bytes[place.end..]);
    hasher.finalize()
}

impl View for Tensor<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}
