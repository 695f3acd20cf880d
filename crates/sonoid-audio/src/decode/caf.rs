//! The header of a CAF with equal blocks. Symphonia's reader refuses the unknown length that a
//! killed recorder leaves, so it gets only the files whose packets need an index.

use symphonia::core::codecs::audio::well_known::CODEC_ID_ADPCM_IMA_QT;

use super::blocks::{Blocks, Chunks, Coding, Layout};
use super::input::Input;
use super::track::Track;
use super::{Container, Part, Result, big_endian};
use crate::Cause;
use crate::samples::Selection;

/// The file's header, and the description that must come first.
const HEADER_BYTES: usize = 52;
/// Symphonia counts their bits in 32.
const MAX_PACKET_BYTES: u64 = 1 << 29;
const FLOAT: u64 = 1;
const LITTLE_ENDIAN: u64 = 2;

pub(super) fn open(mut input: Input, selection: &Selection) -> Result<Box<dyn Part>> {
    let description = &input.peek_exact(HEADER_BYTES)?[20..];
    let field = |offset: usize| big_endian(&description[offset..offset + 4]);
    let sample_rate = f64::from_bits(big_endian(&description[..8]));
    let (flags, packet_bytes) = (field(12), field(16));
    let channels = field(24).min(u16::MAX.into()) as usize;
    let width = packet_bytes as usize / channels.max(1);
    let is_big_endian = flags & LITTLE_ENDIAN == 0;
    let pcm = |coding| Layout::pcm(coding, width, is_big_endian, sample_rate, channels);
    let layout = match &description[8..12] {
        b"lpcm" if flags & FLOAT != 0 => pcm(Coding::Float)?,
        b"lpcm" => pcm(Coding::Signed)?,
        b"alaw" => pcm(Coding::ALaw)?,
        b"ulaw" => pcm(Coding::MuLaw)?,
        b"ima4" => Layout {
            codec: CODEC_ID_ADPCM_IMA_QT,
            sample_rate: sample_rate.round() as u32,
            channels,
            block_bytes: 34 * channels,
            block_frames: 64,
        },
        _ if packet_bytes >= MAX_PACKET_BYTES => {
            return Err(Cause::malformed(format!("packets of {packet_bytes} bytes")));
        }
        _ => return Ok(Box::new(Track::open(Container::Caf, input, selection)?)),
    };
    input.take_exact(HEADER_BYTES)?;
    loop {
        let (name, length) = Chunks::Caf.next(&mut input)?;
        if &name == b"data" {
            // The samples follow a count of edits.
            input.take_exact(4)?;
            let bytes = (length != u64::MAX).then(|| length.saturating_sub(4));
            let blocks = Blocks::new(input, layout, bytes, Chunks::Caf, &selection.limits)?;
            return Ok(Box::new(blocks));
        }
        input.skip(length)?;
    }
}
