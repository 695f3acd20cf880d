//! The container, against the `safetensors` crate's own reader and writer.

use std::{fs, path::Path};

use ndarray::array;
use safetensors::SafeTensors;
use serde_json::{Value, json};
use sonoid_core::{Archive, ArchiveKind, ArchiveWriter, Record, Source};

fn stored() -> Vec<u8> {
    let mut writer = ArchiveWriter::default();
    for owner in ["2", "10"] {
        let record = || {
            Ok(Record::new(&())?
                .with_copy("a", &array![1_u8, 2, 3])
                .with_copy("b", &array![0.5_f32])
                .with_copy("c", &ndarray::Array1::<i8>::zeros(0))
                .with_copy("d", &array![0.25_f64]))
        };
        writer.put(owner, record).unwrap();
    }
    writer.into_bytes(&json!({ "version": 1 })).unwrap()
}

#[test]
fn it_is_written_as_safetensors_would_write_it() {
    let bytes = stored();
    let metadata = SafeTensors::read_metadata(&bytes).unwrap().1;
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
    let expected = safetensors::serialize(tensors, metadata.metadata().clone()).unwrap();
    assert_eq!(bytes, expected);
    let (rest, checksum) = bytes.split_last_chunk().unwrap();
    assert_eq!(crc32fast::hash(rest), u32::from_le_bytes(*checksum));
}

#[test]
fn a_file_that_is_changed_in_place_after_its_check_is_refused() {
    let (path, mut bytes) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("archive"),
        stored(),
    );
    fs::write(&path, &bytes).unwrap();
    let source = Source::open(&path).unwrap();
    let (mut archive, ..) = Archive::read::<Value>(&source, ArchiveKind::Gallery, 1).unwrap();
    // The last value of "2/a" comes just before the checksum.
    *bytes.iter_mut().nth_back(4).unwrap() = 9;
    fs::write(&path, &bytes).unwrap();
    let record = archive.take("10", Value::Null).unwrap();
    assert_eq!(record.array::<u8, _>("a", 3).unwrap(), array![1, 2, 3]);
    assert!(archive.take("2", Value::Null).is_err());
}
