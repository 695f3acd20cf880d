//! The WAV header. Symphonia's reader refuses the wrong lengths that real writers leave, RF64,
//! and more than 26 channels.

use std::ops::RangeInclusive;

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known as id;

use super::blocks::{Blocks, Layout, signed_pcm};
use super::input::Input;
use super::tags::metadata_chunk_length;
use super::{Result, big_endian, little_endian};
use crate::source::check_nonzero;
use crate::{Cause, Limits};

const PCM: u64 = 1;
const MS_ADPCM: u64 = 2;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const IMA_ADPCM: u64 = 0x11;
const EXTENSIBLE: u64 = 0xfffe;

/// The length that ffmpeg writes when it cannot go back to fill it in.
const UNKNOWN: u64 = u32::MAX as u64;
/// The same from SoX, ALSA and GStreamer.
const ABOUT_2_GIB: RangeInclusive<u64> = 0x7fff_0000 - 0x100..=0x8000_0000;

pub(super) fn open(mut input: Input, limits: &Limits) -> Result<Blocks> {
    let start = input.position();
    let header = input.take_exact(12)?;
    let is_big_endian = header.starts_with(b"RIFX");
    let number = if is_big_endian {
        big_endian
    } else {
        little_endian
    };
    let riff_length = number(&header[4..8]);
    let (mut layout, mut long_length) = (None, None);
    loop {
        let header = input.take_exact(8)?;
        let (name, length) = ([0, 1, 2, 3].map(|i| header[i]), number(&header[4..]));
        match &name {
            b"fmt " => {
                let format = input.peek_exact(length.min(40) as usize)?;
                layout = Some(read_format(format, is_big_endian)?);
            }
            b"ds64" => long_length = Some(little_endian(&input.peek_exact(16)?[8..])),
            b"data" => {
                let layout = layout.ok_or(Cause::malformed("WAV data comes before its format"))?;
                let room = (start + 8 + riff_length).saturating_sub(input.position());
                let bytes = match (length, long_length) {
                    (UNKNOWN, Some(1..)) => long_length,
                    // An empty recording may have tags after it. Anything else there is samples.
                    (0, _) => metadata_chunk_length(input.peek(8)?)
                        .filter(|&n| n <= room)
                        .and(Some(0)),
                    (UNKNOWN, _) => None,
                    _ if riff_length == UNKNOWN && length > UNKNOWN / 2 => None,
                    _ if ABOUT_2_GIB.contains(&length) => None,
                    _ => Some(length),
                };
                return Blocks::new(input, layout, bytes, limits);
            }
            _ => {}
        }
        input.skip_exact(length)?;
        // Not every writer pads an odd chunk as it should.
        if length % 2 == 1 && !input.peek_exact(1)?[0].is_ascii_alphabetic() {
            input.skip_exact(1)?;
        }
    }
}

fn read_format(chunk: &[u8], is_big_endian: bool) -> Result<Layout> {
    let number = if is_big_endian {
        big_endian
    } else {
        little_endian
    };
    let field = |offset: usize, bytes: usize| {
        let field = chunk.get(offset..offset + bytes).map(number);
        field.ok_or_else(|| Cause::malformed("the WAV format chunk is too short"))
    };
    let tag = match field(0, 2)? {
        EXTENSIBLE => field(24, 4)?,
        tag => tag,
    };
    let (channels, sample_rate) = (field(2, 2)? as usize, field(4, 4)? as u32);
    let (declared_block, bits) = (field(12, 2)? as usize, field(14, 2)? as usize);
    check_nonzero(sample_rate, channels)?;

    let width = bits.div_ceil(8);
    let codec = codec(tag, bits, is_big_endian).ok_or_else(|| unsupported(tag, bits))?;
    let (block_bytes, block_frames) = match tag {
        MS_ADPCM | IMA_ADPCM => (declared_block, adpcm_frames(tag, declared_block, channels)?),
        // Writers disagree on which end of the wider slot holds the sample.
        PCM if width == 3 && declared_block == 4 * channels => {
            return Err(Cause::Unsupported("24-bit WAV stored in 32 bits".into()));
        }
        _ => (width * channels, 1),
    };
    Ok(Layout {
        codec,
        sample_rate,
        channels,
        block_bytes,
        block_frames,
    })
}

fn codec(tag: u64, bits: usize, is_big_endian: bool) -> Option<AudioCodecId> {
    let width = bits.div_ceil(8);
    Some(match (tag, width, is_big_endian) {
        (MS_ADPCM, _, false) if bits == 4 => id::CODEC_ID_ADPCM_MS,
        (IMA_ADPCM, _, false) if bits == 4 => id::CODEC_ID_ADPCM_IMA_WAV,
        (PCM, 1, _) => id::CODEC_ID_PCM_U8,
        (PCM, ..) => signed_pcm(width, is_big_endian)?,
        (FLOAT, 4, false) => id::CODEC_ID_PCM_F32LE,
        (FLOAT, 4, true) => id::CODEC_ID_PCM_F32BE,
        (FLOAT, 8, false) => id::CODEC_ID_PCM_F64LE,
        (FLOAT, 8, true) => id::CODEC_ID_PCM_F64BE,
        (A_LAW, 1, _) => id::CODEC_ID_PCM_ALAW,
        (MU_LAW, 1, _) => id::CODEC_ID_PCM_MULAW,
        _ => return None,
    })
}

/// A block has a header per channel, which holds one or two samples, and then two to a byte.
fn adpcm_frames(tag: u64, block_bytes: usize, channels: usize) -> Result<usize> {
    let (header_bytes, header_frames) = if tag == MS_ADPCM { (7, 2) } else { (4, 1) };
    match (block_bytes / channels).checked_sub(header_bytes) {
        Some(bytes @ 1..) if tag == MS_ADPCM || channels == 1 || bytes % 4 == 0 => {
            Ok(header_frames + 2 * bytes)
        }
        _ => Err(Cause::malformed(format!(
            "an ADPCM block of {block_bytes} bytes"
        ))),
    }
}

fn unsupported(tag: u64, bits: usize) -> Cause {
    Cause::Unsupported(match tag {
        PCM | FLOAT | A_LAW | MU_LAW => format!("WAV with {bits}-bit samples"),
        MS_ADPCM | IMA_ADPCM => format!("WAV with {bits}-bit ADPCM"),
        0x31 => "WAV with GSM 6.10".into(),
        0x50 | 0x55 => "WAV with MPEG audio".into(),
        _ => format!("WAV with the encoding {tag:#06x}"),
    })
}
