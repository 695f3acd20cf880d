//! The packets of a container's audio track, read by Symphonia.

use symphonia::core::errors::Error;
use symphonia::core::formats::probe::ProbeableFormat;
use symphonia::core::formats::{self, FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::default::formats as readers;

use super::codec::cause;
use super::container::Container;
use super::framing::{self, Fence, Framing, flac, matroska, mpeg, ogg};
use super::input::Input;
use super::{Result, caf, mp4};
use crate::{Cause, Limits};

pub(super) struct Demuxer {
    reader: Box<dyn FormatReader>,
    /// `None` for the containers that are read by seeking.
    fence: Option<Fence>,
    pub(super) track: formats::Track,
    /// Where an MP4's edit list starts the track, in its time base.
    pub(super) start_ticks: Option<u64>,
    audit: Option<flac::Audit>,
}

impl Demuxer {
    pub(super) fn open(container: Container, mut input: Input, limits: &Limits) -> Result<Self> {
        let (mut header, mut audit) = (Vec::new(), None);
        let framing: Option<Box<dyn Framing>> = match container {
            Container::Caf | Container::Mp4 => None,
            Container::Adts | Container::Mpeg => Some(Box::<mpeg::Frames>::default()),
            Container::Aiff => Some(Box::new(framing::Aiff::new(&mut input)?)),
            Container::Matroska => Some(Box::<matroska::Elements>::default()),
            Container::Ogg => Some(Box::<ogg::Pages>::default()),
            Container::Flac => {
                header = flac::bare_header(&mut input)?;
                audit = Some(flac::Audit::new(&header));
                Some(Box::new(flac::Frames))
            }
        };
        let (fence, mut source): (_, Box<dyn MediaSource>) = match framing {
            Some(framing) => {
                let fence = Fence::new(header, input, framing);
                (Some(fence.clone()), Box::new(fence))
            }
            None => (None, input.into_seekable(limits.max_buffered_bytes)?),
        };
        let starts = match container {
            Container::Mp4 => mp4::survey(source.as_mut())?,
            Container::Caf => caf::survey(source.as_mut()).map(|()| Vec::new())?,
            _ => Vec::new(),
        };
        let reader = reader(container, source);
        if reader.is_err() {
            fence.iter().try_for_each(Fence::check)?;
        }
        let no_audio = || Cause::Unsupported("a file with no audio track in a known codec".into());
        let reader = reader.map_err(|error| match cause(error) {
            // The pages were whole, so Symphonia read them all in search of a codec that it knows.
            Cause::CutOff if container == Container::Ogg => no_audio(),
            cause => cause,
        })?;
        let track = reader.default_track(TrackType::Audio).cloned();
        let track = track.ok_or_else(no_audio)?;
        Ok(Self {
            start_ticks: starts.iter().find(|s| s.track == track.id).map(|s| s.ticks),
            reader,
            fence,
            track,
            audit,
        })
    }

    pub(super) fn next_packet(&mut self) -> Result<Option<Packet>> {
        let ending = loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(Some(packet)) => {
                    self.audit
                        .iter_mut()
                        .try_for_each(|audit| audit.count(&packet))?;
                    return Ok(Some(packet));
                }
                ending => break ending,
            }
        };
        self.fence.iter().try_for_each(Fence::check)?;
        match ending {
            // Symphonia cannot tell a stream that stops between two units from one cut off.
            Err(Error::IoError(_)) if self.fence.is_some() => {}
            Err(error) => return Err(cause(error)),
            Ok(_) => {}
        }
        if let (Some(audit), Some(fence)) = (&self.audit, &self.fence) {
            audit.finish(fence.passed_bytes())?;
        }
        Ok(None)
    }

    pub(super) fn into_rest(self) -> Result<Option<Input>> {
        self.fence.map_or(Ok(None), Fence::into_rest)
    }
}

fn reader(
    container: Container,
    source: Box<dyn MediaSource>,
) -> Result<Box<dyn FormatReader>, Error> {
    let open = match container {
        Container::Adts => readers::AdtsReader::try_probe_new,
        Container::Aiff => readers::AiffReader::try_probe_new,
        Container::Caf => readers::CafReader::try_probe_new,
        Container::Flac => readers::FlacReader::try_probe_new,
        Container::Matroska => readers::MkvReader::try_probe_new,
        Container::Mp4 => readers::IsoMp4Reader::try_probe_new,
        Container::Mpeg => readers::MpaReader::try_probe_new,
        Container::Ogg => readers::OggReader::try_probe_new,
    };
    open(
        MediaSourceStream::new(source, Default::default()),
        FormatOptions::default(),
    )
}
