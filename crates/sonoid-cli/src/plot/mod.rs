//! Pictures, as SVG.

mod canvas;
mod detection;
mod noise;
mod speakers;

use std::path::Path;

use anyhow::Result;

pub(crate) use self::{
    detection::{det, scores},
    noise::{ErrorPoint, Interval, error_against_snr},
    speakers::{confusion, turns},
};
use crate::destination::Kind;

pub(crate) const KIND: Kind = Kind {
    name: "a plot",
    signature: b"<svg ",
    is_private: false,
};

pub(crate) fn save(file: &Path, svg: Result<String>) -> Result<()> {
    KIND.write(file, svg?.as_bytes())
}
