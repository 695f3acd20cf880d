//! Matroska and WebM elements (RFC 8794, RFC 9559). A browser leaves the lengths of the segment
//! and its clusters unknown, so such a file is whole if it ends between two elements. Symphonia is
//! told that every file is like that, which lets damage and metadata be left out.

use std::iter;

use super::{Framing, View};
use crate::Cause;
use crate::decode::input::Input;
use crate::decode::{Result, big_endian, tags};

const FILE_HEADER: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const CLUSTER: u64 = 0x1f43_b675;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK_NUMBER: u64 = 0xd7;
const DEFAULT_FLAG: u64 = 0x88;
/// The segment's information, a cluster's timestamp, and the two kinds of block.
const NEEDED: [u64; 6] = [FILE_HEADER, TRACKS, 0x1549_a966, 0xe7, 0xa3, 0xa0];
/// Indexes, tags, chapters, attachments, padding, checksums, and a cluster's notes on itself.
const NEEDLESS: [u64; 10] = [
    0x114d_9b74,
    0x1c53_bb6b,
    0x1254_c367,
    0x1043_a770,
    0x1941_a469,
    0xec,
    0xbf,
    0xa7,
    0xab,
    0x5854,
];
const UNKNOWN_LENGTH: u8 = 0xff;
/// Far more than a frame of video.
const MAX_ELEMENT_BYTES: u64 = 1 << 26;

#[derive(Default)]
pub(in crate::decode) struct Elements {
    in_segment: bool,
    segment_end: Option<u64>,
    cluster_end: Option<u64>,
}

impl Framing for Elements {
    fn next_unit(&mut self, input: &mut Input, view: &mut View) -> Result<bool> {
        let position = input.position;
        let ahead = input.peek(32)?;
        let element = element(ahead);
        let is_next_file = self.in_segment && matches!(element, Some((FILE_HEADER, ..)));
        if ahead.is_empty() || is_next_file || tags::length(ahead).is_some() {
            let is_whole = self.segment_end.max(self.cluster_end) <= Some(position);
            return is_whole.then_some(false).ok_or(Cause::CutOff);
        }
        let cluster_end = self.cluster_end.filter(|&end| end > position);
        let fits = |length: u64| cluster_end.is_none_or(|end| position + length <= end);
        match element {
            Some((id @ (SEGMENT | CLUSTER), header, size)) => {
                let end = size.map(|size| position + header + size);
                match id {
                    SEGMENT => (self.in_segment, self.segment_end) = (true, end),
                    _ => self.cluster_end = end,
                }
                view.bytes.extend(&input.take(header as usize)?[..4]);
                view.bytes.push_back(UNKNOWN_LENGTH);
            }
            Some((id, header, Some(size @ ..MAX_ELEMENT_BYTES)))
                if NEEDED.contains(&id) && fits(header + size) =>
            {
                let bytes = input.take_exact((header + size) as usize)?;
                if id == TRACKS {
                    let entries = children(&bytes[header as usize..]);
                    view.secondary_tracks = entries.filter_map(number_if_secondary).collect();
                }
                view.bytes.extend(bytes);
            }
            Some((id, header, Some(size))) if NEEDLESS.contains(&id) && fits(header + size) => {
                if input.skip(header + size)? < header + size {
                    return Err(Cause::CutOff);
                }
            }
            _ if self.segment_end.is_some_and(|end| position >= end) => return Ok(false),
            _ => {
                input.skip_to(&CLUSTER.to_be_bytes()[4..])?;
                view.is_damaged = true;
            }
        }
        Ok(true)
    }
}

/// A track without the flag is a default one, where Symphonia takes it for the opposite.
fn number_if_secondary((_, entry): (u64, &[u8])) -> Option<u32> {
    let field = |id| children(entry).find(|child| child.0 == id).map(|c| c.1);
    let is_secondary = big_endian(field(DEFAULT_FLAG)?) == 0;
    is_secondary.then_some(big_endian(field(TRACK_NUMBER)?) as u32)
}

/// The id and the body of each element in `bytes`.
fn children(mut bytes: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    iter::from_fn(move || {
        let (id, header, size) = element(bytes)?;
        let body;
        (body, bytes) = bytes[header as usize..].split_at_checked(size?.try_into().ok()?)?;
        Some((id, body))
    })
}

/// The id, the header's length and the body's length of the element that `bytes` start with.
fn element(bytes: &[u8]) -> Option<(u64, u64, Option<u64>)> {
    let width = |bytes: &[u8]| Some(8 - bytes.first()?.checked_ilog2()? as usize);
    let (id, rest) = bytes.split_at_checked(width(bytes)?)?;
    let size = rest.get(..width(rest)?)?;
    let (header, unknown) = (id.len() + size.len(), (1 << (7 * size.len())) - 1);
    let size = Some(big_endian(size) & unknown).filter(|&size| size != unknown);
    Some((big_endian(id), header as u64, size))
}
