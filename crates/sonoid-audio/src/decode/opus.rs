//! Opus, which Symphonia unpacks but does not decode.

use rusty_opus::multistream::{ChannelLayout, OpusMSDecoder};
use rusty_opus::repacketizer::{nb_frames, samples_per_frame};
use symphonia::core::packet::PacketRef;

use super::codec::Codec;
use super::{Result, big_endian, little_endian};
use crate::Cause;
use crate::source::Chunk;

const SAMPLE_RATE: u32 = 48_000;
/// The longest packet that the format allows: 120 ms.
const MAX_FRAMES: u64 = 5760;

pub(super) struct Opus {
    decoder: OpusMSDecoder,
    channels: usize,
    pre_skip: u64,
    gain: f32,
}

impl Opus {
    /// Takes the identification header of RFC 7845, section 5.1.
    pub(super) fn new(header: &[u8]) -> Result<Self> {
        let Some((fields, table)) = header.split_at_checked(19) else {
            return Err(Cause::malformed("the Opus header is too short"));
        };
        // Version 0 is MP4's form of the header.
        let number = if fields[8] == 0 {
            big_endian
        } else {
            little_endian
        };
        let (channels, family) = (usize::from(fields[9]), i32::from(fields[18]));
        let gain_db = f32::from(number(&fields[16..18]) as i16) / 256.0;

        let is_usual = |layout: ChannelLayout| {
            let streams = [layout.nb_streams as u8, layout.nb_coupled_streams as u8];
            family == 0 || table.starts_with(&[&streams[..], &layout.mapping].concat())
        };
        if !ChannelLayout::surround(channels, family).is_ok_and(is_usual) {
            return Err(Cause::Unsupported(format!(
                "Opus with this mapping of {channels} channels (family {family})"
            )));
        }
        Ok(Self {
            decoder: OpusMSDecoder::new(SAMPLE_RATE as i32, channels, family).map_err(damaged)?,
            channels,
            pre_skip: number(&fields[10..12]),
            gain: 10_f32.powf(gain_db / 20.0),
        })
    }
}

impl Codec for Opus {
    fn decode(&mut self, packet: PacketRef<'_>, chunk: &mut Chunk) -> Result<()> {
        chunk.reset(SAMPLE_RATE, self.channels);
        if packet.data.is_empty() {
            return Ok(());
        }
        let frames = self
            .frames_in(packet)
            .ok_or_else(|| damaged("no valid length"))? as usize;
        chunk.samples.resize(frames * self.channels, 0.0);
        let decoded = self.decoder.decode(packet.data, frames, &mut chunk.samples);
        chunk
            .samples
            .truncate(decoded.map_err(damaged)? * self.channels);
        chunk
            .samples
            .iter_mut()
            .for_each(|sample| *sample *= self.gain);
        Ok(())
    }

    fn frames_in(&self, packet: PacketRef<'_>) -> Option<u64> {
        let each = samples_per_frame(*packet.data.first()?, SAMPLE_RATE as i32);
        let frames = u64::try_from(each * nb_frames(packet.data).ok()?).ok()?;
        (1..=MAX_FRAMES).contains(&frames).then_some(frames)
    }

    fn delay(&self) -> Option<u64> {
        Some(self.pre_skip)
    }
}

fn damaged(detail: impl std::fmt::Display) -> Cause {
    Cause::malformed(format!("an Opus packet is damaged ({detail})"))
}
