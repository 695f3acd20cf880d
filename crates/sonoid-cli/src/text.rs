//! Names and paths as text that cannot be mistaken for anything else.

use std::{borrow::Cow, ffi::OsStr, fmt::Write};

use sonoid::Turn;

/// What stands for a speaker who has no name.
pub(crate) const UNKNOWN: &str = "unknown";
pub(crate) const NO_SPEECH: &str = "no speech";
pub(crate) const CLOSED_SET: &str = " (closed set)";

/// What stands for a voice that has no name.
pub(crate) fn stranger(turn: &Turn) -> String {
    format!("{UNKNOWN}-{}", turn.voice())
}

/// Whether a name could be taken for the lack of one.
fn is_like_unknown(text: &str) -> bool {
    let is_number = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit());
    text == UNKNOWN
        || text
            .split_once('-')
            .is_some_and(|(start, rest)| start == UNKNOWN && is_number(rest))
}

/// A name or path for people to read: as it is, or in quotes if it could mislead.
pub(crate) fn shown(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref();
    let is_plain = |text: &&str| {
        !is_like_unknown(text)
            && *text != NO_SPEECH
            && !text.ends_with(CLOSED_SET)
            && !text.starts_with('"')
            && !text.contains("  ")
            && !text.contains(is_invisible)
            && text.trim() == *text
    };
    if let Some(plain) = text.to_str().filter(is_plain) {
        return plain.into();
    }
    let mut quoted = String::from('"');
    for chunk in text.as_encoded_bytes().utf8_chunks() {
        quoted += &one_line(&chunk.valid().replace('\\', r"\\").replace('"', r#"\""#));
        quoted.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    quoted + "\""
}

/// Spells out what would break a line, steer a terminal or reorder the text around it.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        if is_invisible(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One field of an RTTM line, which has no quoting. Percent-decoding gives the text back.
pub(crate) fn rttm_field(text: impl AsRef<OsStr>) -> String {
    fn encode(field: &mut String, bytes: &[u8]) {
        bytes
            .iter()
            .for_each(|byte| _ = write!(field, "%{byte:02X}"));
    }
    let is_reserved = text.as_ref().to_str().is_some_and(is_like_unknown);
    let mut field = String::new();
    for chunk in text.as_ref().as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_special = character.is_whitespace() || "%<;\"".contains(character);
            if is_special || is_invisible(character) || (is_reserved && field.is_empty()) {
                encode(&mut field, character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                field.push(character);
            }
        }
        encode(&mut field, chunk.invalid());
    }
    field
}

/// Text that a spreadsheet would take for a formula gets an apostrophe in front. So does text that
/// starts with one, so that dropping it always gives the text back.
pub(crate) fn csv_cell(text: &str) -> Cow<'_, str> {
    const MARKS: [char; 9] = ['\'', '=', '+', '-', '@', '＝', '＋', '－', '＠'];
    if text.trim_start().starts_with(MARKS) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// `M:SS.s` or `H:MM:SS.s`, as `--range` takes it.
pub(crate) fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (minutes, seconds) = (tenths / 600, (tenths % 600) as f64 / 10.0);
    match minutes / 60 {
        0 => format!("{minutes}:{seconds:04.1}"),
        hours => format!("{hours}:{:02}:{seconds:04.1}", minutes % 60),
    }
}

pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// What a condition of an evaluation is called.
pub(crate) fn condition(snr_db: Option<f32>) -> String {
    snr_db.map_or("clean".into(), |snr_db| format!("{snr_db} dB"))
}
