//! Matroska and WebM elements (RFC 8794, RFC 9559). A browser leaves the lengths of the segment
//! and its clusters unknown, so such a file is whole if it ends between two elements.

use super::Framing;
use crate::Cause;
use crate::decode::input::Input;
use crate::decode::{Result, big_endian};

const FILE_HEADER: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const CLUSTER: u64 = 0x1f43_b675;

#[derive(Default)]
pub(in crate::decode) struct Elements {
    in_segment: bool,
    segment_end: Option<u64>,
    /// The furthest position that a stated length has promised.
    promised_end: u64,
}

impl Framing for Elements {
    fn next_unit(&mut self, input: &mut Input) -> Result<Option<u64>> {
        let position = input.position();
        let ahead = input.peek(4)?;
        let next_file = self.in_segment && big_endian(ahead) == FILE_HEADER;
        if ahead.is_empty() || next_file || self.segment_end.is_some_and(|end| position >= end) {
            return (position >= self.promised_end)
                .then_some(None)
                .ok_or(Cause::CutOff);
        }

        let id_bytes = width(ahead[0])?;
        let size_bytes = width(input.peek_exact(id_bytes + 1)?[id_bytes])?;
        let (id, size) = input.peek_exact(id_bytes + size_bytes)?.split_at(id_bytes);
        let unknown = (1 << (7 * size_bytes)) - 1;
        let size = Some(big_endian(size) & unknown).filter(|&size| size != unknown);
        let header = (id_bytes + size_bytes) as u64;
        let end = size.map(|size| position + header + size);
        self.promised_end = self.promised_end.max(end.unwrap_or(0));
        match (big_endian(id), size) {
            (SEGMENT, _) => {
                (self.in_segment, self.segment_end) = (true, end);
                Ok(Some(header))
            }
            (CLUSTER, _) => Ok(Some(header)),
            (_, Some(size)) => Ok(Some(header + size)),
            (_, None) => Err(damaged()),
        }
    }
}

/// The bytes in a variable-length integer, from its first.
fn width(first: u8) -> Result<usize> {
    (first != 0)
        .then_some(first.leading_zeros() as usize + 1)
        .ok_or_else(damaged)
}

fn damaged() -> Cause {
    Cause::malformed("a Matroska element is damaged")
}
