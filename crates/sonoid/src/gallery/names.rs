//! What a speaker may be called, and when two spellings are one name.

use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

const MAX_BYTES: usize = 1024;

/// The form in which names are compared, and in which new ones are kept: Unicode's NFC, as
/// keyboards give it, without white space at the ends.
pub(super) fn canonical(name: &str) -> String {
    name.trim().nfc().collect()
}

pub(super) fn check(name: &str) -> Result<()> {
    let reason = if name.trim().is_empty() {
        "it is empty"
    } else if name.len() > MAX_BYTES {
        "it is longer than 1,024 bytes"
    } else if name.contains(char::is_control) {
        "it holds a control character"
    } else {
        return Ok(());
    };
    let name = name.chars().take(80).collect();
    Err(Error::InvalidName { name, reason })
}
