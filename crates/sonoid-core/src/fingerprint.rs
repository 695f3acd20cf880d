//! Telling models apart by their content.

use std::{fmt, hash::Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use twox_hash::XxHash64;

use crate::Record;

/// A hash of a model's settings and of every value in its arrays, written as 16 hexadecimal digits.
///
/// Voiceprints and embeddings can be compared only if their models' fingerprints are equal. It
/// guards against mistakes, not against forgery.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Record<'_> {
    /// The fingerprint of its settings and arrays.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = XxHash64::with_seed(0);
        hash_value(&mut hasher, &self.settings);
        for (name, tensor) in &self.tensors {
            hash_bytes(&mut hasher, name.as_bytes());
            hash_bytes(&mut hasher, tensor.dtype.to_string().as_bytes());
            hash_value(&mut hasher, &tensor.shape.clone().into());
            hash_bytes(&mut hasher, &tensor.bytes);
        }
        Fingerprint(hasher.finish())
    }
}

/// Hashes values and not JSON text, whose order of keys and spelling of numbers depend on the
/// version and the features of `serde_json`.
fn hash_value(hasher: &mut XxHash64, value: &Value) {
    let mut start = |tag: u8, word: u64| {
        hasher.write(&[tag]);
        hasher.write(&word.to_le_bytes());
    };
    match value {
        Value::Null => start(b'0', 0),
        Value::Bool(flag) => start(b'b', u64::from(*flag)),
        Value::Number(number) => match number.as_u64() {
            Some(whole) => start(b'u', whole),
            None => start(b'f', number.as_f64().map_or(0, f64::to_bits)),
        },
        Value::String(text) => hash_bytes(hasher, text.as_bytes()),
        Value::Array(items) => {
            start(b'[', items.len() as u64);
            items.iter().for_each(|item| hash_value(hasher, item));
        }
        Value::Object(fields) => {
            start(b'{', fields.len() as u64);
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|&(key, _)| key);
            for (key, value) in fields {
                hash_bytes(hasher, key.as_bytes());
                hash_value(hasher, value);
            }
        }
    }
}

fn hash_bytes(hasher: &mut XxHash64, bytes: &[u8]) {
    hasher.write(b"s");
    hasher.write(&(bytes.len() as u64).to_le_bytes());
    hasher.write(bytes);
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Fingerprint({self})")
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        u64::from_str_radix(&digits, 16)
            .map(Self)
            .map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// Stored voiceprints depend on this number. It is the reference XXH64 of the bytes that
    /// `docs/format.md` lists.
    #[test]
    fn a_fingerprint_is_the_documented_hash() {
        let settings = serde_json::json!({ "b": [null, true, 0.5], "a": "x" });
        let record = Record::new(&settings).unwrap();
        let record = record.with_copy("w", &array![1.0_f32, 2.0]);
        assert_eq!(record.fingerprint().to_string(), "f746aca39c8d2e73");
    }
}
