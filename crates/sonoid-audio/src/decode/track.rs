//! A container's audio track, decoded: without the encoder's warm-up and padding, and with silence
//! where the timestamps jump or a packet is damaged.

use std::mem;
use std::num::NonZero;
use std::ops::Range;

use symphonia::core::packet::Packet;

use super::codec::{self, Decoder};
use super::demux::Demuxer;
use super::input::Input;
use super::{Container, Part, Result, big_endian};
use crate::Cause;
use crate::samples::Selection;
use crate::source::{Chunk, Source, Tracks, check_nonzero};

/// Some MP3 encoders count the frame that holds the count.
const MP3_FRAME: u64 = 1152;
/// A packet that is later than this follows a gap. Less is a recorder's jitter, which must not
/// chop up the speech. ffmpeg draws the same line.
const MAX_JITTER_SECONDS: f64 = 0.1;

pub(super) struct Track {
    demuxer: Demuxer,
    codec: Box<dyn Decoder>,
    /// Read one ahead, to know which packet is the last.
    upcoming: Option<(Packet, f64)>,
    sample_rate: u32,
    channels: usize,
    /// The frames in all packets so far, trimmed or not. The trims count in the same way.
    position: u64,
    /// The frames in all gaps so far.
    gaps: u64,
    /// The padding and the warm-up, in that order, once a decoded packet has shown the rate.
    trims: Option<[Range<u64>; 2]>,
    just_skipped: bool,
}

impl Track {
    pub(super) fn open(container: Container, input: Input, selection: &Selection) -> Result<Self> {
        let mut demuxer = Demuxer::open(container, input, selection)?;
        let parameters = demuxer.track.codec_params.as_ref().and_then(|p| p.audio());
        let parameters = parameters.ok_or(Cause::NotAudio)?;
        let sample_rate = parameters.sample_rate.unwrap_or(0);
        let channels = parameters.channels.as_ref().map_or(1, |c| c.count());
        selection.limits.check_layout(sample_rate, channels)?;
        let codec = codec::open(parameters)?;
        Ok(Self {
            // MP3's decoder learns its rate from the first packet.
            sample_rate: NonZero::new(codec.sample_rate()).map_or(sample_rate, NonZero::get),
            codec,
            upcoming: demuxer.next_packet()?,
            demuxer,
            channels,
            position: 0,
            gaps: 0,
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
        let is_exact = self.demuxer.container != Container::Matroska && self.frames(1) == Some(1);
        is_exact.then_some(packet.dur.get())
    }

    fn find_trims(&self) -> [Range<u64>; 2] {
        let track = &self.demuxer.track;
        let frames = |ticks: Option<u64>| ticks.and_then(|ticks| self.frames(ticks));
        if !matches!(self.demuxer.container, Container::Mpeg | Container::Caf) {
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

    /// Accounts for `frames` that are not given out, and says how many of them are not trimmed.
    fn pass_over(&mut self, frames: u64, chunk: &mut Chunk) -> u64 {
        chunk.reset(self.sample_rate, self.channels);
        let trimmed = self.advance(frames).map(|trim| trim.end - trim.start);
        frames - trimmed.iter().sum::<u64>()
    }

    /// Accounts for the gap before a packet that belongs at `seconds`, and returns its frames.
    fn gap_before(&mut self, packet: &Packet, seconds: f64) -> u64 {
        let rate = f64::from(self.sample_rate);
        let reached = self.position.saturating_add(self.gaps);
        let gap = ((seconds * rate).round() as u64).saturating_sub(reached);
        let is_gap = match self.demuxer.container {
            Container::Adts | Container::Caf | Container::Mpeg => false,
            // FLAC has no pauses, so frames were lost. But early encoders put the sample's number
            // where the frame's belongs, and Symphonia multiplies it by the size of a block.
            Container::Flac => gap > 0 && !self.is_early_flac(packet),
            _ => gap as f64 > MAX_JITTER_SECONDS * rate,
        };
        self.demuxer.is_damaged |= is_gap && self.demuxer.container == Container::Flac;
        let gap = if is_gap { gap } else { 0 };
        self.gaps += gap;
        gap
    }

    fn is_early_flac(&self, packet: &Packet) -> bool {
        let header = self.demuxer.track.codec_params.as_ref();
        let header = header.and_then(|p| p.audio()?.extra_data.as_ref()?.get(2..4));
        header.and_then(|block| self.position.checked_mul(big_endian(block)))
            == Some(packet.pts.get() as u64)
    }

    /// Decodes `packet`, unless it lies well within the `unwanted` frames.
    fn decode(&mut self, packet: &Packet, unwanted: u64, chunk: &mut Chunk) -> Result<()> {
        // A lossy codec needs the packets before the first wanted one to settle: a second's worth.
        let spare = unwanted.saturating_sub(self.sample_rate.into());
        let is_last = self.upcoming.is_none();
        let stated = self.stated_frames(packet);
        let frames = self.codec.frames_in(packet.into()).or(stated);
        let skippable = frames.filter(|_| self.position > 0 && !is_last);
        if let Some(frames) = skippable.filter(|&frames| frames < spare) {
            self.just_skipped = true;
            chunk.skipped = self.pass_over(frames, chunk);
            return Ok(());
        }
        if let Err(cause) = self.codec.decode(packet.into(), chunk) {
            // Until something has been decoded, the fault may be the whole stream's.
            if self.position == 0 && (is_last || matches!(cause, Cause::Unsupported(_))) {
                return Err(cause);
            }
            self.demuxer.is_damaged = true;
            chunk.silence = self.pass_over(skippable.unwrap_or(0), chunk);
            return Ok(());
        }
        // Vorbis overlaps this packet with the last that it saw, so the length would be wrong.
        if mem::take(&mut self.just_skipped)
            && let Some(frames) = skippable.filter(|&frames| frames <= unwanted)
        {
            chunk.skipped = self.pass_over(frames, chunk);
            return Ok(());
        }
        (self.sample_rate, self.channels) = (chunk.sample_rate, chunk.channels);
        check_nonzero(self.sample_rate, self.channels)?;
        // Ogg and MP4 mark the padding by giving the last packet less time than it fills.
        if is_last
            && matches!(self.demuxer.container, Container::Ogg | Container::Mp4)
            && let Some(frames @ 1..) = self.stated_frames(packet)
        {
            let samples = (frames as usize).saturating_mul(self.channels);
            chunk.samples.truncate(samples);
        }
        for trim in self.advance(chunk.frames() as u64) {
            let (start, end) = (trim.start as usize, trim.end as usize);
            chunk
                .samples
                .drain(start * self.channels..end * self.channels);
        }
        Ok(())
    }

    /// Whether fewer frames came than a header that counts them exactly says.
    fn is_short(&self) -> bool {
        let slack = match self.demuxer.container {
            Container::Flac => self.gaps,
            Container::Mpeg => MP3_FRAME,
            _ => return false,
        };
        let delay = self.demuxer.track.delay.map_or(0, u64::from);
        let frames = self.position.saturating_sub(delay).saturating_add(slack);
        Some(frames) < self.declared_frames()
    }
}

impl Source for Track {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool> {
        let Some((packet, seconds)) = self.upcoming.take() else {
            chunk.reset(self.sample_rate, self.channels);
            chunk.ended_early = self.demuxer.ended_early || self.is_short();
            return Ok(false);
        };
        self.upcoming = self.demuxer.next_packet()?;
        // A damaged timestamp must not move all that follows, so the next one has to bear it out.
        let seconds = self
            .upcoming
            .as_ref()
            .map_or(seconds, |next| seconds.min(next.1));
        let gap = self.gap_before(&packet, seconds);
        self.decode(&packet, unwanted.saturating_sub(gap), chunk)?;
        chunk.silence = chunk.silence.saturating_add(gap);
        chunk.is_damaged = mem::take(&mut self.demuxer.is_damaged);
        Ok(true)
    }

    fn declared_frames(&self) -> Option<u64> {
        self.demuxer.track.num_frames
    }

    fn tracks(&self) -> Tracks {
        self.demuxer.tracks
    }
}

impl Part for Track {
    fn into_rest(self: Box<Self>) -> Option<Input> {
        self.demuxer.into_rest()
    }
}
