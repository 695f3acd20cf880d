use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use symphonia::core::io::MediaSource;

use super::Result;
use crate::Cause;
use crate::limits::within;

/// A file or a stream that can be looked into before it is consumed.
pub(crate) struct Input {
    bytes: Bytes,
    buffer: Vec<u8>,
    /// `buffer[start..end]` has been read and not yet consumed.
    start: usize,
    end: usize,
    position: u64,
}

enum Bytes {
    File(File),
    Stream(Box<dyn Read + Send>),
}

impl Bytes {
    fn reader(&mut self) -> &mut dyn Read {
        match self {
            Self::File(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Input {
    /// A good amount to handle at a time.
    pub(super) const STRIDE: usize = 16 * 1024;

    pub(super) fn file(path: &Path) -> io::Result<Self> {
        File::open(path).map(Bytes::File).map(Self::new)
    }

    pub(super) fn stream(stream: impl Read + Send + 'static) -> Self {
        Self::new(Bytes::Stream(Box::new(stream)))
    }

    fn new(bytes: Bytes) -> Self {
        Self {
            bytes,
            buffer: vec![0; 2 * Self::STRIDE],
            start: 0,
            end: 0,
            position: 0,
        }
    }

    /// How many bytes have been consumed.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// The next `count` bytes, or fewer if the input ends first.
    pub(super) fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        if self.end - self.start < count {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(count), 0);
            while self.end < count {
                match self.bytes.reader().read(&mut self.buffer[self.end..]) {
                    Ok(0) => break,
                    Ok(read) => self.end += read,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(&self.buffer[self.start..self.end.min(self.start + count)])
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
        Ok(&self.buffer[self.start - count..self.start])
    }

    /// Consumes the next `count` bytes, which must be there.
    pub(super) fn take_exact(&mut self, count: usize) -> Result<&[u8]> {
        self.peek_exact(count)?;
        Ok(self.take(count)?)
    }

    /// Passes over `count` bytes, or fewer if the input ends first, and says how many.
    pub(super) fn skip(&mut self, count: u64) -> io::Result<u64> {
        let buffered = count.min((self.end - self.start) as u64);
        self.start += buffered as usize;
        let further = match (&mut self.bytes, count - buffered) {
            (_, 0) => 0,
            (Bytes::File(file), wanted) => {
                let here = file.stream_position()?;
                let further = wanted.min(file.metadata()?.len().saturating_sub(here));
                file.seek(io::SeekFrom::Start(here + further))?;
                further
            }
            (Bytes::Stream(stream), wanted) => io::copy(&mut stream.take(wanted), &mut io::sink())?,
        };
        self.position += buffered + further;
        Ok(buffered + further)
    }

    /// Passes over `count` bytes, which must be there.
    pub(super) fn skip_exact(&mut self, count: u64) -> Result<()> {
        (self.skip(count)? == count)
            .then_some(())
            .ok_or(Cause::CutOff)
    }

    /// All that is left, for a reader that must seek. A stream is copied to memory.
    pub(super) fn into_seekable(mut self, max_bytes: u64) -> Result<Box<dyn MediaSource>> {
        if self.position == 0
            && let Bytes::File(mut file) = self.bytes
        {
            file.rewind()?;
            return Ok(Box::new(file));
        }
        let mut all = Vec::new();
        loop {
            let bytes = self.take(Self::STRIDE)?;
            if bytes.is_empty() {
                return Ok(Box::new(Cursor::new(all)));
            }
            within(
                "buffered bytes",
                (all.len() + bytes.len()) as u64,
                max_bytes,
            )?;
            all.try_reserve(bytes.len()).map_err(io::Error::from)?;
            all.extend_from_slice(bytes);
        }
    }
}
