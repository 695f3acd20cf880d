//! Results to standard output, and all else to standard error.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::text;

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Prints a line. A reader that has left, as `head` does, is no error and changes no exit status.
pub(crate) fn line(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.context("standard output"),
    }
}

/// Whether nobody reads the results any more.
pub(crate) fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string(value)?)
}

/// Prints one result, as JSON or for people.
pub(crate) fn either(as_json: bool, value: &impl Serialize, text: impl Display) -> Result<()> {
    if as_json { json(value) } else { line(text) }
}

pub(crate) fn error(message: impl Display) {
    remark("error", message);
}

pub(crate) fn warning(message: impl Display) {
    remark("warning", message);
}

/// A result's warnings. They go to standard error even with `--json`, where the result lists them too.
pub(crate) fn warnings(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(warning);
}

fn remark(kind: &str, message: impl Display) {
    let message = text::one_line(&message.to_string());
    // There is nowhere left to report a failure to.
    _ = writeln!(io::stderr(), "{kind}: {message}");
}

/// The fields that name a file in JSON, which has no way to put other bytes in a string.
#[derive(Serialize)]
pub(crate) struct FileName<'a> {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_bytes: Option<&'a [u8]>,
}

impl<'a> FileName<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        let bytes = path.as_os_str().as_encoded_bytes();
        Self {
            file: path.to_string_lossy().into(),
            file_bytes: path.to_str().is_none().then_some(bytes),
        }
    }
}

/// A result with the file that it is about.
#[derive(Serialize)]
pub(crate) struct OfFile<'a, T> {
    #[serde(flatten)]
    file: FileName<'a>,
    #[serde(flatten)]
    result: T,
}

impl<'a, T> OfFile<'a, T> {
    pub(crate) fn new(path: &'a Path, result: T) -> Self {
        let file = FileName::new(path);
        Self { file, result }
    }
}
