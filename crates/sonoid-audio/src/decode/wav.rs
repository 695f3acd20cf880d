//! The WAV header. Symphonia's reader refuses the wrong lengths that real writers leave, RF64,
//! and more than 26 channels.

use std::ops::RangeInclusive;

use symphonia::core::codecs::audio::well_known as id;

use super::blocks::{Blocks, Chunks, Coding, Layout, skip_chunk};
use super::input::Input;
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
/// The same from SoX, ALSA, GStreamer and others: about 2 GiB, or about 4 GiB.
const PLACEHOLDERS: [RangeInclusive<u64>; 2] = [0x7ffe_ff00..=0x8000_0000, 0xffff_0000..=UNKNOWN];

pub(super) fn open(mut input: Input, limits: &Limits) -> Result<Blocks> {
    let is_big_endian = input.take_exact(12)?.starts_with(b"RIFX");
    let chunks = [Chunks::LittleEndian, Chunks::BigEndian][usize::from(is_big_endian)];
    let (mut layout, mut long_length) = (None, None);
    loop {
        let (name, length) = chunks.next(&mut input)?;
        match &name {
            b"fmt " => {
                let format = input.peek_exact(length.min(40) as usize)?;
                layout = Some(read_format(format, is_big_endian)?);
            }
            b"ds64" => long_length = Some(little_endian(&input.peek_exact(16)?[8..])),
            b"data" => {
                let layout = layout.ok_or(Cause::malformed("WAV data comes before its format"))?;
                let bytes = match length {
                    UNKNOWN => long_length.filter(|&length| length > 0),
                    _ if PLACEHOLDERS.iter().any(|all| all.contains(&length)) => None,
                    // An empty recording may have tags after it. Anything else there is samples.
                    0 => chunks.metadata_length(input.peek(8)?).and(Some(0)),
                    _ => Some(length),
                };
                return Blocks::new(input, layout, bytes, chunks, limits);
            }
            _ => {}
        }
        skip_chunk(&mut input, length)?;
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
    let (block_bytes, bits) = (field(12, 2)? as usize, field(14, 2)? as usize);
    check_nonzero(sample_rate, channels)?;

    let width = bits.div_ceil(8);
    let unsupported = |what: &str| Err(Cause::Unsupported(format!("WAV with {what}")));
    let coding = match tag {
        PCM if width == 1 => Coding::Unsigned,
        // Writers disagree on which end of the wider slot holds the sample.
        PCM if width == 3 && block_bytes == 4 * channels => {
            return unsupported("24-bit samples stored in 32 bits");
        }
        PCM => Coding::Signed,
        FLOAT => Coding::Float,
        A_LAW => Coding::ALaw,
        MU_LAW => Coding::MuLaw,
        MS_ADPCM | IMA_ADPCM if bits == 4 && !is_big_endian => {
            return adpcm(tag, block_bytes, sample_rate, channels);
        }
        MS_ADPCM | IMA_ADPCM => return unsupported(&format!("{bits}-bit ADPCM")),
        0x31 => return unsupported("GSM 6.10"),
        0x50 | 0x55 => return unsupported("MPEG audio"),
        _ => return unsupported(&format!("the encoding {tag:#06x}")),
    };
    Layout::pcm(coding, width, is_big_endian, sample_rate.into(), channels)
}

/// A block has a header per channel, which holds one or two samples, and then two to a byte.
fn adpcm(tag: u64, block_bytes: usize, sample_rate: u32, channels: usize) -> Result<Layout> {
    let (codec, header_bytes, header_frames) = match tag {
        MS_ADPCM => (id::CODEC_ID_ADPCM_MS, 7, 2),
        _ => (id::CODEC_ID_ADPCM_IMA_WAV, 4, 1),
    };
    match (block_bytes / channels).checked_sub(header_bytes) {
        Some(bytes @ 1..) if tag == MS_ADPCM || channels == 1 || bytes % 4 == 0 => Ok(Layout {
            codec,
            sample_rate,
            channels,
            block_bytes,
            block_frames: header_frames + 2 * bytes,
        }),
        _ => Err(Cause::malformed(format!(
            "an ADPCM block of {block_bytes} bytes"
        ))),
    }
}
