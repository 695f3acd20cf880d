//! `sonoid.Voiceprint`.

use pyo3::{prelude::*, pybacked::PyBackedBytes};

use crate::{error::Result, input::plain};

/// One speaker's voiceprint, to keep in a database or to put into another gallery of its model.
///
/// It is biometric data, so protect it.
#[pyclass(module = "sonoid", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct Voiceprint(pub(crate) sonoid::Voiceprint);

#[pymethods]
impl Voiceprint {
    /// The inverse of `to_bytes`.
    #[staticmethod]
    fn from_bytes(data: &Bound<'_, PyAny>) -> Result<Self> {
        let data: PyBackedBytes = plain("data", data)?;
        Ok(Self(sonoid::Voiceprint::from_bytes(&data)?))
    }

    /// Its bytes, with a format version and a checksum, and without the model.
    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The fingerprint of the model that made it.
    #[getter]
    fn model(&self) -> String {
        self.0.model().to_string()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.getattr("from_bytes")?, (this.get().to_bytes(),)))
    }

    fn __repr__(&self) -> String {
        format!("<sonoid.Voiceprint of the model {}>", self.model())
    }
}
