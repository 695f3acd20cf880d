//! The `--scores` file of `evaluate`.

use std::path::Path;

use anyhow::{Context, Result};
use sonoid::evaluation::Answer;

use crate::{
    destination::{Draft, Kind},
    text::{csv_cell, shown},
};

const HEADER: &str = "snr_db,file,speaker,candidate,target,score";

const KIND: Kind = Kind {
    name: "scores",
    signature: HEADER.as_bytes(),
    is_private: false,
};

/// A row for each trial, or one without a candidate for a clip with no speech.
pub(crate) struct Scores<'a> {
    path: &'a Path,
    writer: csv::Writer<Draft>,
    top: usize,
}

impl<'a> Scores<'a> {
    /// Only the `top` closest speakers of each clip get a row.
    pub(crate) fn create(path: &'a Path, top: usize) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(KIND.create(path)?);
        writer.write_record(HEADER.split(','))?;
        Ok(Self { path, writer, top })
    }

    pub(crate) fn add(&mut self, file: &Path, answer: Answer<'_>) -> Result<()> {
        let file = shown(file);
        let ranking = answer.identification.ranking();
        let trials = ranking.iter().take(self.top).map(Some);
        for trial in trials.chain(ranking.is_empty().then_some(None)) {
            let candidate = trial.map(|trial| trial.speaker());
            let row = (
                answer.snr_db,
                csv_cell(&file),
                csv_cell(answer.speaker),
                candidate.map(csv_cell),
                candidate.map(|name| u8::from(name == answer.speaker)),
                trial.map(|trial| trial.score()),
            );
            let outcome = self.writer.serialize(row);
            outcome.with_context(|| shown(self.path))?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        let draft = self.writer.into_inner().map_err(|it| it.into_error());
        draft.with_context(|| shown(self.path))?.finish()
    }
}
