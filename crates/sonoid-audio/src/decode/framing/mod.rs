//! Where a container ends.
//!
//! Symphonia is made for players: it hunts for the next frame past anything that it does not
//! understand, and mostly takes the end of the input for the end of the audio. So it is shown
//! only the container's own units (frames, pages, elements), found by their lengths.

pub(super) mod flac;
pub(super) mod matroska;
pub(super) mod mpeg;
pub(super) mod ogg;

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use symphonia::core::io::MediaSource;

use super::input::Input;
use super::{Result, big_endian};
use crate::Cause;

pub(super) trait Framing: Send {
    /// The length of the unit at the input's next byte, or `None` at the container's end.
    fn next_unit(&mut self, input: &mut Input) -> Result<Option<u64>>;
}

/// An AIFF file is one chunk. Its sample count tells whether it is cut off.
pub(super) struct Aiff {
    bytes_left: u64,
}

impl Aiff {
    pub(super) fn new(input: &mut Input) -> Result<Self> {
        match big_endian(&input.peek_exact(8)?[4..]) {
            // What ffmpeg and SoX write to a pipe.
            0 | 0x7eff_0000..=0x7f01_0000 => {
                Err(Cause::Unsupported("AIFF of unknown length".into()))
            }
            length => Ok(Self {
                bytes_left: 8 + length,
            }),
        }
    }
}

impl Framing for Aiff {
    fn next_unit(&mut self, input: &mut Input) -> Result<Option<u64>> {
        let wanted = self.bytes_left.min(Input::STRIDE as u64);
        let length = input.peek(wanted as usize)?.len() as u64;
        self.bytes_left -= length;
        Ok((length > 0).then_some(length))
    }
}

/// The input as Symphonia sees it. Clones share it, so that the rest can be had back.
#[derive(Clone)]
pub(super) struct Fence(Arc<Mutex<State>>);

struct State {
    input: Option<Input>,
    /// `None` once the container has ended.
    framing: Option<Box<dyn Framing>>,
    header: Cursor<Vec<u8>>,
    unit_bytes_left: u64,
    passed_bytes: u64,
    /// Kept here because Symphonia swallows some read errors.
    fault: Option<Cause>,
}

impl Fence {
    /// Passes on `header`, and then the units of `input`.
    pub(super) fn new(header: Vec<u8>, input: Input, framing: Box<dyn Framing>) -> Self {
        Self(Arc::new(Mutex::new(State {
            input: Some(input),
            framing: Some(framing),
            header: Cursor::new(header),
            unit_bytes_left: 0,
            passed_bytes: 0,
            fault: None,
        })))
    }

    /// The fault that ended the stream early, if there was one.
    pub(super) fn check(&self) -> Result<()> {
        self.state().fault.take().map_or(Ok(()), Err)
    }

    /// The total length of the units passed on so far.
    pub(super) fn passed_bytes(&self) -> u64 {
        self.state().passed_bytes
    }

    /// The input after the container.
    pub(super) fn into_rest(mut self) -> Result<Option<Input>> {
        io::copy(&mut self, &mut io::sink())?;
        self.check()?;
        Ok(self.state().input.take())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn pass(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let (Some(input), Some(framing)) = (&mut self.input, &mut self.framing) else {
            return Ok(0);
        };
        if self.unit_bytes_left == 0 {
            match framing.next_unit(input)? {
                Some(length) => self.unit_bytes_left = length,
                None => self.framing = None,
            }
        }
        let count = self
            .unit_bytes_left
            .min(buffer.len().min(Input::STRIDE) as u64);
        buffer[..count as usize].copy_from_slice(input.take_exact(count as usize)?);
        self.unit_bytes_left -= count;
        self.passed_bytes += count;
        Ok(count as usize)
    }
}

impl Read for Fence {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut state = self.state();
        match state.header.read(buffer)? {
            0 => Ok(state.pass(buffer).unwrap_or_else(|fault| {
                (state.fault, state.framing) = (Some(fault), None);
                0
            })),
            count => Ok(count),
        }
    }
}

impl Seek for Fence {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

impl MediaSource for Fence {
    fn is_seekable(&self) -> bool {
        false
    }

    fn byte_len(&self) -> Option<u64> {
        None
    }
}
