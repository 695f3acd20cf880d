//! Where a container ends, and whether it is whole.
//!
//! Symphonia is made for players: it hunts for the next frame past anything that it does not
//! understand, and mostly takes the end of the input for the end of the audio. So it is shown
//! only the container's own units (frames, pages, elements), found by their lengths.

pub(super) mod flac;
pub(super) mod matroska;
pub(super) mod mpeg;
pub(super) mod ogg;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Result;
use super::input::Input;
use crate::Cause;

pub(super) trait Framing: Send {
    /// Moves the input's next unit to `view`, or returns `false` at the container's end.
    /// [`Cause::CutOff`] means that the input ends before the container does.
    fn next_unit(&mut self, input: &mut Input, view: &mut View) -> Result<bool>;
}

/// What Symphonia is yet to be shown, and what it would not tell.
#[derive(Default)]
pub(super) struct View {
    bytes: VecDeque<u8>,
    /// Bytes were left out since this was last cleared.
    pub(super) is_damaged: bool,
    /// The tracks that are marked as not to be played by default.
    pub(super) secondary_tracks: Vec<u32>,
    /// There is a video track that Symphonia does not list.
    pub(super) has_hidden_video: bool,
    /// The bytes of FLAC frames so far.
    pub(super) frame_bytes: u64,
    /// What ended the container early. It is kept because Symphonia swallows some read errors.
    pub(super) fault: Option<Cause>,
}

/// The input as Symphonia sees it. Clones share it, so that the rest can be had back.
#[derive(Clone)]
pub(super) struct Fence(Arc<Mutex<State>>);

pub(super) struct State {
    pub(super) input: Option<Input>,
    pub(super) view: View,
    /// `None` once the container has ended.
    framing: Option<Box<dyn Framing>>,
}

impl Fence {
    pub(super) fn new(input: Input, framing: Box<dyn Framing>) -> Self {
        Self(Arc::new(Mutex::new(State {
            input: Some(input),
            view: View::default(),
            framing: Some(framing),
        })))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Fence {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let state = &mut *self.state();
        while state.view.bytes.is_empty()
            && let (Some(input), Some(framing)) = (&mut state.input, &mut state.framing)
        {
            match framing.next_unit(input, &mut state.view) {
                Ok(true) => {}
                ending => (state.framing, state.view.fault) = (None, ending.err()),
            }
        }
        state.view.bytes.read(buffer)
    }
}
