//! `sonoid.Gallery`.

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
};

use numpy::PyArray1;
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use sonoid::{
    Builtin, IdentifyOptions, TimelineOptions,
    papers::{GmmUbm, GmmUbmRecipe},
};

use crate::{
    error::{Result, invalid},
    input::{self, plain},
    job::{self, Job},
    listener::Listener,
    mixture::Model,
    output::{self, Object},
    voiceprint::Voiceprint,
};

// Signatures spell it out, or `help` would show an ellipsis.
const _: () = assert!(IdentifyOptions::DEFAULT_FALSE_ACCEPT == 0.01);

/// A set of named speakers, and the model that tells them apart. Start with `Gallery.pretrained()`.
///
/// Audio is a path, the bytes of an audio file, or a pair `(samples, rate)`. A corpus is a folder
/// with a sub-folder for each speaker, or a mapping from each name to audio or a list of it.
/// `false_accept` is the share of strangers who may be accepted.
///
/// Threads can share a gallery. A call that fails changes nothing.
#[pyclass(module = "sonoid", frozen)]
pub(crate) struct Gallery(RwLock<sonoid::Gallery>);

#[pymethods]
impl Gallery {
    /// An empty gallery with the built-in model, ready to enrol.
    #[staticmethod]
    fn pretrained(py: Python<'_>) -> Result<Self> {
        job::run(py, || Ok(sonoid::Gallery::pretrained()?.into()))
    }

    /// Reads a gallery file, as the command writes it too.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        job::run(py, || Ok(sonoid::Gallery::load(path)?.into()))
    }

    /// The inverse of `to_bytes`.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &Bound<'_, PyAny>) -> Result<Self> {
        let data: PyBackedBytes = plain("data", data)?;
        job::run(py, || Ok(sonoid::Gallery::from_bytes(&data)?.into()))
    }

    /// An empty gallery for a recipe that needs no training: a name or settings from `recipes()`.
    #[staticmethod]
    fn from_recipe(py: Python<'_>, recipe: &Bound<'_, PyAny>) -> Result<Self> {
        let recipe = input::recipe(recipe)?;
        job::run(py, || Ok(sonoid::Gallery::from_recipe(&recipe)?.into()))
    }

    /// An empty `gmm-ubm` gallery whose background is a `GaussianMixture` fitted to `features`.
    #[staticmethod]
    fn from_background(mixture: &Bound<'_, PyAny>) -> Result<Self> {
        let gmm = mixture.call_method0("_model")?.extract::<Model>()?.0;
        let mut recipe = GmmUbmRecipe::default();
        recipe.training.components = gmm.components();
        recipe.top = recipe.top.min(gmm.components());
        let recognizer = Builtin::GmmUbm(GmmUbm::from_background(&recipe, vec![gmm])?);
        Ok(sonoid::Gallery::new(recognizer).into())
    }

    /// An empty gallery with a background model of your own, from many speakers who will not be
    /// enrolled. The recipe `robust` can train with `noise`. It is closed-set until it is calibrated.
    #[staticmethod]
    #[pyo3(signature = (recipe, corpus, *, noise=None))]
    fn train(
        recipe: &Bound<'_, PyAny>,
        corpus: &Bound<'_, PyAny>,
        noise: Option<Vec<Bound<'_, PyAny>>>,
    ) -> Result<Self> {
        let (py, job) = (corpus.py(), Job::new());
        let (recipe, corpus) = (input::recipe(recipe)?, job.corpus(corpus)?);
        let noise = noise.iter().flatten().map(|it| job.audio(it));
        let noise = noise.collect::<Result<Vec<_>>>()?;
        let gallery = job.watch(py, |progress| {
            Ok(sonoid::Gallery::train(&recipe, &corpus, &noise, progress)?)
        })?;
        output::warn(py, &corpus.warnings())?;
        Ok(gallery.into())
    }

    /// Fits the scores and thresholds to your own recordings, and returns the report as a dict.
    ///
    /// The corpus has enrolled speakers under their names and strangers under any others: 10 voices
    /// or more, and no recording that was enrolled.
    fn calibrate<'py>(&self, corpus: &Bound<'py, PyAny>) -> Object<'py> {
        let (py, job) = (corpus.py(), Job::new());
        let corpus = job.corpus(corpus)?;
        let report = job.watch(py, |progress| {
            Ok(self.write().calibrate(&corpus, progress)?)
        })?;
        output::warn(py, &report.warnings)?;
        output::loads(py, serde_json::to_string(&report))
    }

    /// Enrols a speaker from 15 to 30 s of them alone, or adds to what a known name has.
    fn enroll<'py>(&self, name: &str, audio: &Bound<'py, PyAny>) -> Object<'py> {
        let (py, job) = (audio.py(), Job::new());
        let audio = job.audio(audio)?;
        let speaker = job.watch(py, |_| Ok(self.write().enroll(name, &audio)?))?;
        output::speaker(py, &speaker)
    }

    /// Enrols every speaker of a corpus, on all cores: all of them, or none.
    fn enroll_all<'py>(&self, corpus: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
        let (py, job) = (corpus.py(), Job::new());
        let corpus = job.corpus(corpus)?;
        let all = job.watch(py, |progress| {
            Ok(self.write().enroll_all(&corpus, progress)?)
        })?;
        output::speakers(py, &all)
    }

    /// Tells who is speaking in a recording of one person, of any length.
    #[pyo3(signature = (audio, *, false_accept=0.01))]
    fn identify<'py>(&self, audio: &Bound<'py, PyAny>, false_accept: f64) -> Object<'py> {
        let (py, job) = (audio.py(), Job::new());
        let audio = job.audio(audio)?;
        let result = job.run(py, || {
            Ok(self.read().identify_with(&audio, false_accept)?)
        })?;
        output::identification(py, &result)
    }

    /// Accepts or rejects the claim that a recording is of the speaker `name`.
    ///
    /// Replayed and cloned voices are not detected, so do not authenticate by this alone.
    #[pyo3(signature = (name, audio, *, false_accept=0.01))]
    fn verify<'py>(&self, name: &str, audio: &Bound<'py, PyAny>, false_accept: f64) -> Object<'py> {
        let (py, job) = (audio.py(), Job::new());
        let audio = job.audio(audio)?;
        let result = job.run(py, || {
            Ok(self.read().verify_with(name, &audio, false_accept)?)
        })?;
        output::verification(py, &result)
    }

    /// Tells whether two recordings are of the same voice. Nobody need be enrolled.
    #[pyo3(signature = (first, second, *, false_accept=0.01))]
    fn compare<'py>(
        &self,
        first: &Bound<'py, PyAny>,
        second: &Bound<'py, PyAny>,
        false_accept: f64,
    ) -> Object<'py> {
        let (py, job) = (first.py(), Job::new());
        let (first, second) = (job.audio(first)?, job.audio(second)?);
        let result = job.watch(py, |_| {
            Ok(self.read().compare_with(&first, &second, false_accept)?)
        })?;
        output::verification(py, &result)
    }

    /// The speaker embedding of a recording: a vector of unit length, for cosines and clustering.
    fn embed<'py>(&self, audio: &Bound<'py, PyAny>) -> Result<Bound<'py, PyArray1<f32>>> {
        let (py, job) = (audio.py(), Job::new());
        let audio = job.audio(audio)?;
        let vector = job.run(py, || Ok(self.read().embed(&audio)?))?;
        output::warn(py, &audio.warnings())?;
        Ok(PyArray1::from_vec(py, vector))
    }

    /// Finds who speaks when, even with nobody enrolled. Give the number of `voices` if you know it.
    #[pyo3(signature = (audio, *, voices=None, false_accept=0.01))]
    fn timeline<'py>(
        &self,
        audio: &Bound<'py, PyAny>,
        voices: Option<i64>,
        false_accept: f64,
    ) -> Object<'py> {
        let (py, job) = (audio.py(), Job::new());
        let (audio, mut options) = (job.audio(audio)?, TimelineOptions::from(false_accept));
        if let Some(voices) = voices {
            let count = usize::try_from(voices).ok().and_then(NonZeroUsize::new);
            let refusal = || invalid(format!("voices is {voices}, but must be 1 or more"));
            options = options.voices(count.ok_or_else(refusal)?);
        }
        let timeline = job.watch(py, |progress| {
            Ok(self.read().timeline_with(&audio, options, progress)?)
        })?;
        output::timeline(py, &timeline)
    }

    /// Starts identifying a live stream of `rate` hertz, among those who are enrolled now.
    #[pyo3(signature = (rate, *, false_accept=0.01))]
    fn listen(&self, rate: &Bound<'_, PyAny>, false_accept: f64) -> Result<Listener> {
        let (py, rate) = (rate.py(), plain("rate", rate)?);
        let listener = job::run(py, || Ok(self.read().listen_with(rate, false_accept)?))?;
        Ok(Listener(Mutex::new(listener)))
    }

    /// Everybody who is enrolled, in order of name.
    #[getter]
    fn speakers<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        output::speakers(py, &py.detach(|| Vec::from_iter(self.read().speakers())))
    }

    /// Whether it can answer "unknown" and verify a claim. Otherwise it only ranks.
    #[getter]
    fn is_open_set(&self, py: Python<'_>) -> bool {
        py.detach(|| self.read().is_open_set())
    }

    /// Identifies the model. Only voiceprints and embeddings of one model can be compared.
    #[getter]
    fn fingerprint(&self, py: Python<'_>) -> Result<String> {
        job::run(py, || Ok(self.read().fingerprint()?.to_string()))
    }

    /// Gives a speaker another name.
    fn rename(&self, py: Python<'_>, old: &str, new: &str) -> Result<()> {
        job::run(py, || Ok(self.write().rename(old, new)?))
    }

    /// Forgets a speaker.
    fn remove(&self, py: Python<'_>, name: &str) -> Result<()> {
        job::run(py, || Ok(self.write().remove(name)?))
    }

    /// A copy of a speaker's voiceprint.
    fn voiceprint(&self, py: Python<'_>, name: &str) -> Result<Voiceprint> {
        job::run(py, || Ok(Voiceprint(self.read().voiceprint(name)?)))
    }

    /// Enrols a speaker from a voiceprint of this model.
    fn insert<'py>(&self, py: Python<'py>, name: &str, voiceprint: &Voiceprint) -> Object<'py> {
        let speaker = job::run(py, || {
            Ok(self.write().insert(name, voiceprint.0.clone())?)
        })?;
        output::speaker(py, &speaker)
    }

    /// A gallery with the same model and nobody enrolled. It costs next to nothing.
    fn empty(&self, py: Python<'_>) -> Self {
        py.detach(|| self.read().empty().into())
    }

    /// Writes a gallery file, whole or not at all.
    ///
    /// Unless `overwrite` is set, it raises `OverwriteError` where something would be lost: other
    /// speakers, another writer's change, or a file that is no gallery.
    #[pyo3(signature = (path, *, overwrite=false))]
    fn save(&self, py: Python<'_>, path: PathBuf, overwrite: bool) -> Result<()> {
        job::run(py, || match overwrite {
            true => Ok(self.read().overwrite(path)?),
            false => Ok(self.read().save(path)?),
        })
    }

    /// The contents of a gallery file: the model and the voiceprints, but no audio.
    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        job::run(py, || Ok(self.read().to_bytes()?))
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> bool {
        py.detach(|| self.read().speaker(name).is_some())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let bytes = this.get().to_bytes(this.py())?;
        Ok((this.getattr("from_bytes")?, (bytes,)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let speakers = py.detach(|| self.read().speakers().len());
        let kind = if self.is_open_set(py) {
            "open"
        } else {
            "closed"
        };
        format!("<sonoid.Gallery, {kind}-set, {speakers} enrolled>")
    }
}

/// Take these only without the interpreter's lock, which their holder may be waiting for.
impl Gallery {
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, sonoid::Gallery> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, sonoid::Gallery> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<sonoid::Gallery> for Gallery {
    fn from(gallery: sonoid::Gallery) -> Self {
        Self(RwLock::new(gallery))
    }
}
