//! A container's audio track, decoded, without the encoder's warm-up and padding.

use std::ops::Range;

use symphonia::core::packet::Packet;

use super::codec;
use super::container::Container;
use super::decoder::Decoder;
use super::demux::Demuxer;
use super::input::Input;
use super::{Part, Result};
use crate::source::{Chunk, Source, check_nonzero};
use crate::{Cause, Limits};

/// Some MP3 encoders count the frame that holds the count.
const MP3_FRAME: u64 = 1152;

pub(super) struct Track {
    container: Container,
    demuxer: Demuxer,
    codec: Box<dyn Decoder>,
    /// Read one ahead, to know which packet is the last.
    upcoming: Option<Packet>,
    sample_rate: u32,
    channels: usize,
    /// The frames in all packets so far, trimmed or not. The trims count in the same way.
    position: u64,
    /// The padding and the warm-up, in that order, once the first packet has shown the rate.
    trims: Option<[Range<u64>; 2]>,
    just_skipped: bool,
}

impl Track {
    pub(super) fn open(container: Container, input: Input, limits: &Limits) -> Result<Self> {
        let mut demuxer = Demuxer::open(container, input, limits)?;
        let parameters = demuxer.track.codec_params.as_ref().and_then(|p| p.audio());
        let parameters = parameters.ok_or(Cause::NotAudio)?;
        let sample_rate = parameters.sample_rate.unwrap_or(0);
        let channels = parameters.channels.as_ref().map_or(1, |c| c.count());
        limits.check_layout(sample_rate, channels)?;
        Ok(Self {
            container,
            codec: codec::open(parameters)?,
            upcoming: demuxer.next_packet()?,
            demuxer,
            sample_rate,
            channels,
            position: 0,
            trims: None,
            just_skipped: false,
        })
    }

    /// A time in the container's ticks as frames, rounded down.
    fn frames(&self, ticks: u64) -> Option<u64> {
        let base = self.demuxer.track.time_base?;
        let scaled =
            u128::from(ticks) * u128::from(base.numer.get()) * u128::from(self.sample_rate);
        u64::try_from(scaled / u128::from(base.denom.get())).ok()
    }

    /// How long the container says that `packet` is, if it says so to the frame.
    fn stated_frames(&self, packet: &Packet) -> Option<u64> {
        let is_exact = self.container != Container::Matroska && self.frames(1) == Some(1);
        is_exact.then_some(packet.dur.get())
    }

    fn frames_in(&self, packet: &Packet) -> Option<u64> {
        let known = self.codec.frames_in(packet.into());
        known.or_else(|| self.stated_frames(packet))
    }

    fn find_trims(&self) -> [Range<u64>; 2] {
        let track = &self.demuxer.track;
        let frames = |ticks: Option<u64>| ticks.and_then(|ticks| self.frames(ticks));
        if !matches!(self.container, Container::Mpeg | Container::Caf) {
            let delay = frames(self.demuxer.start_ticks).or(self.codec.delay());
            return [0..0, 0..delay.unwrap_or(0)];
        }
        let [delay, padding] =
            [track.delay, track.padding].map(|n| frames(n.map(u64::from)).unwrap_or(0));
        // Frames after the padding are kept: they are another MP3, joined on.
        let end = frames(track.num_frames).map_or(u64::MAX, |n| n.saturating_add(delay));
        [end..end.saturating_add(padding), 0..delay]
    }

    /// Accounts for the next `frames`, and returns the stretches of them that are trimmed.
    fn advance(&mut self, frames: u64) -> [Range<u64>; 2] {
        let trims = self.trims.clone().unwrap_or_else(|| self.find_trims());
        self.trims = Some(trims.clone());
        let start = self.position;
        self.position = start.saturating_add(frames);
        let within = |at: u64| at.clamp(start, self.position) - start;
        trims.map(|trim| within(trim.start)..within(trim.end))
    }

    fn skip(&mut self, frames: u64, chunk: &mut Chunk) {
        chunk.reset(self.sample_rate, self.channels);
        let trimmed = self.advance(frames).map(|trim| trim.end - trim.start);
        chunk.skipped = frames - trimmed.iter().sum::<u64>();
    }

    fn decode(&mut self, packet: &Packet, chunk: &mut Chunk) -> Result<()> {
        self.codec.decode(packet.into(), chunk)?;
        (self.sample_rate, self.channels) = (chunk.sample_rate, chunk.channels);
        check_nonzero(self.sample_rate, self.channels)?;
        // Ogg and MP4 mark the padding by giving the last packet less time than it fills.
        if self.upcoming.is_none()
            && matches!(self.container, Container::Ogg | Container::Mp4)
            && let Some(frames @ 1..) = self.stated_frames(packet)
        {
            chunk
                .samples
                .truncate((frames as usize).saturating_mul(self.channels));
        }
        for trim in self.advance(chunk.frames() as u64) {
            chunk
                .samples
                .drain(trim.start as usize * self.channels..trim.end as usize * self.channels);
        }
        Ok(())
    }

    fn check_complete(&self) -> Result<()> {
        let slack = match self.container {
            Container::Aiff | Container::Flac => 0,
            Container::Mpeg => MP3_FRAME,
            _ => return Ok(()),
        };
        let delay = self.demuxer.track.delay.map_or(0, u64::from);
        let frames = self.position.saturating_sub(delay).saturating_add(slack);
        match self.declared_frames() {
            Some(declared) if frames < declared => Err(Cause::CutOff),
            _ => Ok(()),
        }
    }
}

impl Source for Track {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool> {
        let Some(packet) = self.upcoming.take() else {
            chunk.reset(self.sample_rate, self.channels);
            return self.check_complete().map(|()| false);
        };
        self.upcoming = self.demuxer.next_packet()?;
        // A lossy codec needs the packets before the first wanted one to settle: a second's worth.
        let spare = unwanted.saturating_sub(self.sample_rate.into());
        let may_skip = self.position > 0 && self.upcoming.is_some();
        match self.frames_in(&packet).filter(|_| may_skip) {
            Some(frames) if frames < spare => {
                self.just_skipped = true;
                self.skip(frames, chunk);
            }
            // Vorbis overlaps this packet with the last that it saw, so the length would be wrong.
            Some(frames) if self.just_skipped && frames <= unwanted => {
                self.just_skipped = false;
                self.codec.decode((&packet).into(), chunk)?;
                self.skip(frames, chunk);
            }
            _ => self.decode(&packet, chunk)?,
        }
        Ok(true)
    }

    fn declared_frames(&self) -> Option<u64> {
        self.demuxer.track.num_frames
    }
}

impl Part for Track {
    fn into_rest(self: Box<Self>) -> Result<Option<Input>> {
        self.demuxer.into_rest()
    }
}
