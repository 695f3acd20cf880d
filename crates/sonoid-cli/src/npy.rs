//! Embeddings as a NumPy file.
//!
//! `ndarray-npy` would bring a parser generator and a C compiler for this one line of header.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const SIGNATURE: &[u8] = b"\x93NUMPY";

/// Refuses a destination that holds anything but an earlier NumPy array.
pub(crate) fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(existing) = fs::metadata(path) else {
        return Ok(());
    };
    ensure!(existing.is_file(), "not a regular file");
    let mut start = Vec::new();
    File::open(path)?
        .take(SIGNATURE.len() as u64)
        .read_to_end(&mut start)?;
    ensure!(
        start.is_empty() || start == SIGNATURE,
        "not replaced, because it holds something else than a NumPy array"
    );
    Ok(())
}

/// Writes a row for each embedding, of NaN where there is none. The file appears whole or not at
/// all, and only its owner can read it.
pub(crate) fn write(path: &Path, embeddings: &[Option<Vec<f32>>]) -> Result<()> {
    let width = embeddings.iter().flatten().map(Vec::len).next();
    let width = width.context("not written, because no recording holds speech")?;
    let mut bytes = header(embeddings.len(), width);
    let absent = vec![f32::NAN; width];
    for row in embeddings {
        let values = row.as_ref().unwrap_or(&absent);
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    // Through links, so that the file is replaced and not a link to it.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut draft = NamedTempFile::new_in(path.parent().context("not a file")?)?;
    draft.write_all(&bytes)?;
    check_replaceable(&path)?;
    draft.persist(&path)?;
    Ok(())
}

/// Format version 1.0, padded so that the values start at byte 128.
fn header(rows: usize, columns: usize) -> Vec<u8> {
    let text =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let text = format!("{text:117}\n");
    let length = (text.len() as u16).to_le_bytes();
    [SIGNATURE, &[1, 0], &length, text.as_bytes()].concat()
}
