//! What Symphonia takes on trust in a CAF file.

use std::io::SeekFrom;

use symphonia::core::io::MediaSource;

use super::{Result, big_endian};
use crate::Cause;

const FILE_HEADER_BYTES: u64 = 8;
const CHUNK_HEADER_BYTES: u64 = 12;

/// Checks that the chunks fill the file exactly, and rewinds.
pub(super) fn survey(file: &mut dyn MediaSource) -> Result<()> {
    let length = file.byte_len().unwrap_or(0);
    let (mut position, mut has_data) = (FILE_HEADER_BYTES, false);
    while position + CHUNK_HEADER_BYTES <= length {
        let mut header = [0; CHUNK_HEADER_BYTES as usize];
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut header)?;
        position += CHUNK_HEADER_BYTES;
        let (name, size) = (&header[..4], big_endian(&header[4..]));
        if size == u64::MAX {
            return Err(Cause::Unsupported("CAF of unknown length".into()));
        }
        if size > length - position {
            return Err(if has_data && name != b"pakt" {
                Cause::Unsupported("CAF with other data after it".into())
            } else {
                Cause::CutOff
            });
        }
        has_data |= name == b"data";
        position += size;
    }
    if position != length || !has_data {
        return Err(Cause::CutOff);
    }
    Ok(file.rewind()?)
}
