//! Pictures, as SVG.

mod canvas;
mod detection;
mod noise;
mod speakers;

use std::{fs, path::Path};

use anyhow::{Context, Result};

pub(crate) use self::{
    detection::{det, scores},
    noise::{ErrorPoint, Interval, error_against_snr},
    speakers::{confusion, turns},
};
use crate::text::shown;

pub(crate) fn save(file: &Path, svg: Result<String>) -> Result<()> {
    fs::write(file, svg?).with_context(|| shown(file))
}
