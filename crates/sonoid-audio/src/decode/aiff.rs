//! The AIFF header. Symphonia's reader refuses the lengths that a pipe or a killed recorder leaves.

use super::blocks::{Blocks, Chunks, Coding, Layout, skip_chunk};
use super::input::Input;
use super::{Result, big_endian};
use crate::{Cause, Limits};

pub(super) fn open(mut input: Input, limits: &Limits) -> Result<Blocks> {
    let names_coding = input.take_exact(12)?.ends_with(b"AIFC");
    let mut layout = None;
    loop {
        let (name, length) = Chunks::BigEndian.next(&mut input)?;
        if &name == b"COMM" {
            layout = Some(read_format(input.peek_exact(22)?, names_coding)?);
        } else if &name == b"SSND" {
            let layout = layout.ok_or(Cause::malformed("AIFF data comes before its format"))?;
            let offset = big_endian(&input.take_exact(8)?[..4]);
            input.skip(offset)?;
            // What ffmpeg and SoX write to a pipe.
            let is_unknown = matches!(length, 0 | 0x7eff_0000..=0x7f01_0000);
            let bytes = (!is_unknown).then(|| length.saturating_sub(8 + offset));
            return Blocks::new(input, layout, bytes, Chunks::BigEndian, limits);
        }
        skip_chunk(&mut input, length)?;
    }
}

fn read_format(chunk: &[u8], names_coding: bool) -> Result<Layout> {
    let width = big_endian(&chunk[6..8]).div_ceil(8) as usize;
    // The rate is an 80-bit float.
    let exponent = big_endian(&chunk[8..10]) as i32 - 16_383 - 63;
    let sample_rate = big_endian(&chunk[10..18]) as f64 * 2_f64.powi(exponent);
    let (coding, width, is_big_endian) = match &chunk[18..22].to_ascii_lowercase()[..] {
        _ if !names_coding => (Coding::Signed, width, true),
        b"none" | b"twos" | b"in24" | b"in32" => (Coding::Signed, width, true),
        b"sowt" | b"23ni" => (Coding::Signed, width, false),
        b"raw " => (Coding::Unsigned, width, true),
        b"fl32" => (Coding::Float, 4, true),
        b"fl64" => (Coding::Float, 8, true),
        b"alaw" => (Coding::ALaw, 1, true),
        b"ulaw" => (Coding::MuLaw, 1, true),
        _ => return Err(Cause::Unsupported("compressed AIFF".into())),
    };
    let channels = big_endian(&chunk[..2]) as usize;
    Layout::pcm(coding, width, is_big_endian, sample_rate, channels)
}
