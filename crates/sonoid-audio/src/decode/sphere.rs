//! NIST SPHERE, the format of TIMIT and the LDC's telephone corpora: lines of
//! `name -type value` in a header of a stated length, and then the samples.

use std::str::FromStr;

use super::Result;
use super::blocks::{Blocks, Chunks, Coding, Layout};
use super::input::Input;
use crate::{Cause, Limits};

/// The signature and the header's length, a line each.
const PREAMBLE_BYTES: usize = 16;
/// Real headers have 1,024 bytes, or a few times that.
const MAX_HEADER_BYTES: usize = 1 << 20;

pub(super) fn open(mut input: Input, limits: &Limits) -> Result<Blocks> {
    let length = String::from_utf8_lossy(&input.peek_exact(PREAMBLE_BYTES)?[8..]);
    let length = parse("header length", length.trim())?;
    if !(PREAMBLE_BYTES..=MAX_HEADER_BYTES).contains(&length) {
        return Err(Cause::malformed(format!(
            "a SPHERE header of {length} bytes; allowed are {PREAMBLE_BYTES} to {MAX_HEADER_BYTES}"
        )));
    }
    let text = String::from_utf8_lossy(input.take_exact(length)?);
    let header = Header(&text);

    let (coding, width, is_big_endian) = header.encoding()?;
    let channels = usize::from(header.number::<u16>("channel_count")?.unwrap_or(1));
    let sample_rate = header.number::<f64>("sample_rate")?;
    let sample_rate = sample_rate.ok_or(Cause::malformed("SPHERE without a sample_rate"))?;
    let layout = Layout::pcm(coding, width, is_big_endian, sample_rate, channels)?;
    // A writer on a pipe leaves the count out, or at zero.
    let frames = header.number::<u64>("sample_count")?.filter(|&n| n > 0);
    let bytes = frames.map(|frames| frames.saturating_mul(layout.block_bytes as u64));
    Blocks::new(input, layout, bytes, Chunks::LittleEndian, limits)
}

struct Header<'a>(&'a str);

impl Header<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        let fields = self.0.lines().take_while(|line| line.trim() != "end_head");
        fields
            .map(str::split_whitespace)
            .find_map(|mut words| (words.next()? == name).then(|| words.nth(1))?)
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|text| parse(name, text)).transpose()
    }

    /// The coding, the bytes in a sample, and whether the most significant comes first.
    fn encoding(&self) -> Result<(Coding, usize, bool)> {
        let unsupported = |what: String| Cause::Unsupported(format!("SPHERE with {what}"));
        let order = self.text("sample_byte_format").unwrap_or_default();
        // The oldest telephone corpora give the coding as the byte format.
        let implied = if order == "mu-law" { order } else { "pcm" };
        match self.text("sample_coding").unwrap_or(implied) {
            "ulaw" | "mu-law" => return Ok((Coding::MuLaw, 1, false)),
            "alaw" => return Ok((Coding::ALaw, 1, false)),
            "pcm" => {}
            coding => return Err(unsupported(format!("the coding {coding:?}"))),
        }
        let width = self.number("sample_n_bytes")?.unwrap_or(2);
        match order {
            "01" | "012" | "0123" => Ok((Coding::Signed, width, false)),
            "10" | "210" | "3210" => Ok((Coding::Signed, width, true)),
            "" | "1" if width == 1 => Ok((Coding::Signed, width, false)),
            _ => Err(unsupported(format!("the byte format {order:?}"))),
        }
    }
}

fn parse<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| Cause::malformed(format!("the SPHERE {name} cannot be {text:?}")))
}
