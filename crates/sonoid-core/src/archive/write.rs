//! Laying records out, and writing each in its places.

use std::{
    cmp::Reverse,
    fmt,
    io::{Cursor, Seek, SeekFrom, Write},
    path::Path,
};

use crc32fast::Hasher;
use safetensors::{
    Dtype,
    tensor::{Metadata, TensorInfo},
};
use serde::Serialize;
use serde_json::Value;

use super::{CHECKSUM, MAX_HEADER, METADATA_KEY, PREFIX, source::io_error};
use crate::{Error, Record, Result, check_range};

type Maker<'a> = Box<dyn Fn() -> Result<Record<'a>> + 'a>;

/// Makes an [`Archive`](crate::Archive). Equal contents give equal bytes.
#[derive(Default)]
pub struct ArchiveWriter<'a> {
    /// Each record, and how many of `arrays` are its own.
    makers: Vec<(Maker<'a>, usize)>,
    /// Their offsets start at 0 until they are laid out.
    arrays: Vec<(String, TensorInfo)>,
}

impl<'a> ArchiveWriter<'a> {
    /// Adds a record's arrays, and returns its settings. `owner` must be new, and hold no slash.
    ///
    /// The record is made now for its shapes, and again when it is written.
    ///
    /// # Errors
    ///
    /// If `make` fails.
    pub fn put(
        &mut self,
        owner: &str,
        make: impl Fn() -> Result<Record<'a>> + 'a,
    ) -> Result<Value> {
        let record = make()?;
        self.makers.push((Box::new(make), record.tensors.len()));
        for (name, tensor) in record.tensors {
            let info = TensorInfo {
                dtype: tensor.dtype,
                shape: tensor.shape,
                data_offsets: (0, tensor.bytes.len()),
            };
            self.arrays.push((format!("{owner}/{name}"), info));
        }
        Ok(record.settings)
    }

    /// The archive in memory.
    ///
    /// # Errors
    ///
    /// If a record cannot be made, or the manifest cannot be written as JSON or is too large.
    pub fn into_bytes(self, manifest: &impl Serialize) -> Result<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        self.write(manifest, &mut bytes, Path::new("memory"))?;
        Ok(bytes.into_inner())
    }

    /// Writes the archive to an empty file, and returns its checksum. `name` is for messages.
    ///
    /// # Errors
    ///
    /// As [`into_bytes`](Self::into_bytes), or if writing fails.
    pub fn write(
        mut self,
        manifest: &impl Serialize,
        file: &mut (impl Write + Seek),
        name: &Path,
    ) -> Result<u32> {
        let checksum = TensorInfo {
            dtype: Dtype::U8,
            shape: vec![4],
            data_offsets: (0, 4),
        };
        self.arrays.push((CHECKSUM.into(), checksum));
        let order = self.lay_out();
        let header = self.header(manifest, &order)?;
        let mut write_at = |offset: usize, bytes: &[u8]| {
            let sought = file.seek(SeekFrom::Start(offset as u64));
            sought
                .and_then(|_| file.write_all(bytes))
                .map_err(io_error(name))
        };
        write_at(0, &header)?;

        let (mut arrays, mut hashers) = (self.arrays.iter().map(|it| &it.1), Vec::new());
        for (make, count) in &self.makers {
            let (tensors, infos) = (
                make()?.tensors,
                Vec::from_iter(arrays.by_ref().take(*count)),
            );
            let shapes = tensors.values().map(|it| (it.dtype, &it.shape));
            if shapes.ne(infos.iter().map(|it| (it.dtype, &it.shape))) {
                return Err(Error::damaged("a record changed while it was written"));
            }
            for (tensor, info) in tensors.values().zip(infos) {
                write_at(header.len() + info.data_offsets.0, &tensor.bytes)?;
                hashers.push(hasher(&tensor.bytes));
            }
        }
        // The checksum's own array is the last, and has no hasher.
        let mut whole = hasher(&header);
        for part in order.iter().filter_map(|&index| hashers.get(index)) {
            whole.combine(part);
        }
        let (checksum, place) = (whole.finalize(), &self.arrays[hashers.len()].1);
        write_at(header.len() + place.data_offsets.0, &checksum.to_le_bytes())?;
        Ok(checksum)
    }

    /// Places the widest types first, which keeps all aligned, and returns the arrays' order.
    fn lay_out(&mut self) -> Vec<usize> {
        let (mut order, mut end) = (Vec::from_iter(0..self.arrays.len()), 0);
        order.sort_by_key(|&index| (Reverse(self.arrays[index].1.dtype), &self.arrays[index].0));
        for &index in &order {
            let offsets = &mut self.arrays[index].1.data_offsets;
            *offsets = (end, end + offsets.1);
            end = offsets.1;
        }
        order
    }

    fn header(&self, manifest: &impl Serialize, order: &[usize]) -> Result<Vec<u8>> {
        let manifest = serde_json::to_string(manifest).map_err(Error::damaged)?;
        let keys = [(METADATA_KEY.to_owned(), manifest)].into_iter().collect();
        let arrays = order.iter().map(|&index| self.arrays[index].clone());
        let metadata = Metadata::new(Some(keys), arrays.collect()).map_err(Error::damaged)?;
        let mut header = vec![0; PREFIX];
        serde_json::to_writer(&mut header, &metadata).map_err(Error::damaged)?;
        header.resize(header.len().next_multiple_of(PREFIX), b' ');
        let length = header.len() - PREFIX;
        check_range("the bytes of a file's header", length, 0..=MAX_HEADER)?;
        header[..PREFIX].copy_from_slice(&(length as u64).to_le_bytes());
        Ok(header)
    }
}

fn hasher(bytes: &[u8]) -> Hasher {
    let mut hasher = Hasher::new();
    hasher.update(bytes);
    hasher
}

impl fmt::Debug for ArchiveWriter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ArchiveWriter")
            .finish_non_exhaustive()
    }
}
