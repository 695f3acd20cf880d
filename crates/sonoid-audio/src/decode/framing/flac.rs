//! FLAC frames do not state their length, so the audio ends where something else starts.
//! Symphonia would lose the last frame if anything followed it.

use std::ops::Range;

use memchr::memmem;

use super::{Framing, View};
use crate::Cause;
use crate::decode::input::Input;
use crate::decode::{Result, big_endian, tags};

/// The signature and the STREAMINFO block.
const HEADER_BYTES: usize = 42;
const LAST_BLOCK: u8 = 0x80;
const MIN_BLOCK: Range<usize> = 8..10;
const MAX_BLOCK: Range<usize> = 10..12;
const TOTAL_SAMPLES: Range<usize> = 22..26;
const FIXED_SIZE_FRAME: [u8; 2] = [0xff, 0xf8];
/// Enough to see past an ID3v1 tag to whatever follows it.
const LOOKAHEAD: usize = tags::ID3V1_BYTES + 16;

/// Consumes the metadata, and returns a header without the tags and pictures.
fn bare_header(input: &mut Input) -> Result<Vec<u8>> {
    let mut header = input.take_exact(HEADER_BYTES)?.to_vec();
    let mut flags = header[4];
    while flags & LAST_BLOCK == 0 {
        let block = input.take_exact(4)?;
        let length = big_endian(&block[1..]);
        flags = block[0];
        input.skip(length)?;
    }
    if input.peek(1)?.is_empty() && big_endian(&header[TOTAL_SAMPLES]) == 0 {
        return Err(Cause::Empty);
    }
    header[4] |= LAST_BLOCK;
    // Symphonia finds no frame that is marked as of fixed size unless the header agrees. Early
    // encoders marked all frames so.
    if input.peek(2)? == FIXED_SIZE_FRAME {
        header.copy_within(MAX_BLOCK, MIN_BLOCK.start);
    }
    Ok(header)
}

#[derive(Default)]
pub(in crate::decode) struct Frames {
    is_past_header: bool,
}

impl Framing for Frames {
    fn next_unit(&mut self, input: &mut Input, view: &mut View) -> Result<bool> {
        if !std::mem::replace(&mut self.is_past_header, true) {
            view.bytes.extend(bare_header(input)?);
        }
        let ahead = input.peek(Input::STRIDE + LOOKAHEAD)?;
        let at_end = (ahead.len() < Input::STRIDE + LOOKAHEAD).then_some(ahead.len());
        let length = match foreign_start(ahead).or(at_end) {
            Some(end) => match end.checked_sub(tags::ID3V1_BYTES) {
                Some(start) if ahead[start..].starts_with(b"TAG") => start,
                _ => end,
            },
            None => Input::STRIDE,
        };
        view.bytes.extend(input.take(length)?);
        view.frame_bytes += length as u64;
        Ok(length > 0)
    }
}

/// Where a tag or another FLAC starts. Each test is on so many bits that audio never passes it.
fn foreign_start(bytes: &[u8]) -> Option<usize> {
    let is_flac = |&at: &usize| matches!(bytes[at + 4..], [0 | LAST_BLOCK, 0, 0, 34, ..]);
    let is_id3 = |&at: &usize| tags::id3v2_length(&bytes[at..]).is_some_and(|n| n < 1 << 25);
    let starts = [
        memmem::find_iter(bytes, b"fLaC").find(is_flac),
        memmem::find_iter(bytes, b"ID3").find(is_id3),
        memmem::find(bytes, b"APETAGEX"),
    ];
    starts.into_iter().flatten().min()
}
