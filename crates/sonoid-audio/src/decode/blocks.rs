//! Audio stored as equal blocks after a header, as in WAV and SPHERE.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known as id;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::codec;
use super::decoder::Decoder;
use super::input::Input;
use super::{Part, Result, sniff, tags};
use crate::source::{Chunk, Source, check_nonzero};
use crate::{Cause, Limits};

/// More unexplained bytes than this after the samples may well be samples that the header omits.
const MAX_STRAY_BYTES: usize = 1024;

pub(super) struct Layout {
    pub(super) codec: AudioCodecId,
    pub(super) sample_rate: u32,
    pub(super) channels: usize,
    pub(super) block_bytes: usize,
    /// 1 for PCM.
    pub(super) block_frames: usize,
}

/// The codec of signed samples that are `width` bytes wide.
pub(super) fn signed_pcm(width: usize, is_big_endian: bool) -> Option<AudioCodecId> {
    Some(match (width, is_big_endian) {
        (1, _) => id::CODEC_ID_PCM_S8,
        (2, false) => id::CODEC_ID_PCM_S16LE,
        (2, true) => id::CODEC_ID_PCM_S16BE,
        (3, false) => id::CODEC_ID_PCM_S24LE,
        (3, true) => id::CODEC_ID_PCM_S24BE,
        (4, false) => id::CODEC_ID_PCM_S32LE,
        (4, true) => id::CODEC_ID_PCM_S32BE,
        _ => return None,
    })
}

pub(super) struct Blocks {
    input: Input,
    layout: Layout,
    codec: Box<dyn Decoder>,
    blocks_per_read: usize,
    /// `None` if the samples run to the end of the input.
    bytes_left: Option<u64>,
}

impl Blocks {
    pub(super) fn new(
        input: Input,
        layout: Layout,
        bytes: Option<u64>,
        limits: &Limits,
    ) -> Result<Self> {
        check_nonzero(layout.sample_rate, layout.channels)?;
        limits.check_layout(layout.sample_rate, layout.channels)?;
        let blocks_per_read = (Input::STRIDE / 2).div_ceil(layout.block_bytes);
        // PCM is decoded as one long channel, which leaves it interleaved.
        let planes = if layout.block_frames == 1 {
            1
        } else {
            layout.channels
        };
        let block_samples = layout.block_frames * layout.channels;
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(layout.codec)
            .with_sample_rate(layout.sample_rate)
            .with_channels(Channels::Discrete(planes as u16))
            .with_frames_per_block(layout.block_frames as u64)
            .with_max_frames_per_packet((blocks_per_read * block_samples / planes) as u64);
        Ok(Self {
            input,
            codec: codec::open(&parameters)?,
            layout,
            blocks_per_read,
            bytes_left: bytes,
        })
    }
}

impl Source for Blocks {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool> {
        let block_bytes = self.layout.block_bytes as u64;
        let block_frames = self.layout.block_frames as u64;
        let left = self.bytes_left.unwrap_or(u64::MAX);
        let to_skip = (unwanted / block_frames).min(left / block_bytes) * block_bytes;
        let skipped = self.input.skip(to_skip)?;
        let to_read = (left - to_skip).min(self.blocks_per_read as u64 * block_bytes);
        let bytes = self.input.take(to_read as usize)?;
        let read = bytes.len() as u64;
        if let Some(left) = &mut self.bytes_left {
            if skipped + read < to_skip + to_read {
                return Err(Cause::CutOff);
            }
            *left -= skipped + read;
        }

        let blocks = read / block_bytes;
        let whole = &bytes[..(blocks * block_bytes) as usize];
        let frames = Duration::new(blocks * block_frames);
        self.codec
            .decode(PacketRef::new(0, Timestamp::ZERO, frames, whole), chunk)?;
        chunk.channels = self.layout.channels;
        chunk.skipped = skipped / block_bytes * block_frames;
        Ok(blocks > 0)
    }

    fn declared_frames(&self) -> Option<u64> {
        let blocks = self.bytes_left? / self.layout.block_bytes as u64;
        Some(blocks.saturating_mul(self.layout.block_frames as u64))
    }
}

impl Part for Blocks {
    fn into_rest(self: Box<Self>) -> Result<Option<Input>> {
        let mut input = self.input;
        loop {
            tags::skip(&mut input)?;
            if sniff::here(&mut input)?.is_some() {
                return Ok(Some(input));
            }
            let is_long = input.peek(MAX_STRAY_BYTES + 1)?.len() > MAX_STRAY_BYTES;
            match tags::metadata_chunk_length(input.peek(8)?) {
                Some(length) if input.skip(length)? == length => {}
                _ if !is_long => return Ok(None),
                _ => {
                    return Err(Cause::malformed(
                        "more data follows than the header declares; if it is audio, \
                         `ffmpeg -ignore_length 1` reads all of such a WAV",
                    ));
                }
            }
        }
    }
}
