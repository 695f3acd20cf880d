//! The steps of `sonoid.GaussianMixture`, on plain arrays.

use std::ops::ControlFlow;

use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray, PyReadonlyArray2, ToPyArray,
};
use pyo3::{prelude::*, types::PyTuple};
use sonoid::{
    adapt::Map,
    gmm::{Floors, Gmm, Statistics, Training, em},
    ndarray::{Array, Array1, Array2, Dimension},
    papers::{self, Cepstral, GmmUbmRecipe},
};

use crate::{
    error::{Exception, Result},
    job::{Job, run},
    output,
};

type Frames<'py> = PyReadonlyArray2<'py, f32>;

/// In Python, the tuple of its weights, means and variances.
pub(crate) struct Model(pub(crate) Gmm);

impl<'py> FromPyObject<'_, 'py> for Model {
    type Error = Exception;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        let [weights, means, variances]: [Bound<'_, PyAny>; 3] = value.extract()?;
        Ok(Self(Gmm::new(
            owned(&weights)?,
            owned(&means)?,
            owned(&variances)?,
        )?))
    }
}

/// NumPy copies it first, since an array that came over a network may not be aligned.
fn owned<T: Element + Clone, D: Dimension>(array: &Bound<'_, PyAny>) -> PyResult<Array<T, D>> {
    let aligned: PyReadonlyArray<'_, T, D> = array.call_method0("copy")?.extract()?;
    Ok(aligned.as_array().to_owned())
}

fn arrays<'py>(py: Python<'py>, gmm: &Gmm) -> PyResult<Bound<'py, PyTuple>> {
    let [means, variances] = [gmm.means(), gmm.variances()].map(|it| it.to_pyarray(py));
    (gmm.weights().to_pyarray(py), means, variances).into_pyobject(py)
}

/// The attributes of a `sonoid.Statistics`.
#[derive(FromPyObject)]
pub(crate) struct Sums {
    #[pyo3(from_py_with = owned)]
    counts: Array1<f64>,
    #[pyo3(from_py_with = owned)]
    first: Array2<f64>,
    #[pyo3(from_py_with = owned)]
    second: Array2<f64>,
    frames: usize,
    log_likelihood: f64,
}

impl Sums {
    fn expectation(self) -> Result<em::Expectation> {
        Ok(em::Expectation {
            statistics: Statistics::new(self.counts, self.first, Some(self.second))?,
            frames: self.frames,
            log_likelihood: self.log_likelihood / self.frames as f64,
        })
    }
}

fn training(components: usize, least_variance: f32) -> Training {
    let floors = Floors {
        relative_variance: 0.0,
        absolute_variance: least_variance.max(Floors::default().absolute_variance),
        ..Floors::default()
    };
    Training {
        components,
        floors,
        ..Training::default()
    }
}

/// The frames of a recording's speech, as the recipe `gmm-ubm` sees them: cepstra, energy and
/// their deltas, 83 times a second.
#[pyfunction]
pub(crate) fn features<'py>(audio: &Bound<'py, PyAny>) -> Result<Bound<'py, PyArray2<f32>>> {
    let (py, job) = (audio.py(), Job::new());
    let audio = job.audio(audio)?;
    let front_end = Cepstral::new(&GmmUbmRecipe::default().front_end)?;
    let mut bands = job.run(py, || Ok(papers::features(&front_end, &audio)?))?;
    output::warn(py, &audio.warnings())?;
    Ok(bands.swap_remove(0).into_pyarray(py))
}

/// The model of k-means clusters of all these frames.
#[pyfunction]
pub(crate) fn start<'py>(
    frames: Frames<'py>,
    components: usize,
    least_variance: f32,
    seed: u64,
) -> Result<Bound<'py, PyTuple>> {
    let (py, frames) = (frames.py(), frames.as_array());
    let training = Training {
        seed,
        sample_frames: frames.nrows(),
        ..training(components, least_variance)
    };
    Ok(arrays(py, &run(py, || Ok(training.start(&frames)?))?)?)
}

/// EM, with `gather` as its E step. Returns the model, the iterations, whether they converged,
/// and the mean log density.
#[pyfunction]
pub(crate) fn refine<'py>(
    model: Model,
    gather: &Bound<'py, PyAny>,
    least_variance: f32,
    max_iterations: usize,
    tolerance: f64,
) -> Result<(Bound<'py, PyTuple>, usize, bool, f64)> {
    let training = Training {
        max_iterations,
        tolerance,
        ..training(model.0.components(), least_variance)
    };
    let py = gather.py();
    let step = |gmm: &Gmm| {
        let sums = gather.call1((arrays(py, gmm)?,))?;
        sums.extract::<Sums>()?.expectation()
    };
    let (gmm, report) = training.refine_with(model.0, step, |_| ControlFlow::Continue(()))?;
    Ok((
        arrays(py, &gmm)?,
        report.iterations,
        report.converged,
        report.log_likelihood,
    ))
}

/// The fields of the frames' `Statistics`.
#[pyfunction]
pub(crate) fn expectation(model: Model, frames: Frames<'_>) -> Result<Bound<'_, PyTuple>> {
    let (py, frames) = (frames.py(), frames.as_array());
    let pass = run(py, || Ok(em::expectation(&model.0, &frames)?))?;
    let fields = (
        pass.statistics.counts().to_pyarray(py),
        pass.statistics.first().to_pyarray(py),
        pass.statistics.second().map(|it| it.to_pyarray(py)),
        pass.frames,
        pass.log_likelihood * pass.frames as f64,
    );
    Ok(fields.into_pyobject(py)?)
}

/// MAP adaptation of the weights, means and variances that `parts` chooses.
#[pyfunction]
pub(crate) fn adapt<'py>(
    py: Python<'py>,
    model: Model,
    statistics: Sums,
    relevance: f64,
    parts: (bool, bool, bool),
) -> Result<Bound<'py, PyTuple>> {
    let (weights, means, variances) = parts;
    let map = Map {
        relevance,
        weights,
        means,
        variances,
    };
    Ok(arrays(
        py,
        &map.adapt(&model.0, &statistics.expectation()?.statistics)?,
    )?)
}

/// Each frame's natural log density.
#[pyfunction]
pub(crate) fn log_densities(model: Model, frames: Frames<'_>) -> Result<Bound<'_, PyArray1<f32>>> {
    let (py, frames) = (frames.py(), frames.as_array());
    Ok(run(py, || Ok(model.0.log_densities(frames)?))?.into_pyarray(py))
}

/// Each component's probability, as frames by components.
#[pyfunction]
pub(crate) fn posteriors(model: Model, frames: Frames<'_>) -> Result<Bound<'_, PyArray2<f32>>> {
    let (py, frames) = (frames.py(), frames.as_array());
    Ok(run(py, || Ok(model.0.posteriors(frames)?))?.into_pyarray(py))
}

/// Each frame's most probable component.
#[pyfunction]
pub(crate) fn labels(model: Model, frames: Frames<'_>) -> Result<Bound<'_, PyArray1<i64>>> {
    let (py, frames) = (frames.py(), frames.as_array());
    let best = run(py, || Ok(model.0.top_components(frames, 1)?))?.components;
    Ok(best.column(0).mapv(i64::from).into_pyarray(py))
}
