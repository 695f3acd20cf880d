use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use memchr::memmem;
use symphonia::core::io::MediaSource;

use super::Result;
use crate::Cause;
use crate::limits::within;

/// A file or a stream that can be looked into before it is consumed.
pub(crate) struct Input {
    bytes: Bytes,
    /// `ahead[start..]` has been read and not yet consumed.
    ahead: Vec<u8>,
    start: usize,
    /// How many bytes have been consumed.
    pub(super) position: u64,
}

enum Bytes {
    File(BufReader<File>),
    Stream(BufReader<Box<dyn Read + Send>>),
}

impl Input {
    /// A good amount to handle at a time.
    pub(super) const STRIDE: usize = 16 * 1024;

    pub(super) fn file(path: &Path) -> io::Result<Self> {
        Ok(Self::new(Bytes::File(BufReader::new(File::open(path)?))))
    }

    pub(super) fn stream(stream: impl Read + Send + 'static) -> Self {
        Self::new(Bytes::Stream(BufReader::new(Box::new(stream))))
    }

    fn new(bytes: Bytes) -> Self {
        Self {
            bytes,
            ahead: Vec::new(),
            start: 0,
            position: 0,
        }
    }

    /// The next `count` bytes, or fewer if the input ends first.
    pub(super) fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        if self.start > self.ahead.len() / 2 {
            self.ahead.drain(..std::mem::take(&mut self.start));
        }
        let end = self.start + count;
        if let Some(missing @ 1..) = end.checked_sub(self.ahead.len()) {
            let reader: &mut dyn Read = match &mut self.bytes {
                Bytes::File(file) => file,
                Bytes::Stream(stream) => stream,
            };
            reader.take(missing as u64).read_to_end(&mut self.ahead)?;
        }
        Ok(&self.ahead[self.start..end.min(self.ahead.len())])
    }

    /// The next `count` bytes, which must be there.
    pub(super) fn peek_exact(&mut self, count: usize) -> Result<&[u8]> {
        let bytes = self.peek(count)?;
        (bytes.len() == count).then_some(bytes).ok_or(Cause::CutOff)
    }

    /// Consumes the next `count` bytes, or fewer if the input ends first.
    pub(super) fn take(&mut self, count: usize) -> io::Result<&[u8]> {
        let count = self.peek(count)?.len();
        self.start += count;
        self.position += count as u64;
        Ok(&self.ahead[self.start - count..self.start])
    }

    /// Consumes the next `count` bytes, which must be there.
    pub(super) fn take_exact(&mut self, count: usize) -> Result<&[u8]> {
        let bytes = self.take(count)?;
        (bytes.len() == count).then_some(bytes).ok_or(Cause::CutOff)
    }

    /// Passes over `count` bytes, or fewer if the input ends first, and says how many.
    pub(super) fn skip(&mut self, count: u64) -> io::Result<u64> {
        let buffered = count.min((self.ahead.len() - self.start) as u64);
        self.start += buffered as usize;
        let further = match (&mut self.bytes, count - buffered) {
            (_, 0) => 0,
            (Bytes::File(file), wanted) => {
                let length = file.get_ref().metadata()?.len();
                let further = wanted.min(length.saturating_sub(self.position + buffered));
                file.seek_relative(further as i64)?;
                further
            }
            (Bytes::Stream(stream), wanted) => io::copy(&mut stream.take(wanted), &mut io::sink())?,
        };
        self.position += buffered + further;
        Ok(buffered + further)
    }

    /// Passes over at least one byte, and on to the next `marker`, which must be there.
    pub(super) fn skip_to(&mut self, marker: &[u8]) -> Result<()> {
        self.take_exact(1)?;
        loop {
            let ahead = self.peek(Self::STRIDE + marker.len())?;
            match memmem::find(ahead, marker) {
                Some(offset) => return self.take_exact(offset).map(drop),
                None => self.take_exact(Self::STRIDE)?,
            };
        }
    }

    /// All that is left, for a reader that must seek. A stream is copied to memory.
    pub(super) fn into_seekable(mut self, max_bytes: u64) -> Result<Box<dyn MediaSource>> {
        if self.position == 0
            && let Bytes::File(mut file) = self.bytes
        {
            file.rewind()?;
            return Ok(Box::new(file.into_inner()));
        }
        let length = self
            .peek(max_bytes.min(isize::MAX as u64) as usize + 1)?
            .len();
        within("buffered bytes", length as u64, max_bytes)?;
        self.ahead.drain(..self.start);
        Ok(Box::new(Cursor::new(self.ahead)))
    }
}
