//! Ogg pages (RFC 3533). Each link of a chained file is a container of its own.

use std::collections::HashMap;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::Framing;
use crate::Cause;
use crate::decode::input::Input;
use crate::decode::{Result, little_endian};

const HEADER_BYTES: usize = 27;
const FIRST_PAGE: u8 = 0x02;
const LAST_PAGE: u8 = 0x04;
/// Real files have a few streams. Each costs Symphonia some memory.
const MAX_STREAMS: usize = 256;

#[derive(Default)]
pub(in crate::decode) struct Pages {
    /// The streams that have begun and not ended, by serial number.
    open: HashMap<u64, Stream>,
    past_first_pages: bool,
}

struct Stream {
    sequence: u64,
    has_audio: bool,
    /// Browsers and messengers write Opus as it is spoken, and often mark no last page.
    is_opus: bool,
}

impl Framing for Pages {
    fn next_unit(&mut self, input: &mut Input) -> Result<Option<u64>> {
        let start = input.peek(6)?;
        let next_link = self.past_first_pages && start.get(5).is_some_and(|f| f & FIRST_PAGE != 0);
        let is_page = !start.is_empty() && start.iter().zip(b"OggS\0").all(|(a, b)| a == b);
        if is_page && !next_link {
            return self.read_page(input).map(Some);
        }
        let ends_cleanly = is_page || start.is_empty() || start.starts_with(b"TAG");
        if !ends_cleanly && !self.open.is_empty() {
            Err(Cause::malformed("an Ogg page is damaged"))
        } else if self.open.values().all(|stream| stream.is_opus) {
            Ok(None)
        } else {
            Err(Cause::CutOff)
        }
    }
}

impl Pages {
    fn read_page(&mut self, input: &mut Input) -> Result<u64> {
        let body = HEADER_BYTES + usize::from(input.peek_exact(HEADER_BYTES)?[26]);
        let segments = &input.peek_exact(body)?[HEADER_BYTES..];
        let length = body + segments.iter().map(|&n| usize::from(n)).sum::<usize>();
        let page = input.peek_exact(length)?;

        let mut checksum = Crc32::new(0);
        for bytes in [&page[..22], &[0; 4], &page[26..]] {
            checksum.process_buf_bytes(bytes);
        }
        if u64::from(checksum.crc()) != little_endian(&page[22..26]) {
            return Err(Cause::malformed("an Ogg page fails its checksum"));
        }

        let (serial, sequence) = (little_endian(&page[14..18]), little_endian(&page[18..22]));
        if page[5] & FIRST_PAGE != 0 {
            if self.open.len() == MAX_STREAMS {
                return Err(Cause::malformed("too many Ogg streams"));
            }
            let is_opus = page[body..].starts_with(b"OpusHead");
            self.open.insert(
                serial,
                Stream {
                    sequence,
                    is_opus,
                    has_audio: false,
                },
            );
        } else {
            self.past_first_pages = true;
            let Some(stream) = self.open.get_mut(&serial) else {
                return Err(Cause::malformed("an Ogg page belongs to no open stream"));
            };
            // A listener who joins a broadcast gets the headers and then the pages of the moment.
            if stream.has_audio && sequence != stream.sequence + 1 {
                return Err(Cause::malformed("an Ogg page is missing"));
            }
            stream.sequence = sequence;
            stream.has_audio |= little_endian(&page[6..14]) as i64 > 0;
        }
        if page[5] & LAST_PAGE != 0 {
            self.open.remove(&serial);
        }
        Ok(length as u64)
    }
}
