//! `sonoid.Listener`.

use std::{iter, sync::Mutex};

use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;

use crate::{
    error::{Result, invalid},
    gallery::Gallery,
    input::{Samples, plain},
    job::{self, lock},
    output::{self, Object},
};

/// A push is cut into so many frames, and Ctrl-C is heard between them.
const BLOCK_FRAMES: usize = 1 << 20;

/// Identifies audio as it arrives, in constant memory. `Gallery.listen` makes one.
#[pyclass(module = "sonoid", frozen)]
pub(crate) struct Listener(pub(crate) Mutex<sonoid::Listener>);

#[pymethods]
impl Listener {
    /// Takes the next samples, of any number, and returns the turns that have ended.
    ///
    /// Now and then it scores a few seconds at once, so do not call it in a sound card's callback.
    fn push<'py>(&self, samples: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
        let (py, samples): (_, Samples<'_>) = (samples.py(), plain("samples", samples)?);
        let (values, channels) = (samples.as_slice().map_err(invalid)?, samples.shape()[1]);
        for block in values.chunks(BLOCK_FRAMES * channels.max(1)) {
            py.check_signals()?;
            job::run(py, || Ok(lock(&self.0).push_interleaved(block, channels)?))?;
        }
        self.turns(py)
    }

    /// Ends the turn that is under way, as at the end of a stream, and returns the turns that are left.
    fn end_turn<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        job::run(py, || Ok(lock(&self.0).end_turn()?))?;
        self.turns(py)
    }

    /// Who has been speaking since the start.
    fn so_far<'py>(&self, py: Python<'py>) -> Object<'py> {
        output::identification(py, &job::run(py, || Ok(lock(&self.0).so_far()?))?)
    }

    /// Who has been speaking for the last `seconds`, from 0 to 15.
    fn recent<'py>(&self, py: Python<'py>, seconds: f32) -> Object<'py> {
        output::identification(py, &job::run(py, || Ok(lock(&self.0).recent(seconds)?))?)
    }

    /// Goes on with the speakers of a changed or reloaded gallery of the same model.
    fn set_gallery(&self, py: Python<'_>, gallery: &Gallery) -> Result<()> {
        job::run(py, || Ok(lock(&self.0).set_gallery(&gallery.read())?))
    }
}

impl Listener {
    fn turns<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        let turns = py.detach(|| Vec::from_iter(iter::from_fn(|| lock(&self.0).next_turn())));
        output::turns(py, &turns)
    }
}
