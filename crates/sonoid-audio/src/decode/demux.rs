//! The packets of a container's audio track and their times, read by Symphonia.

use std::io::{self, ErrorKind};
use std::mem;

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::ProbeableFormat;
use symphonia::core::formats::{self, FormatOptions, FormatReader};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::default::formats as readers;

use super::codec::cause;
use super::framing::{Fence, Framing, flac, matroska, mpeg, ogg};
use super::input::Input;
use super::{Container, Result, mp4};
use crate::Cause;
use crate::samples::Selection;
use crate::source::Tracks;

/// After so many errors in a row, Symphonia is not getting past the damage.
const MAX_ERRORS: usize = 64;

pub(super) struct Demuxer {
    pub(super) container: Container,
    pub(super) track: formats::Track,
    pub(super) tracks: Tracks,
    /// Where an MP4's edit list starts the track, in its time base.
    pub(super) start_ticks: Option<u64>,
    /// Packets were lost since this was last cleared.
    pub(super) is_damaged: bool,
    pub(super) ended_early: bool,
    reader: Box<dyn FormatReader>,
    /// `None` for the containers that are read by seeking.
    fence: Option<Fence>,
    mp4: mp4::Track,
    /// What to add to a packet's time to get its place in the recording.
    offset_seconds: Option<f64>,
    /// The same for the fragments of an MP4, which Symphonia lays end to end.
    fragment_ticks: f64,
    packets: u64,
    packet_bytes: u64,
}

impl Demuxer {
    pub(super) fn open(container: Container, input: Input, selection: &Selection) -> Result<Self> {
        let framing: Option<Box<dyn Framing>> = match container {
            Container::Caf | Container::Mp4 => None,
            Container::Adts | Container::Mpeg => Some(Box::<mpeg::Frames>::default()),
            Container::Flac => Some(Box::<flac::Frames>::default()),
            Container::Matroska => Some(Box::<matroska::Elements>::default()),
            Container::Ogg => Some(Box::<ogg::Pages>::default()),
        };
        let (fence, mut source): (_, Box<dyn MediaSource>) = match framing {
            Some(framing) => {
                let fence = Fence::new(input, framing);
                (Some(fence.clone()), Box::new(ReadOnlySource::new(fence)))
            }
            None => (
                None,
                input.into_seekable(selection.limits.max_buffered_bytes)?,
            ),
        };
        let mut survey = mp4::Survey::default();
        if container == Container::Mp4 {
            (survey, source) = mp4::Survey::of(source)?;
        }
        let no_audio = || Cause::Unsupported("a file with no audio track in a known codec".into());
        let reader = reader(container, source).map_err(|error| {
            let fault = fence.as_ref().and_then(|f| f.state().view.fault.take());
            fault.unwrap_or_else(|| match cause(error) {
                // The pages were whole, so Symphonia read them all in search of a codec it knows.
                Cause::CutOff if container == Container::Ogg => no_audio(),
                cause => cause,
            })
        })?;

        let is_audio = |t: &&formats::Track| t.codec_params.as_ref().is_some_and(|p| p.is_audio());
        let audio: Vec<_> = reader.tracks().iter().filter(is_audio).collect();
        let is_default = |track: &&formats::Track| match &fence {
            Some(fence) => !fence.state().view.secondary_tracks.contains(&track.id),
            None => survey.tracks.get(&track.id).is_none_or(|t| !t.is_secondary),
        };
        let chosen = selection.track.filter(|n| (1..=audio.len()).contains(n));
        let number = chosen.unwrap_or(1 + audio.iter().position(is_default).unwrap_or(0));
        let track = (*audio.get(number - 1).ok_or_else(no_audio)?).clone();

        // As in a player, the recording starts with the earliest of all its tracks.
        let start = |track: &formats::Track| {
            let mp4 = survey.tracks.get(&track.id)?;
            let first = mp4.fragments.front().filter(|first| first.0 == 0);
            Some(mp4.lead_seconds + seconds(track, first.map_or(0.0, |first| first.1 as f64)))
        };
        let earliest = reader.tracks().iter().filter_map(start).reduce(f64::min);
        let has_hidden_video = fence
            .as_ref()
            .is_some_and(|f| f.state().view.has_hidden_video);
        let earliest = earliest.or(has_hidden_video.then_some(0.0));
        let mp4 = survey.tracks.remove(&track.id).unwrap_or_default();
        Ok(Self {
            container,
            track,
            tracks: Tracks {
                number,
                count: audio.len(),
            },
            start_ticks: mp4.start,
            is_damaged: false,
            ended_early: survey.is_cut_off(),
            reader,
            fence,
            offset_seconds: earliest.map(|earliest| mp4.lead_seconds - earliest),
            mp4,
            fragment_ticks: 0.0,
            packets: 0,
            packet_bytes: 0,
        })
    }

    /// The track's next packet, and the second of the recording at which it belongs.
    pub(super) fn next_packet(&mut self) -> Result<Option<(Packet, f64)>> {
        let mut errors = 0;
        let ending = loop {
            let packet = match self.reader.next_packet() {
                Ok(Some(packet)) => packet,
                Err(Error::DecodeError(_)) if errors < MAX_ERRORS && !self.ended_early => {
                    (errors, self.is_damaged) = (errors + 1, true);
                    continue;
                }
                ending => break ending.err(),
            };
            // Outside MP4, the first packet of any track marks the start.
            if self.offset_seconds.is_none() {
                let track = self
                    .reader
                    .tracks()
                    .iter()
                    .find(|t| t.id == packet.track_id);
                self.offset_seconds = track.map(|track| -seconds(track, packet.pts.get() as f64));
            }
            if packet.track_id == self.track.id {
                let time = self.place(&packet);
                self.note_damage();
                return Ok(Some((packet, time)));
            }
        };
        self.finish(ending).map(|()| None)
    }

    fn place(&mut self, packet: &Packet) -> f64 {
        let ticks = packet.pts.get() as f64;
        while let Some(&(first, time)) = self.mp4.fragments.front()
            && first <= self.packets
        {
            self.fragment_ticks = time as f64 - ticks;
            self.mp4.fragments.pop_front();
        }
        self.packets += 1;
        self.packet_bytes += packet.data.len() as u64;
        seconds(&self.track, ticks + self.fragment_ticks) + self.offset_seconds.unwrap_or(0.0)
    }

    fn note_damage(&mut self) {
        if let Some(fence) = &self.fence {
            self.is_damaged |= mem::take(&mut fence.state().view.is_damaged);
        }
    }

    /// Works out why Symphonia gives no more packets.
    fn finish(&mut self, error: Option<Error>) -> Result<()> {
        let codec = self.track.codec_params.as_ref().and_then(|p| p.audio());
        self.ended_early |= match error {
            None => false,
            Some(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                match self.container {
                    // Browsers and messengers write Opus as it is spoken, and mark no last page.
                    Container::Ogg => codec.is_some_and(|codec| codec.codec != CODEC_ID_OPUS),
                    // Symphonia cannot tell a stream that stops between two units from a cut one.
                    _ => self.fence.is_none(),
                }
            }
            Some(Error::DecodeError(_)) if self.ended_early => true,
            Some(error) => return Err(cause(error)),
        };
        self.note_damage();
        let Some(fence) = &mut self.fence else {
            return Ok(());
        };
        let unread_bytes = io::copy(fence, &mut io::sink())?;
        let view = &mut fence.state().view;
        // Symphonia drops a FLAC frame that fails its checksum, as one that is cut off does.
        let lacks_frame = self.track.num_frames.is_none() && view.frame_bytes > self.packet_bytes;
        self.ended_early |= match view.fault.take() {
            None => unread_bytes > 0 || lacks_frame,
            Some(Cause::CutOff) => true,
            Some(fault) => return Err(fault),
        };
        Ok(())
    }

    /// The input after the container.
    pub(super) fn into_rest(self) -> Option<Input> {
        self.fence?.state().input.take()
    }
}

fn seconds(track: &formats::Track, ticks: f64) -> f64 {
    let base = track.time_base.map(|b| (b.numer.get(), b.denom.get()));
    base.map_or(0.0, |(n, d)| ticks * f64::from(n) / f64::from(d))
}

fn reader(
    container: Container,
    source: Box<dyn MediaSource>,
) -> Result<Box<dyn FormatReader>, Error> {
    let open = match container {
        Container::Adts => readers::AdtsReader::try_probe_new,
        Container::Caf => readers::CafReader::try_probe_new,
        Container::Flac => readers::FlacReader::try_probe_new,
        Container::Matroska => readers::MkvReader::try_probe_new,
        Container::Mp4 => readers::IsoMp4Reader::try_probe_new,
        Container::Mpeg => readers::MpaReader::try_probe_new,
        Container::Ogg => readers::OggReader::try_probe_new,
    };
    let stream = MediaSourceStream::new(source, Default::default());
    open(stream, FormatOptions::default())
}
