//! Embeddings as a NumPy file.
//!
//! `ndarray-npy` would bring a parser generator and a C compiler for this one line of header.

use std::path::Path;

use anyhow::{Context, Result};

use crate::{destination::Kind, text::shown};

pub(crate) const KIND: Kind = Kind {
    name: "a NumPy array",
    signature: b"\x93NUMPY",
    is_private: true,
};

/// Writes a row for each embedding, of NaN where there is none.
pub(crate) fn write(path: &Path, embeddings: &[Option<Vec<f32>>]) -> Result<()> {
    let width = embeddings.iter().flatten().map(Vec::len).next();
    let width = width.with_context(|| {
        format!(
            "{}: not written, because no recording holds speech",
            shown(path)
        )
    })?;
    let mut bytes = header(embeddings.len(), width);
    let absent = vec![f32::NAN; width];
    for row in embeddings {
        let values = row.as_ref().unwrap_or(&absent);
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    KIND.write(path, &bytes)
}

/// Format version 1.0, padded so that the values start at byte 128.
fn header(rows: usize, columns: usize) -> Vec<u8> {
    let text =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let text = format!("{text:117}\n");
    let length = (text.len() as u16).to_le_bytes();
    [KIND.signature, &[1, 0], &length, text.as_bytes()].concat()
}
