//! Records as bytes: a safetensors file with a manifest and a checksum.
//!
//! It is read and written one record at a time, so a large file is never in memory beside what it
//! holds.

mod read;
mod source;
mod write;

pub use self::{read::Archive, source::Source, write::ArchiveWriter};

/// All metadata is under one key, because safetensors writes several in no fixed order.
const METADATA_KEY: &str = "sonoid";
const CHECKSUM: &str = "checksum";
/// The bytes that give the length of the JSON header.
const PREFIX: usize = 8;
/// What follows them in every archive.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"sonoid":"#;
/// The longest header that safetensors allows.
const MAX_HEADER: usize = 100_000_000;
