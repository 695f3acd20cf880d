//! Tags and other metadata that programs put before or after audio of any format.

use super::input::Input;
use super::{Result, little_endian};

pub(super) const ID3V1_BYTES: usize = 128;

/// The length of the ID3v2 tag that `bytes` start with.
pub(super) fn id3v2_length(bytes: &[u8]) -> Option<u64> {
    let [b'I', b'D', b'3', 2..=4, 0, flags, size @ ..] = bytes.first_chunk::<10>()? else {
        return None;
    };
    let footer = if flags & 0x10 == 0 { 0 } else { 10 };
    let body = size.iter().fold(0, |n, &byte| n << 7 | u64::from(byte));
    (flags & 0x0f == 0 && size.is_ascii()).then_some(10 + body + footer)
}

/// The length of the tag of any kind that `bytes` start with.
pub(super) fn length(bytes: &[u8]) -> Option<u64> {
    if bytes.starts_with(b"TAG") {
        Some(ID3V1_BYTES as u64)
    } else if bytes.starts_with(b"APETAGEX") {
        let is_header = bytes.get(23)? & 0x20 != 0;
        Some(32 + u64::from(is_header) * little_endian(&bytes[12..16]))
    } else {
        id3v2_length(bytes)
    }
}

/// Passes over tags and the zeros that pad them.
pub(super) fn skip(input: &mut Input) -> Result<()> {
    loop {
        let ahead = input.peek(256)?;
        let zeros = ahead.iter().take_while(|&&byte| byte == 0).count();
        match length(ahead) {
            Some(length) => input.skip(length)?,
            // An MP4 starts with a small big-endian length, which is not padding.
            None if zeros == 0 || ahead.get(4..8) == Some(b"ftyp") => return Ok(()),
            None => input.skip(zeros as u64)?,
        };
    }
}
