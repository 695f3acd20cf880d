//! `sonoid._native`, the compiled part of the Python package. Its doc comments are docstrings.

mod error;
mod gallery;
mod input;
mod job;
mod listener;
mod mixture;
mod output;
mod voiceprint;

/// The compiled part of Sonoid.
#[pyo3::pymodule(name = "_native")]
mod native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        gallery::Gallery,
        input::recipes,
        listener::Listener,
        mixture::{adapt, expectation, features, labels, log_densities, posteriors, refine, start},
        voiceprint::Voiceprint,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        std::sync::LazyLock::force(&crate::job::IMPORTER);
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
