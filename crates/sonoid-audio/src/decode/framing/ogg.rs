//! Ogg pages (RFC 3533). Each link of a chained file is a container of its own.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::{Framing, View};
use crate::decode::input::Input;
use crate::decode::{Result, little_endian, tags};

const SIGNATURE: &[u8] = b"OggS\0";
const HEADER_BYTES: usize = 27;
const FIRST_PAGE: u8 = 0x02;
const LAST_PAGE: u8 = 0x04;

#[derive(Default)]
pub(in crate::decode) struct Pages {
    /// The flags of the latest page.
    flags: Option<u8>,
    /// Its stream and the number of that stream's next page, once the audio has begun.
    expected: Option<(u64, u64)>,
}

impl Framing for Pages {
    fn next_unit(&mut self, input: &mut Input, view: &mut View) -> Result<bool> {
        let Some(page) = whole_page(input)? else {
            let ahead = input.peek(HEADER_BYTES)?;
            let was_last = self.flags.is_some_and(|flags| flags & LAST_PAGE != 0);
            if ahead.is_empty() || was_last || tags::length(ahead).is_some() {
                return Ok(false);
            }
            input.skip_to(SIGNATURE)?;
            view.is_damaged = true;
            return Ok(true);
        };
        if page[5] & FIRST_PAGE != 0 && self.flags.is_some_and(|flags| flags & FIRST_PAGE == 0) {
            return Ok(false);
        }
        let (stream, number) = (little_endian(&page[14..18]), little_endian(&page[18..22]));
        view.is_damaged |= self
            .expected
            .is_some_and(|(s, n)| s == stream && n < number);
        // A listener who joins a broadcast gets the headers and then the pages of the moment.
        let has_audio = little_endian(&page[6..14]) as i64 > 0;
        (self.flags, self.expected) = (Some(page[5]), has_audio.then_some((stream, number + 1)));
        view.has_hidden_video |= page[HEADER_BYTES..].starts_with(b"\x2a\x80theora");
        let length = page.len();
        view.bytes.extend(input.take(length)?);
        Ok(true)
    }
}

/// The page at the input's next byte, if it passes its checksum.
fn whole_page(input: &mut Input) -> Result<Option<&[u8]>> {
    let Some(&count) = input.peek(HEADER_BYTES)?.get(HEADER_BYTES - 1) else {
        return Ok(None);
    };
    let body = HEADER_BYTES + usize::from(count);
    let segments = &input.peek(body)?[HEADER_BYTES..];
    let length = body + segments.iter().map(|&n| usize::from(n)).sum::<usize>();
    let page = input.peek(length)?;
    let mut checksum = Crc32::new(0);
    for bytes in [&page[..22], &[0; 4], &page[26..]] {
        checksum.process_buf_bytes(bytes);
    }
    let is_sound = u64::from(checksum.crc()) == little_endian(&page[22..26]);
    Ok((page.starts_with(SIGNATURE) && is_sound).then_some(page))
}
