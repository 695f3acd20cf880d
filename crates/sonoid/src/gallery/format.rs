//! A gallery as bytes: format version 1, as `docs/format.md` describes it.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use safetensors::{
    Dtype, SafeTensorError, SafeTensors, View,
    tensor::{Metadata, TensorInfo},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonoid_scoring::calibration::Calibration;

use super::{Gallery, speakers::check_name};
use crate::{Error, GalleryFault, Persistent, Record, Result, record::Tensor};

const VERSION: u64 = 1;
/// All metadata is under one key, because safetensors writes several in no fixed order.
const METADATA_KEY: &str = "sonoid";
const CHECKSUM: &str = "checksum";
const RECOGNIZER: &str = "recognizer";
/// The bytes that give the length of the JSON header.
const PREFIX: usize = 8;
/// What follows them in every gallery.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"sonoid":"#;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u64,
    recognizer: Value,
    calibration: Option<Calibration>,
    speakers: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    voiceprint: Value,
}

impl Gallery {
    /// The inverse of [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidGallery`], which tells damaged, cut-off, foreign and newer bytes apart.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_custom(bytes)
    }
}

impl<R: Persistent> Gallery<R> {
    /// The contents of a gallery file: recipe, background model, calibration and voiceprints, but
    /// no audio. Equal galleries give equal bytes.
    ///
    /// # Errors
    ///
    /// If the recogniser cannot be stored.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.encode()?.0)
    }

    /// [`from_bytes`](Gallery::from_bytes) for a gallery of your own recogniser.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Gallery::from_bytes).
    pub fn from_bytes_custom(bytes: &[u8]) -> Result<Self> {
        Contents::parse(bytes)?.into_gallery()
    }

    /// The bytes and their checksum.
    pub(super) fn encode(&self) -> Result<(Vec<u8>, u32)> {
        let blank_checksum = Tensor {
            dtype: Dtype::U8,
            shape: vec![4],
            bytes: Cow::Borrowed(&[0; 4]),
        };
        let mut tensors = vec![(CHECKSUM.to_owned(), blank_checksum)];
        let recognizer = unpack(self.recognizer.to_record()?, RECOGNIZER, &mut tensors);
        let mut speakers = Vec::with_capacity(self.voiceprints.len());
        for (index, (name, voiceprint)) in self.voiceprints.iter().enumerate() {
            let record = self.recognizer.voiceprint_to_record(voiceprint)?;
            speakers.push(Entry {
                name: name.to_string(),
                voiceprint: unpack(record, &index.to_string(), &mut tensors),
            });
        }
        let manifest = Manifest {
            version: VERSION,
            recognizer,
            calibration: self.calibration.clone(),
            speakers,
        };
        let manifest = serde_json::to_string(&manifest).map_err(Error::damaged)?;
        let metadata = [(METADATA_KEY.to_owned(), manifest)].into_iter().collect();
        let mut bytes = safetensors::serialize(tensors, Some(metadata)).map_err(Error::damaged)?;
        let place = Layout::read(&bytes)?.checksum_place()?;
        let checksum = checksum(&bytes, &place);
        bytes[place].copy_from_slice(&checksum.to_le_bytes());
        Ok((bytes, checksum))
    }
}

/// Moves a record's arrays into `tensors`, under its owner's name, and returns its settings.
fn unpack<'a>(record: Record<'a>, owner: &str, tensors: &mut Vec<(String, Tensor<'a>)>) -> Value {
    let named = |(name, tensor)| (format!("{owner}/{name}"), tensor);
    tensors.extend(record.tensors.into_iter().map(named));
    record.settings
}

/// A file whose version and checksum are good.
pub(super) struct Contents<'a> {
    manifest: Manifest,
    tensors_by_owner: BTreeMap<String, BTreeMap<String, Tensor<'a>>>,
    #[cfg_attr(not(feature = "files"), expect(dead_code))]
    pub(super) checksum: u32,
}

impl<'a> Contents<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let layout = Layout::read(bytes)?;
        let text = layout.manifest()?;
        let Versioned { version } = serde_json::from_str(text).map_err(Error::damaged)?;
        if version > VERSION {
            return Err(GalleryFault::Newer { version }.into());
        }
        let place = layout.checksum_place()?;
        let checksum = checksum(bytes, &place);
        if bytes[place] != checksum.to_le_bytes() {
            return Err(Error::damaged("its checksum does not match"));
        }
        let mut tensors_by_owner = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (name, info) in layout.metadata.tensors() {
            if let Some((owner, name)) = name.split_once('/') {
                let tensor = Tensor {
                    dtype: info.dtype,
                    shape: info.shape.clone(),
                    bytes: Cow::Borrowed(&bytes[layout.place(info)]),
                };
                let owned = tensors_by_owner.entry(owner.to_owned()).or_default();
                owned.insert(name.to_owned(), tensor);
            }
        }
        Ok(Self {
            manifest: serde_json::from_str(text).map_err(Error::damaged)?,
            tensors_by_owner,
            checksum,
        })
    }

    #[cfg(feature = "files")]
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.manifest.speakers.iter().map(|entry| &*entry.name)
    }

    pub(super) fn into_gallery<R: Persistent>(self) -> Result<Gallery<R>> {
        // Whatever a stage finds wrong with stored values, it is the file that is at fault.
        self.assemble().map_err(|error| match error {
            Error::InvalidGallery { .. } => error,
            other => Error::damaged(other),
        })
    }

    fn assemble<R: Persistent>(mut self) -> Result<Gallery<R>> {
        let mut record = |owner: &str, settings| Record {
            settings,
            tensors: self.tensors_by_owner.remove(owner).unwrap_or_default(),
        };
        let recognizer = R::from_record(&record(RECOGNIZER, self.manifest.recognizer))?;
        let mut gallery = Gallery::new(recognizer);
        if self.manifest.calibration.is_some() && !gallery.recognizer.has_background() {
            return Err(gallery.closed_set());
        }
        gallery.calibration = self.manifest.calibration;
        for (index, Entry { name, voiceprint }) in self.manifest.speakers.into_iter().enumerate() {
            check_name(&name)?;
            if gallery.voiceprints.contains_key(&*name) {
                return Err(Error::AlreadyEnrolled(name));
            }
            let record = record(&index.to_string(), voiceprint);
            let voiceprint = gallery.recognizer.voiceprint_from_record(&record)?;
            gallery.insert(&name, voiceprint);
        }
        Ok(gallery)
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

/// Whether the bytes start as a gallery does, as far as they go.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.len() > PREFIX && bytes[PREFIX..].iter().zip(SIGNATURE).all(|(a, b)| a == b)
}

/// Says why bytes are not valid safetensors.
fn diagnose(bytes: &[u8], error: &SafeTensorError) -> GalleryFault {
    if !has_signature(bytes) {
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
