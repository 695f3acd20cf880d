//! MP2, MP3 and ADTS AAC: frames that each state their length, with no container around them.

use super::{Framing, View};
use crate::Cause;
use crate::decode::input::Input;
use crate::decode::{Container, Result, big_endian};

/// Enough of a frame to tell its length.
const HEADER_BYTES: usize = 6;
/// So many frames in a row do not come about by chance.
const CONVINCING_RUN: usize = 4;

/// Bit rates in kbit/s for the indices 1 to 14 (ISO/IEC 11172-3 and 13818-3).
const MPEG1_LAYER2: [u16; 14] = [
    32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384,
];
const MPEG1_LAYER3: [u16; 14] = [
    32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320,
];
const MPEG2: [u16; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

struct Frame {
    bytes: usize,
    /// The container, and the header bits that give the codec, the rate and the channels.
    kind: (Container, u64),
}

impl Frame {
    fn at(bytes: &[u8]) -> Option<Self> {
        let header = big_endian(bytes.get(..HEADER_BYTES)?);
        let field =
            |first: u32, bits: u32| (header >> (48 - first - bits) & ((1 << bits) - 1)) as usize;
        let (version, layer) = (field(11, 2), field(13, 2));
        if field(0, 11) != 0x7ff {
            return None;
        }
        if version >= 2 && layer == 0 {
            let (bytes, kind) = (field(30, 13), (Container::Adts, header & 0xfffe_fdc0_0000));
            return (bytes > 7 && field(18, 4) < 13).then_some(Self { bytes, kind });
        }
        let (bit_rates, samples, rate_divisor) = match (version, layer) {
            (3, 1) => (&MPEG1_LAYER3, 1152, 1),
            (3, 2) => (&MPEG1_LAYER2, 1152, 1),
            (2, 1) => (&MPEG2, 576, 2),
            (2, 2) => (&MPEG2, 1152, 2),
            (0, 1) => (&MPEG2, 576, 4),
            _ => return None,
        };
        let kilobits = usize::from(*bit_rates.get(field(16, 4).checked_sub(1)?)?);
        let sample_rate = [44_100, 48_000, 32_000].get(field(20, 2))? / rate_divisor;
        let is_mono = field(24, 2) == 3;
        Some(Self {
            bytes: samples * kilobits * 125 / sample_rate + field(22, 1),
            kind: (
                Container::Mpeg,
                header & 0xfffe_0c00_0000 | u64::from(is_mono),
            ),
        })
    }
}

/// The kind of stream that starts at the input's next byte: two like frames, or one and the end.
pub(in crate::decode) fn starts_here(input: &mut Input) -> Result<Option<Container>> {
    let Some(first) = Frame::at(input.peek(HEADER_BYTES)?) else {
        return Ok(None);
    };
    let after = input.peek(first.bytes + HEADER_BYTES)?.get(first.bytes..);
    let goes_on =
        |after: &[u8]| after.is_empty() || Frame::at(after).is_some_and(|f| f.kind == first.kind);
    Ok(after.is_some_and(goes_on).then_some(first.kind.0))
}

/// Where the first convincing run of frames in `bytes` starts.
pub(in crate::decode) fn find_run(bytes: &[u8]) -> Option<usize> {
    let run_from = |start: usize| {
        let kind = Frame::at(&bytes[start..])?.kind;
        (0..CONVINCING_RUN).try_fold(start, |at, _| {
            let frame = Frame::at(bytes.get(at..)?)?;
            (frame.kind == kind).then_some(at + frame.bytes)
        })
    };
    memchr::memchr_iter(0xff, bytes).find(|&start| run_from(start).is_some())
}

#[derive(Default)]
pub(in crate::decode) struct Frames {
    kind: Option<(Container, u64)>,
}

impl Framing for Frames {
    fn next_unit(&mut self, input: &mut Input, view: &mut View) -> Result<bool> {
        let header = input.peek(HEADER_BYTES)?;
        if header.len() < HEADER_BYTES && header.starts_with(&[0xff]) {
            return Err(Cause::CutOff);
        }
        let frame =
            Frame::at(header).filter(|frame| *self.kind.get_or_insert(frame.kind) == frame.kind);
        let length = frame.map_or(0, |frame| frame.bytes);
        view.bytes.extend(input.take_exact(length)?);
        Ok(length > 0)
    }
}
