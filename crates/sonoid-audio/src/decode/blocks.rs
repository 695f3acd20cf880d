//! Audio stored as equal blocks after a header, as in WAV, AIFF, CAF and SPHERE.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known as id;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::codec::{self, Decoder};
use super::input::Input;
use super::{Part, Result, big_endian, little_endian, sniff, tags};
use crate::source::{Chunk, Source, check_nonzero};
use crate::{Cause, Limits};

/// More unexplained bytes than this after the stated samples are taken for more samples.
const MAX_STRAY_BYTES: usize = 1024;
/// Samples that happen to spell a chunk's name seldom go on to a length below this.
const MAX_METADATA_BYTES: u64 = 1 << 25;

#[derive(Clone, Copy)]
pub(super) enum Coding {
    Signed,
    Unsigned,
    Float,
    ALaw,
    MuLaw,
}

pub(super) struct Layout {
    pub(super) codec: AudioCodecId,
    pub(super) sample_rate: u32,
    pub(super) channels: usize,
    pub(super) block_bytes: usize,
    /// 1 for PCM.
    pub(super) block_frames: usize,
}

impl Layout {
    /// Samples that are `width` bytes wide.
    pub(super) fn pcm(
        coding: Coding,
        width: usize,
        is_big_endian: bool,
        sample_rate: f64,
        channels: usize,
    ) -> Result<Self> {
        let [little, big] = match (coding, width) {
            (Coding::Signed, 1) => [id::CODEC_ID_PCM_S8; 2],
            (Coding::Signed, 2) => [id::CODEC_ID_PCM_S16LE, id::CODEC_ID_PCM_S16BE],
            (Coding::Signed, 3) => [id::CODEC_ID_PCM_S24LE, id::CODEC_ID_PCM_S24BE],
            (Coding::Signed, 4) => [id::CODEC_ID_PCM_S32LE, id::CODEC_ID_PCM_S32BE],
            (Coding::Unsigned, 1) => [id::CODEC_ID_PCM_U8; 2],
            (Coding::Float, 4) => [id::CODEC_ID_PCM_F32LE, id::CODEC_ID_PCM_F32BE],
            (Coding::Float, 8) => [id::CODEC_ID_PCM_F64LE, id::CODEC_ID_PCM_F64BE],
            (Coding::ALaw, 1) => [id::CODEC_ID_PCM_ALAW; 2],
            (Coding::MuLaw, 1) => [id::CODEC_ID_PCM_MULAW; 2],
            _ => return Err(Cause::Unsupported(format!("{}-bit PCM", 8 * width as u128))),
        };
        Ok(Self {
            codec: if is_big_endian { big } else { little },
            sample_rate: sample_rate.round() as u32,
            channels,
            block_bytes: width * channels,
            block_frames: 1,
        })
    }
}

/// How a format writes the length that follows each chunk's name.
#[derive(Clone, Copy)]
pub(super) enum Chunks {
    LittleEndian,
    BigEndian,
    Caf,
}

impl Chunks {
    /// The name, the header's length and the body's length of the chunk that `bytes` start with.
    fn at(self, bytes: &[u8]) -> Option<([u8; 4], usize, u64)> {
        let name = *bytes.first_chunk()?;
        Some(match self {
            Self::LittleEndian => (name, 8, little_endian(bytes.get(4..8)?)),
            Self::BigEndian => (name, 8, big_endian(bytes.get(4..8)?)),
            Self::Caf => (name, 12, big_endian(bytes.get(4..12)?)),
        })
    }

    /// Consumes a chunk's header, and gives its name and the length of its body.
    pub(super) fn next(self, input: &mut Input) -> Result<([u8; 4], u64)> {
        let (name, header, length) = self.at(input.peek(12)?).ok_or(Cause::CutOff)?;
        input.take(header)?;
        Ok((name, length))
    }

    /// The whole length of the chunk, other than one of samples, that `bytes` start with.
    pub(super) fn metadata_length(self, bytes: &[u8]) -> Option<u64> {
        let (name, header, length) = self.at(bytes)?;
        let is_letter = |b: &u8| b.is_ascii_alphanumeric() || b" _()".contains(b);
        let is_metadata = name.iter().all(is_letter) && &name != b"data";
        (is_metadata && length < MAX_METADATA_BYTES).then(|| header as u64 + length)
    }
}

/// Passes over the body of a WAV's or an AIFF's chunk. Not every writer pads an odd one.
pub(super) fn skip_chunk(input: &mut Input, length: u64) -> Result<()> {
    input.skip(length)?;
    if length % 2 == 1 && !input.peek_exact(1)?[0].is_ascii_alphabetic() {
        input.skip(1)?;
    }
    Ok(())
}

pub(super) struct Blocks {
    input: Input,
    layout: Layout,
    chunks: Chunks,
    codec: Box<dyn Decoder>,
    blocks_per_read: usize,
    /// The position of the first block.
    start: u64,
    /// `None` if the samples run to the end of the input.
    bytes_left: Option<u64>,
    has_wrong_size: bool,
}

impl Blocks {
    pub(super) fn new(
        input: Input,
        layout: Layout,
        bytes: Option<u64>,
        chunks: Chunks,
        limits: &Limits,
    ) -> Result<Self> {
        check_nonzero(layout.sample_rate, layout.channels)?;
        limits.check_layout(layout.sample_rate, layout.channels)?;
        let blocks_per_read = (Input::STRIDE / 2).div_ceil(layout.block_bytes);
        // PCM is decoded as one long channel, which leaves it interleaved.
        let is_pcm = layout.block_frames == 1;
        let planes = if is_pcm { 1 } else { layout.channels };
        let block_samples = layout.block_frames * layout.channels;
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(layout.codec)
            .with_sample_rate(layout.sample_rate)
            .with_channels(Channels::Discrete(planes as u16))
            .with_frames_per_block(layout.block_frames as u64)
            .with_max_frames_per_packet((blocks_per_read * block_samples / planes) as u64);
        Ok(Self {
            start: input.position,
            input,
            chunks,
            codec: codec::open(&parameters)?,
            layout,
            blocks_per_read,
            bytes_left: bytes,
            has_wrong_size: false,
        })
    }

    /// Passes over what follows the stated samples, and says whether more samples come after it.
    fn skip_metadata(&mut self) -> Result<bool> {
        loop {
            tags::skip(&mut self.input)?;
            if sniff::here(&mut self.input)?.is_some() {
                return Ok(false);
            }
            let ahead = self.input.peek(MAX_STRAY_BYTES + 1)?;
            match self.chunks.metadata_length(ahead) {
                Some(length) => self.input.skip(length)?,
                None => return Ok(ahead.len() > MAX_STRAY_BYTES),
            };
        }
    }
}

impl Source for Blocks {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool> {
        let block_bytes = self.layout.block_bytes as u64;
        let block_frames = self.layout.block_frames as u64;
        // A recorder that rewrites the size now and then is killed with more than it states.
        let end = self.input.position - (self.input.position - self.start) % block_bytes;
        let mut silent_blocks = 0;
        if self.bytes_left == Some(0) && self.skip_metadata()? {
            // Digital silence looks like padding, so it has been passed over.
            silent_blocks = (self.input.position - end).div_ceil(block_bytes);
            let resumption = end + silent_blocks * block_bytes;
            self.input.skip(resumption - self.input.position)?;
            (self.bytes_left, self.has_wrong_size) = (None, true);
        }
        let left = self.bytes_left.unwrap_or(u64::MAX);
        let unwanted = unwanted.saturating_sub(silent_blocks * block_frames);
        let to_skip = (unwanted / block_frames).min(left / block_bytes) * block_bytes;
        let skipped = self.input.skip(to_skip)?;
        let to_read = (left - to_skip).min(self.blocks_per_read as u64 * block_bytes);
        let bytes = self.input.take(to_read as usize)?;
        let (read, blocks) = (bytes.len() as u64, bytes.len() as u64 / block_bytes);
        self.bytes_left = self.bytes_left.map(|left| left - skipped - read);

        let whole = &bytes[..(blocks * block_bytes) as usize];
        let frames = Duration::new(blocks * block_frames);
        let packet = PacketRef::new(0, Timestamp::ZERO, frames, whole);
        if self.codec.decode(packet, chunk).is_err() {
            chunk.reset(self.layout.sample_rate, self.layout.channels);
            (chunk.silence, chunk.is_damaged) = (frames.get(), true);
        }
        chunk.channels = self.layout.channels;
        chunk.skipped = skipped / block_bytes * block_frames;
        chunk.silence += silent_blocks * block_frames;
        let is_short = self.bytes_left.is_some_and(|left| left > 0);
        let has_ended = skipped + read == 0;
        chunk.ended_early = has_ended && (is_short || self.has_wrong_size);
        Ok(!has_ended)
    }

    fn declared_frames(&self) -> Option<u64> {
        let blocks = self.bytes_left? / self.layout.block_bytes as u64;
        Some(blocks.saturating_mul(self.layout.block_frames as u64))
    }
}

impl Part for Blocks {
    fn into_rest(self: Box<Self>) -> Option<Input> {
        Some(self.input)
    }
}
