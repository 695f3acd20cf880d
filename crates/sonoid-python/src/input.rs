//! Arguments as the library's types. `sonoid._input` has put them in their plainest form.

use std::path::PathBuf;

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use sonoid::{Audio, Corpus, Recipe};

use crate::{
    error::{Result, invalid},
    job::Job,
};

/// `f32` frames by channels, in C order.
pub(crate) type Samples<'py> = PyReadonlyArray2<'py, f32>;

#[derive(FromPyObject)]
enum Recording<'py> {
    Samples((Samples<'py>, u32)),
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

#[derive(FromPyObject)]
enum Speakers<'py> {
    Recordings(Vec<(String, Bound<'py, PyAny>)>),
    Folder(PathBuf),
}

pub(crate) fn plain<'py, T>(kind: &str, value: &Bound<'py, PyAny>) -> PyResult<T>
where
    T: FromPyObjectOwned<'py>,
{
    let module = value.py().import("sonoid._input")?;
    let plain = module.call_method1(kind, (value,))?;
    plain.extract().map_err(Into::into)
}

impl Job {
    /// A recording that stops with this job.
    pub(crate) fn audio(&self, value: &Bound<'_, PyAny>) -> Result<Audio> {
        Ok(self.attach(match plain("audio", value)? {
            Recording::Samples((samples, rate)) => {
                let values = samples.as_slice().map_err(invalid)?;
                Audio::interleaved(values, rate, samples.shape()[1])?
            }
            Recording::Bytes(bytes) => Audio::from_bytes(&*bytes, "audio in memory"),
            Recording::Path(path) => Audio::open(path)?,
        }))
    }

    /// A corpus that stops with this job.
    pub(crate) fn corpus(&self, value: &Bound<'_, PyAny>) -> Result<Corpus> {
        match plain("corpus", value)? {
            Speakers::Recordings(recordings) => {
                let read = |(name, audio)| Ok((name, self.audio(&audio)?));
                recordings.into_iter().map(read).collect()
            }
            Speakers::Folder(folder) => {
                let corpus = value.py().detach(|| Corpus::open(folder))?;
                crate::output::warn(value.py(), &corpus.warnings())?;
                let attach = |(name, audio): (_, &Audio)| (name, self.attach(audio.clone()));
                Ok(corpus.recordings().map(attach).collect())
            }
        }
    }

    fn attach(&self, audio: Audio) -> Audio {
        let job = self.clone();
        audio.stop_if(move || job.is_stopped())
    }
}

pub(crate) fn recipe(value: &Bound<'_, PyAny>) -> Result<Recipe> {
    if let Ok(name) = value.extract::<&str>() {
        return Recipe::preset(name).ok_or_else(|| {
            let names = Vec::from_iter(Recipe::presets().map(|it| it.0)).join(", ");
            invalid(format!(
                "the recipe is {name:?}, but must be one of {names}"
            ))
        });
    }
    let json = value.py().import("json")?.call_method1("dumps", (value,))?;
    serde_json::from_str(json.extract()?).map_err(|error| invalid(format!("the recipe: {error}")))
}

/// The settings of each named recipe. Edit one, and pass it where a recipe is taken.
#[pyfunction]
pub(crate) fn recipes(py: Python<'_>) -> Result<Bound<'_, PyAny>> {
    let presets = std::collections::BTreeMap::from_iter(Recipe::presets());
    crate::output::loads(py, serde_json::to_string(&presets))
}
