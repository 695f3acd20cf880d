//! What Symphonia leaves unread in an MP4: whether it is whole, which tracks are switched off, and
//! when each starts and resumes.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

use super::{Result, big_endian};
use crate::Cause;

/// Symphonia panics if it is sent to an offset near 2⁶³.
const MAX_OFFSET: u64 = 1 << 62;
/// A packet takes a byte or more, but those of a fragment that is cut off take none.
const MAX_LOST_PACKETS: u64 = 1 << 20;

/// Times are in the track's own ticks, unless they are in seconds.
#[derive(Default)]
pub(super) struct Track {
    pub(super) is_secondary: bool,
    /// The pause with which the edit list starts.
    pub(super) lead_seconds: f64,
    /// Where the edit list starts the audio, after the encoder's warm-up or a cut.
    pub(super) start: Option<u64>,
    /// The number and the time of the first packet of each fragment.
    pub(super) fragments: VecDeque<(u64, u64)>,
    packets: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) tracks: BTreeMap<u32, Track>,
    length: u64,
    /// Where a box that is cut off would end.
    claimed_length: u64,
    /// Where zeros stand in place of a box.
    blank: Option<u64>,
    /// The samples run to the end of the file, so what follows their header is not a box.
    has_open_data: bool,
    /// A fragment's index has been seen, and its samples have not.
    awaits_data: bool,
    has_index: bool,
    has_fragments: bool,
    fragment_packets: u64,
    movie_ticks_per_second: u64,
    track: u32,
}

impl Survey {
    /// Also gives the file back, as Symphonia must see it.
    pub(super) fn of(mut file: Box<dyn MediaSource>) -> Result<(Self, Box<dyn MediaSource>)> {
        let length = file.byte_len().unwrap_or(0);
        let mut survey = Self {
            length,
            ..Self::default()
        };
        survey.walk(file.as_mut(), 0..length, 0)?;
        // Most recorders write the index last, and nothing can be decoded without it.
        if !survey.has_index {
            return Err(Cause::CutOff);
        }
        file.rewind()?;
        let length = survey.blank.unwrap_or(length.max(survey.claimed_length));
        Ok((survey, Box::new(Uncut { file, length })))
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.awaits_data || self.claimed_length > 0 || (self.has_fragments && self.blank.is_some())
    }

    fn walk(&mut self, file: &mut dyn MediaSource, mut span: Range<u64>, depth: u8) -> Result<()> {
        while let left @ 8.. = span.end - span.start {
            // Enough for a box's header and the fields that are needed of it.
            let mut head = [0; 64];
            file.seek(SeekFrom::Start(span.start))?;
            file.read_exact(&mut head[..left.min(64) as usize])?;
            // Symphonia looks for fragments inside a box without a size, so they are checked or hidden.
            let (size, header) = match big_endian(&head[..4]) {
                0 if depth > 0 || matches!(&head[4..8], b"moov" | b"moof") => (left, 8),
                0 if !self.has_fragments && self.has_index => (left, 8),
                0 if &head[4..8] == b"mdat" => {
                    self.has_open_data = true;
                    (8, 8)
                }
                0 if self.has_open_data => (8, 8),
                0 => {
                    self.blank = Some(span.start);
                    break;
                }
                1 => (big_endian(&head[8..16]), 16),
                size => (size, 8),
            };
            let (name, body) = (&head[4..8], &head[header as usize..]);
            if !(header..=left).contains(&size) {
                // Some phones add a trailer of their own, which is not a box.
                if !self.has_open_data && (matches!(name, b"moof" | b"mdat") || self.has_fragments)
                {
                    self.claimed_length = span.start + size.clamp(1, MAX_OFFSET);
                }
                break;
            }
            let inside = span.start + header..span.start + size;
            span.start = inside.end;
            match (depth, name) {
                (0, b"moov") if self.has_index => {
                    return Err(Cause::malformed("several MP4 files are joined end to end"));
                }
                (0, b"moov") => self.has_index = true,
                (0, b"moof") => (self.has_fragments, self.awaits_data) = (true, true),
                (1, b"mvex") => self.has_fragments = true,
                (0, b"mdat") => self.awaits_data = false,
                (5, b"co64") => check_offsets(file, inside.clone())?,
                (2, b"tfhd") => self.read_fragment_header(body)?,
                (2, b"trun") => self.read_run(body)?,
                (1.., _) => self.read_box(name, body),
                _ => {}
            }
            if let (0, b"moov" | b"moof")
            | (1, b"trak" | b"traf")
            | (2, b"edts" | b"mdia")
            | (3, b"minf")
            | (4, b"stbl") = (depth, name)
            {
                self.walk(file, inside, depth + 1)?;
            }
        }
        Ok(())
    }

    fn current_track(&mut self) -> &mut Track {
        self.tracks.entry(self.track).or_default()
    }

    fn read_fragment_header(&mut self, body: &[u8]) -> Result<()> {
        self.track = word(body, 4) as u32;
        let has_offset = body[3] & 1 != 0;
        check_index(!has_offset || big_endian(&body[8..16]) <= MAX_OFFSET)
    }

    /// Symphonia panics on a negative offset and on two bits of the first packet's flags, and it
    /// would go through billions of empty packets.
    fn read_run(&mut self, body: &[u8]) -> Result<()> {
        self.current_track().packets += word(body, 4);
        self.fragment_packets += word(body, 4);
        let (has_offset, has_flags) = (body[3] & 1 != 0, body[3] & 4 != 0);
        check_index(!has_offset || body[8] < 0x80)?;
        check_index(!has_flags || word(body, if has_offset { 12 } else { 8 }) & 0x204 == 0)?;
        check_index(self.fragment_packets <= self.length + MAX_LOST_PACKETS)
    }

    fn read_box(&mut self, name: &[u8], body: &[u8]) {
        // Version 1 of a box has 64-bit times.
        let time_bytes = if body[0] == 1 { 8 } else { 4 };
        match name {
            b"mvhd" => self.movie_ticks_per_second = word(body, 4 + 2 * time_bytes),
            b"tkhd" => {
                self.track = word(body, 4 + 2 * time_bytes) as u32;
                self.current_track().is_secondary = body[3] & 1 == 0;
            }
            b"stsz" => self.current_track().packets += word(body, 8),
            b"tfdt" => {
                let time = big_endian(&body[4..4 + time_bytes]);
                let track = self.current_track();
                track.fragments.push_back((track.packets, time));
            }
            // An edit is a duration, a start and a speed. A negative start stands for a pause.
            b"elst" => {
                let edits = body[8..].chunks_exact(2 * time_bytes + 4);
                let ticks_per_second = self.movie_ticks_per_second.max(1) as f64;
                let track = self.current_track();
                for edit in edits.take(word(body, 4) as usize) {
                    let (duration, start) = edit[..2 * time_bytes].split_at(time_bytes);
                    if start[0] < 0x80 {
                        track.start = Some(big_endian(start));
                        break;
                    }
                    track.lead_seconds += big_endian(duration) as f64 / ticks_per_second;
                }
            }
            _ => {}
        }
    }
}

fn word(body: &[u8], offset: usize) -> u64 {
    big_endian(&body[offset..offset + 4])
}

/// Checks a table of 64-bit offsets, which follow eight bytes of other fields.
fn check_offsets(file: &mut dyn MediaSource, table: Range<u64>) -> Result<()> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(table.start))?;
    file.take(table.end - table.start).read_to_end(&mut bytes)?;
    check_index(bytes.chunks(8).skip(1).all(|n| big_endian(n) <= MAX_OFFSET))
}

fn check_index(is_sound: bool) -> Result<()> {
    is_sound
        .then_some(())
        .ok_or_else(|| Cause::malformed("an MP4's index is damaged"))
}

/// A file that claims the length that its boxes do. Symphonia ignores a box that is cut off.
struct Uncut {
    file: Box<dyn MediaSource>,
    length: u64,
}

impl Read for Uncut {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for Uncut {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            SeekFrom::End(0) => self.file.seek(to).and(Ok(self.length)),
            _ => self.file.seek(to),
        }
    }
}

impl MediaSource for Uncut {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
