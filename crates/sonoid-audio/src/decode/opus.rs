//! Opus, which Symphonia unpacks but does not decode.
//!
//! Surround packets are split into their streams here, because the decoder's own multistream
//! layer misreads them.

use rusty_opus::OpusDecoder;
use rusty_opus::repacketizer::{nb_frames, parse_packet, samples_per_frame};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::PacketRef;

use super::codec::Decoder;
use super::{Result, big_endian, little_endian};
use crate::Cause;
use crate::source::Chunk;

const SAMPLE_RATE: u32 = 48_000;
/// The longest packet that the format allows: 120 ms.
const MAX_FRAMES: u64 = 5760;

/// The identification header of RFC 7845, section 5.1.
struct Header {
    pre_skip: Option<u64>,
    gain: f32,
    streams: usize,
    stereo_streams: usize,
    /// For each channel, which of the streams' channels it is.
    mapping: Vec<u8>,
}

impl Header {
    fn plain(channels: usize) -> Option<Self> {
        Some(Self {
            pre_skip: None,
            gain: 1.0,
            streams: 1,
            stereo_streams: channels.checked_sub(1)?,
            mapping: [0, 1].get(..channels)?.to_vec(),
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (fields, table) = bytes.split_at_checked(19)?;
        let channels = usize::from(fields[9]);
        let mut header = match (fields[18], table) {
            (0, _) => Self::plain(channels)?,
            (family @ (1 | 2 | 255), &[streams, stereo_streams, ref mapping @ ..]) => {
                let mapping = mapping.get(..channels)?;
                let place = |channel: usize| match surround_order(channels) {
                    Some(order) if family == 1 => mapping[order[channel]],
                    _ => mapping[channel],
                };
                Self {
                    streams: streams.into(),
                    stereo_streams: stereo_streams.into(),
                    mapping: (0..channels).map(place).collect(),
                    ..Self::plain(1)?
                }
            }
            _ => return None,
        };
        // Version 0 is MP4's form of the header.
        let number = if fields[8] == 0 {
            big_endian
        } else {
            little_endian
        };
        let gain_db = f32::from(number(&fields[16..18]) as i16) / 256.0;
        header.gain = 10_f32.powf(gain_db / 20.0);
        header.pre_skip = Some(number(&fields[10..12]));
        (1..=channels).contains(&header.streams).then_some(header)
    }
}

/// Where Opus keeps each channel of WAV's order, so that a channel's number means the same in both.
fn surround_order(channels: usize) -> Option<&'static [usize]> {
    Some(match channels {
        3 => &[0, 2, 1],
        5 => &[0, 2, 1, 3, 4],
        6 => &[0, 2, 1, 5, 3, 4],
        7 => &[0, 2, 1, 6, 5, 3, 4],
        8 => &[0, 2, 1, 7, 5, 6, 3, 4],
        _ => return None,
    })
}

pub(super) struct Opus {
    header: Header,
    /// A decoder for each stream, and its channels.
    streams: Vec<(OpusDecoder, usize)>,
    stream_samples: Vec<f32>,
}

impl Opus {
    pub(super) fn new(parameters: &AudioCodecParameters) -> Result<Self> {
        let header = match &parameters.extra_data {
            Some(bytes) if bytes.starts_with(b"OpusHead") => Header::parse(bytes),
            // CAF, the container of Apple's voice messages, has no such header.
            _ => Header::plain(parameters.channels.as_ref().map_or(0, |c| c.count())),
        };
        let header = header.ok_or(Cause::Unsupported("Opus with this channel mapping".into()))?;
        let stream = |index| {
            let channels = if index < header.stereo_streams { 2 } else { 1 };
            let decoder = OpusDecoder::new(SAMPLE_RATE as i32, channels).map_err(damaged)?;
            Ok((decoder, channels))
        };
        Ok(Self {
            streams: (0..header.streams).map(stream).collect::<Result<_>>()?,
            header,
            stream_samples: Vec::new(),
        })
    }
}

impl Decoder for Opus {
    fn decode(&mut self, packet: PacketRef<'_>, chunk: &mut Chunk) -> Result<()> {
        let Header {
            mapping,
            gain,
            streams,
            ..
        } = &self.header;
        chunk.reset(SAMPLE_RATE, mapping.len());
        if packet.data.is_empty() {
            return Ok(());
        }
        let frames = self
            .frames_in(packet)
            .ok_or_else(|| damaged("no valid length"))? as usize;
        chunk.samples.resize(frames * mapping.len(), 0.0);
        let (mut rest, mut first_channel) = (packet.data, 0);
        for (index, (decoder, width)) in self.streams.iter_mut().enumerate() {
            let split = (index + 1 < *streams)
                .then(|| split_off_stream(&mut rest))
                .transpose()?;
            self.stream_samples.resize(frames * *width, 0.0);
            let data = split.as_deref().unwrap_or(rest);
            if decoder
                .decode(data, frames, &mut self.stream_samples)
                .map_err(damaged)?
                != frames
            {
                return Err(damaged("its streams differ in length"));
            }
            for (channel, &source) in mapping.iter().enumerate() {
                let Some(source) = usize::from(source)
                    .checked_sub(first_channel)
                    .filter(|s| s < width)
                else {
                    continue;
                };
                let targets = chunk.samples.chunks_exact_mut(mapping.len());
                for (target, frame) in targets.zip(self.stream_samples.chunks_exact(*width)) {
                    target[channel] = gain * frame[source];
                }
            }
            first_channel += *width;
        }
        Ok(())
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn frames_in(&self, packet: PacketRef<'_>) -> Option<u64> {
        let each = samples_per_frame(*packet.data.first()?, SAMPLE_RATE as i32);
        let frames = u64::try_from(each * nb_frames(packet.data).ok()?).ok()?;
        (1..=MAX_FRAMES).contains(&frames).then_some(frames)
    }

    fn delay(&self) -> Option<u64> {
        self.header.pre_skip
    }
}

/// Takes a self-delimiting packet (RFC 6716, appendix B) off `bytes` and returns its usual form,
/// which lacks the length of the last frame just before the first frame.
fn split_off_stream(bytes: &mut &[u8]) -> Result<Vec<u8>> {
    let (_, frames, end) = parse_packet(bytes, true).map_err(damaged)?;
    let (Some(&(first_start, _)), Some(&(_, last_length))) = (frames.first(), frames.last()) else {
        return Err(damaged("no frames"));
    };
    let length_bytes = if last_length < 252 { 1 } else { 2 };
    let packet = [
        &bytes[..first_start - length_bytes],
        &bytes[first_start..end],
    ]
    .concat();
    *bytes = &bytes[end..];
    Ok(packet)
}

fn damaged(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed(format!("an Opus packet is damaged ({detail})"))
}
