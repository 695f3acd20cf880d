//! Reporting on long work, and stopping it.

use std::{
    fmt,
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::{Error, Result};

/// How far one stage of a long job has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What is being done, in a few words.
    pub stage: &'static str,
    /// The parts of the stage that are finished.
    pub done: usize,
    /// The most parts that the stage can have.
    pub total: usize,
}

type Callback<'a> = dyn Fn(Step) -> ControlFlow<()> + Sync + 'a;

/// Watches a long job, and can stop it with [`Error::Cancelled`].
///
/// ```
/// use std::ops::ControlFlow;
///
/// let progress = sonoid_core::Progress::new(&|step| {
///     eprintln!("{}: {} of {}", step.stage, step.done, step.total);
///     ControlFlow::Continue(())
/// });
/// ```
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(Option<&'a Callback<'a>>);

impl<'a> Progress<'a> {
    /// Reports nothing and never cancels.
    pub const SILENT: Self = Self(None);

    /// Calls `callback` from any thread as work is done. `Break` cancels the job.
    pub fn new(callback: &'a (dyn Fn(Step) -> ControlFlow<()> + Sync + 'a)) -> Self {
        Self(Some(callback))
    }

    /// Tells the callback how far a stage has come.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if the callback breaks.
    pub fn report(self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        match self.0.map(|callback| callback(Step { stage, done, total })) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// A stage of `total` parts, which may finish in any order.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if the callback breaks.
    pub fn stage(self, name: &'static str, total: usize) -> Result<Stage<'a>> {
        self.report(name, 0, total)?;
        Ok(Stage {
            progress: self,
            name,
            done: AtomicUsize::new(0),
            total,
        })
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").finish_non_exhaustive()
    }
}

/// Counts the finished parts of one stage, from any thread.
#[derive(Debug)]
pub struct Stage<'a> {
    progress: Progress<'a>,
    name: &'static str,
    done: AtomicUsize,
    total: usize,
}

impl Stage<'_> {
    /// Reports that one more part is finished.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if the callback breaks.
    pub fn advance(&self) -> Result<()> {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.progress.report(self.name, done, self.total)
    }
}
