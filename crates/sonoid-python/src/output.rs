//! Results as the classes of `sonoid.results`, and warnings as Python's.

use std::fmt::Display;

use pyo3::{call::PyCallArgs, prelude::*, types::PyTuple};
use sonoid::{Identification, Speaker, Timeline, Turn, Verification};

use crate::error::{Result, invalid};

pub(crate) type Object<'py> = Result<Bound<'py, PyAny>>;

/// Issues the warnings, and returns their messages.
pub(crate) fn warn<'py>(py: Python<'py>, warnings: &[impl Display]) -> Result<Bound<'py, PyTuple>> {
    let messages = PyTuple::new(py, warnings.iter().map(ToString::to_string))?;
    for message in &messages {
        let category = py.import("sonoid.errors")?.getattr("SonoidWarning")?;
        py.import("warnings")?
            .call_method1("warn", (message, category))?;
    }
    Ok(messages)
}

pub(crate) fn loads(py: Python<'_>, json: serde_json::Result<String>) -> Object<'_> {
    let json = json.map_err(invalid)?;
    Ok(py.import("json")?.call_method1("loads", (json,))?)
}

fn build<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Object<'py> {
    Ok(py.import("sonoid.results")?.call_method1(class, fields)?)
}

pub(crate) fn identification<'py>(py: Python<'py>, result: &Identification) -> Object<'py> {
    let (decision, ranking) = (result.decision(), result.ranking().iter());
    let kind = serde_json::to_value(decision).map_err(invalid)?;
    let fields = (
        kind.as_str(),
        decision.speaker(),
        result.threshold(),
        result.speech_seconds(),
        warn(py, result.warnings())?,
        PyTuple::new(py, ranking.clone().map(|it| it.speaker()))?,
        PyTuple::new(py, ranking.map(|it| it.score()))?,
    );
    build(py, "Identification", fields)
}

pub(crate) fn verification<'py>(py: Python<'py>, result: &Verification) -> Object<'py> {
    let fields = (
        result.is_accepted(),
        result.score(),
        result.threshold(),
        result.speech_seconds(),
        warn(py, result.warnings())?,
    );
    build(py, "Verification", fields)
}

pub(crate) fn speaker<'py>(py: Python<'py>, speaker: &Speaker) -> Object<'py> {
    let fields = (
        speaker.name(),
        speaker.speech_seconds(),
        speaker.has_enough_speech(),
        warn(py, speaker.warnings())?,
    );
    build(py, "Speaker", fields)
}

pub(crate) fn speakers<'py>(py: Python<'py>, all: &[Speaker]) -> Result<Vec<Bound<'py, PyAny>>> {
    all.iter().map(|it| speaker(py, it)).collect()
}

pub(crate) fn turns<'py>(py: Python<'py>, turns: &[Turn]) -> Result<Vec<Bound<'py, PyAny>>> {
    let turn = |it: &Turn| {
        let seconds = it.seconds();
        let fields = (
            seconds.start,
            seconds.end,
            it.speaker(),
            it.voice(),
            it.score(),
        );
        build(py, "Turn", fields)
    };
    turns.iter().map(turn).collect()
}

pub(crate) fn timeline<'py>(py: Python<'py>, timeline: &Timeline) -> Object<'py> {
    let fields = (
        PyTuple::new(py, turns(py, timeline.turns())?)?,
        timeline.voices(),
        timeline.seconds(),
        warn(py, timeline.warnings())?,
    );
    build(py, "Timeline", fields)
}
