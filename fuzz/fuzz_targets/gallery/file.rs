//! A gallery file or a voiceprint, taken apart and put together by the rules of `docs/format.md`.

use arbitrary::Arbitrary;
use serde_json::{Value, json};
use sonoid_fuzz::{JsonEdit, Real, edit_json};

const METADATA: &str = "__metadata__";
/// The bytes that give the length of the header.
const PREFIX: usize = 8;

#[derive(Clone)]
pub struct File {
    pub manifest: Value,
    /// The type, shape and place of each array.
    header: Value,
    data: Vec<u8>,
}

/// Writes one value over a run of an array.
#[derive(Arbitrary, Debug)]
pub struct ArrayEdit {
    array: u8,
    start: u8,
    /// `None` runs to the end.
    length: Option<u8>,
    value: Real,
    /// Reaches the range of `f64`.
    power: u8,
}

impl File {
    pub fn of(bytes: &[u8]) -> Self {
        let (length, body) = bytes.split_first_chunk::<PREFIX>().unwrap();
        let (header, data) = body.split_at(u64::from_le_bytes(*length) as usize);
        let mut header: Value = serde_json::from_slice(header).unwrap();
        let metadata = header.as_object_mut().unwrap().remove(METADATA).unwrap();
        Self {
            manifest: serde_json::from_str(metadata["sonoid"].as_str().unwrap()).unwrap(),
            header,
            data: data.into(),
        }
    }

    pub fn edit_array(&mut self, edit: &ArrayEdit) {
        let arrays = self.header.as_object().unwrap().values();
        let array = arrays.cycle().nth(edit.array.into()).unwrap();
        let value = edit.value.get();
        let wide = f64::from(value).powi(1 + i32::from(edit.power % 8));
        let value: &[u8] = match array["dtype"].as_str() {
            Some("F64") => &wide.to_le_bytes(),
            Some("F32") => &value.to_le_bytes(),
            _ => &(value as i8).to_le_bytes(),
        };
        self.data[place(array)]
            .chunks_exact_mut(value.len())
            .skip(edit.start.into())
            .take(edit.length.map_or(usize::MAX, usize::from))
            .for_each(|element| element.copy_from_slice(value));
    }

    /// The bytes, with a checksum that is taken after the edits and the damage.
    pub fn into_bytes(mut self, edits: &[JsonEdit], damage: impl FnOnce(&mut [u8])) -> Vec<u8> {
        let checksum = place(&self.header["checksum"]);
        edit_json(&mut self.header, edits);
        if self.header.is_object() {
            self.header[METADATA] = json!({ "sonoid": self.manifest.to_string() });
        }
        let header = self.header.to_string().into_bytes();
        let length: [u8; PREFIX] = (header.len() as u64).to_le_bytes();
        let mut bytes = [&length, &header[..], &self.data].concat();
        damage(&mut bytes);

        let (before, rest) = bytes.split_at_mut(PREFIX + header.len() + checksum.start);
        let (checksum, after) = rest.split_at_mut(checksum.len());
        let sum = crc32fast::hash(&[before, after].concat());
        checksum.copy_from_slice(&sum.to_le_bytes());
        bytes
    }
}

fn place(array: &Value) -> std::ops::Range<usize> {
    let offset = |index: usize| array["data_offsets"][index].as_u64().unwrap() as usize;
    offset(0)..offset(1)
}
