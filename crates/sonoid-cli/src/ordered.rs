//! Many files at once, reported in order.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Status, inputs,
    output::{self, FileName},
    progress,
};

/// The files that some arguments stand for. A folder that cannot be searched keeps its place, with
/// the reason, and is reported as a bad file is.
pub(crate) struct Files(Vec<(PathBuf, Option<String>)>);

#[derive(Serialize)]
struct Failure<'a> {
    #[serde(flatten)]
    file: FileName<'a>,
    error: String,
}

impl Files {
    pub(crate) fn find(paths: &[PathBuf]) -> Result<Self> {
        inputs::check_standard_input(paths)?;
        let mut all = Vec::new();
        for path in paths {
            match inputs::files(path) {
                Ok(files) => all.extend(files.into_iter().map(|file| (file, None))),
                Err(error) => all.push((path.clone(), Some(error.to_string()))),
            }
        }
        Ok(Self(all))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(file, _)| file.as_path())
    }

    /// Prints each file's result in order. A failure is reported, and the rest go on.
    pub(crate) fn report<T: Send>(
        &self,
        stage: &'static str,
        json: bool,
        task: impl Fn(&Path) -> Result<T> + Sync,
        print: impl Fn(&Path, T) -> Result<()>,
    ) -> Result<Status> {
        let (bar, mut status) = (progress::bar(stage, self.0.len()), Status::Success);
        let task = |(file, fault): &(PathBuf, Option<String>)| match fault {
            Some(fault) => Err(anyhow!(fault.clone())),
            None => task(file),
        };
        map_in_order(&self.0, task, |(file, _), result| {
            bar.inc(1);
            bar.suspend(|| match result {
                Ok(result) => print(file, result),
                Err(error) => {
                    status = Status::Failure;
                    let (file, error) = (FileName::new(file), crate::explain(&error));
                    output::error(&error);
                    if json {
                        output::json(&Failure { file, error })?;
                    }
                    Ok(())
                }
            })
        })?;
        Ok(status)
    }
}

/// Runs `task` on all cores, and hands `sink` each result as soon as those before it are in. It
/// stops early if nobody reads the output.
fn map_in_order<T: Sync, U: Send>(
    jobs: &[T],
    task: impl Fn(&T) -> U + Sync,
    mut sink: impl FnMut(&T, U) -> Result<()>,
) -> Result<()> {
    if let [only] = jobs {
        return sink(only, task(only));
    }
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let task = &task;
        scope.spawn(move || {
            let jobs = jobs.iter().enumerate().par_bridge();
            jobs.try_for_each(|(index, job)| sender.send((index, task(job))).ok())
        });
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (index, result) in receiver.iter().take_while(|_| !output::is_closed()) {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                sink(&jobs[next], result)?;
                next += 1;
            }
        }
        Ok(())
    })
}
