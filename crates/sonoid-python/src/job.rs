//! Work without the interpreter's lock, which Ctrl-C can stop.

use std::{
    ops::ControlFlow,
    panic, process,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc},
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use sonoid::Progress;

use crate::error::Result;

/// A look for signals needs the interpreter's lock, so it is taken only this often.
const INTERVAL: Duration = Duration::from_millis(50);

/// The process that imported the module. Its forks have rayon's pool, but none of its threads.
pub(crate) static IMPORTER: LazyLock<u32> = LazyLock::new(process::id);

/// One call from Python. Only the thread that made the call can see signals.
#[derive(Clone)]
pub(crate) struct Job {
    caller: ThreadId,
    signals: Arc<Mutex<Signals>>,
}

struct Signals {
    checked: Instant,
    /// What a handler raised, which is usually `KeyboardInterrupt`.
    raised: Option<PyErr>,
}

impl Job {
    pub(crate) fn new() -> Self {
        Self {
            caller: thread::current().id(),
            signals: Arc::new(Mutex::new(Signals {
                checked: Instant::now(),
                raised: None,
            })),
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        let is_due = lock(&self.signals).checked.elapsed() >= INTERVAL;
        if is_due && thread::current().id() == self.caller {
            let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
            let mut signals = lock(&self.signals);
            signals.checked = Instant::now();
            signals.raised = signals.raised.take().or(raised);
        }
        lock(&self.signals).raised.is_some()
    }

    /// Runs work that is brief, or that reads its audio on this thread and so finds signals itself.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        if process::id() != *IMPORTER {
            return self.watch(py, |_| work());
        }
        self.finish(py.detach(work))
    }

    /// Runs any work on another thread, while this one looks for signals.
    pub(crate) fn watch<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Progress<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let report = |_| match self.is_stopped() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let outcome = py.detach(|| {
            let (running, ended) = mpsc::channel::<()>();
            thread::scope(|scope| {
                let worker = scope.spawn(|| {
                    let _running = running;
                    with_threads(|| work(Progress::new(&report)))
                });
                while ended.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                    self.is_stopped();
                }
                worker.join().unwrap_or_else(|it| panic::resume_unwind(it))
            })
        });
        self.finish(outcome)
    }

    fn finish<T>(&self, outcome: Result<T>) -> Result<T> {
        let raised = lock(&self.signals).raised.take();
        raised.map_or(outcome, |error| Err(error.into()))
    }
}

/// [`Job::run`] for brief work.
pub(crate) fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    Job::new().run(py, work)
}

fn with_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if process::id() == *IMPORTER {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().build();
    pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?
        .install(work)
}

/// A panic has become an exception already, so poison has nothing to add.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
