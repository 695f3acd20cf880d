//! What Symphonia leaves unread in an MP4: whether it is whole, and where its edit list starts.

use std::io::SeekFrom;
use std::ops::Range;

use symphonia::core::io::MediaSource;

use super::{Result, big_endian};
use crate::Cause;

/// Where a track's audio starts, after the encoder's warm-up or a cut, in the track's time base.
pub(super) struct Start {
    pub(super) track: u32,
    pub(super) ticks: u64,
}

/// Checks the top-level boxes, reads the edit lists, and rewinds.
pub(super) fn survey(file: &mut dyn MediaSource) -> Result<Vec<Start>> {
    let length = file.byte_len().unwrap_or(0);
    let mut walk = Walk {
        file,
        starts: Vec::new(),
        track: 0,
        indexes: 0,
        awaits_data: false,
    };
    walk.boxes(0..length, 0)?;
    // Recorders write the index last, so a file without one was not finished.
    if walk.indexes == 0 || walk.awaits_data {
        return Err(Cause::CutOff);
    }
    if walk.indexes > 1 {
        return Err(Cause::malformed("several MP4 files are joined end to end"));
    }
    walk.file.rewind()?;
    Ok(walk.starts)
}

struct Walk<'a> {
    file: &'a mut dyn MediaSource,
    starts: Vec<Start>,
    track: u32,
    indexes: usize,
    /// A fragment's index has been seen, and its samples have not.
    awaits_data: bool,
}

impl Walk<'_> {
    fn boxes(&mut self, mut within: Range<u64>, depth: usize) -> Result<()> {
        while within.end - within.start >= 8 {
            // Enough for a box's header and the fields that are needed of it.
            let mut head = [0; 64];
            let known = (within.end - within.start).min(64) as usize;
            self.file.seek(SeekFrom::Start(within.start))?;
            self.file.read_exact(&mut head[..known])?;
            let (size, header) = match big_endian(&head[..4]) {
                0 => (within.end - within.start, 8),
                1 => (big_endian(&head[8..16]), 16),
                size => (size, 8),
            };
            let name = &head[4..8];
            if !(header..=within.end - within.start).contains(&size) {
                // Some phones add a trailer of their own, which is not a box.
                let is_needed = depth == 0 && matches!(name, b"moov" | b"moof" | b"mdat");
                return if is_needed {
                    Err(Cause::CutOff)
                } else {
                    Ok(())
                };
            }
            let inside = within.start + header..within.start + size;
            within.start = inside.end;
            let body = &head[header as usize..];
            // Version 1 of a box has 64-bit times.
            let time_bytes = if body[0] == 1 { 8 } else { 4 };
            match (depth, name) {
                (0, b"moov") => {
                    self.indexes += 1;
                    self.boxes(inside, 1)?;
                }
                (0, b"moof" | b"mdat") => self.awaits_data = name == b"moof",
                (1, b"trak") | (2, b"edts") => self.boxes(inside, depth + 1)?,
                (2, b"tkhd") => self.track = big_endian(&body[4 + 2 * time_bytes..][..4]) as u32,
                (3, b"elst") => self.read_edits(body, time_bytes),
                _ => {}
            }
        }
        Ok(())
    }

    /// An edit is a duration, a start and a speed. A negative start stands for a pause.
    fn read_edits(&mut self, body: &[u8], time_bytes: usize) {
        let count = big_endian(&body[4..8]) as usize;
        let edits = body[8..].chunks_exact(2 * time_bytes + 4).take(count);
        let mut starts = edits.map(|edit| &edit[time_bytes..2 * time_bytes]);
        if let Some(start) = starts.find(|start| start[0] < 0x80) {
            self.starts.push(Start {
                track: self.track,
                ticks: big_endian(start),
            });
        }
    }
}
