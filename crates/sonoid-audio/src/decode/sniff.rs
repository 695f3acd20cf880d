//! Telling a format by its content.

use super::framing::mpeg;
use super::input::Input;
use super::{Container, Result, tags};
use crate::Cause;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Wav,
    Aiff,
    Caf,
    Sphere,
    Demuxed(Container),
    Unsupported(&'static str),
}

/// The format at the start of a file, with the input moved to its first byte.
pub(super) fn first(input: &mut Input) -> Result<Option<Format>> {
    let tagged = tags::id3v2_length(input.peek(10)?).is_some();
    if tagged {
        tags::skip(input)?;
    }
    if let Some(format) = here(input)? {
        return Ok(Some(format));
    }
    // A recording of a broadcast starts in the middle of a frame.
    match mpeg::find_run(input.peek(Input::STRIDE)?) {
        Some(offset) => input
            .take_exact(offset)
            .map(drop)
            .and_then(|()| here(input)),
        None if tagged && input.peek(1)?.is_empty() => Err(Cause::CutOff),
        None => Ok(None),
    }
}

/// The format of the part that follows another, and whether damage lies between the two.
pub(super) fn next(input: &mut Input) -> Result<Option<(Format, bool)>> {
    tags::skip(input)?;
    let mut is_damaged = false;
    while !input.peek(1)?.is_empty() {
        if let Some(format) = here(input)? {
            return Ok(Some((format, is_damaged)));
        }
        let run = mpeg::find_run(&input.peek(2 * Input::STRIDE)?[1..]);
        input.take(run.map_or(Input::STRIDE, |offset| 1 + offset))?;
        is_damaged = true;
    }
    Ok(None)
}

/// The format that starts at the input's next byte.
pub(super) fn here(input: &mut Input) -> Result<Option<Format>> {
    match by_signature(input.peek(12)?) {
        Some(format) => Ok(Some(format)),
        None => Ok(mpeg::starts_here(input)?.map(Format::Demuxed)),
    }
}

/// Signatures that are also words include a byte that text would not have.
fn by_signature(bytes: &[u8]) -> Option<Format> {
    let (words, _) = bytes.as_chunks::<4>();
    let word = |index: usize| words.get(index).unwrap_or(b"????");
    Some(match (word(0), word(1), word(2)) {
        (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", _, b"WAVE") => Format::Wav,
        (b"NIST", b"_1A\n", _) => Format::Sphere,
        (b"fLaC", [0 | 0x80, ..], _) => Format::Demuxed(Container::Flac),
        (b"OggS", [0, ..], _) => Format::Demuxed(Container::Ogg),
        (b"\x1a\x45\xdf\xa3", ..) => Format::Demuxed(Container::Matroska),
        (b"FORM", _, b"AIFF" | b"AIFC") => Format::Aiff,
        (b"caff", [0, ..], _) => Format::Caf,
        // Photographs use the same boxes as MP4.
        (_, b"ftyp", b"heic" | b"heix" | b"mif1" | b"msf1" | b"avif" | b"avis" | b"crx ") => {
            return None;
        }
        ([0, ..], b"ftyp", _) => Format::Demuxed(Container::Mp4),
        (b".snd", [0, ..], _) => Format::Unsupported("Sun AU"),
        (b"ajkg", [0..=3, ..], _) => Format::Unsupported("Shorten"),
        (b"#!AM", [b'R', ..], _) => Format::Unsupported("AMR"),
        (b"wvpk", [.., 0], _) => Format::Unsupported("WavPack"),
        (b"MAC ", [_, 0x0f, ..], _) => Format::Unsupported("Monkey's Audio"),
        (b"riff", b"\x2e\x91\xcf\x11", _) => Format::Unsupported("Wave64"),
        (b"\x30\x26\xb2\x75", ..) => Format::Unsupported("Windows Media"),
        (b"RIFF", _, b"AVI ") => Format::Unsupported("AVI"),
        (b"FLV\x01", ..) => Format::Unsupported("Flash Video"),
        ([0x0b, 0x77, ..], ..) => Format::Unsupported("AC-3"),
        _ => return None,
    })
}
