//! What a stretch of mel energies holds: where the speech is, and which frequencies carry it.

mod bandwidth;
mod speech;

use std::borrow::Cow;

use ndarray::ArrayView2;

use crate::error::{Result, check_energies, check_size};
use crate::matrix::row_major;
pub use bandwidth::{Bandwidth, BandwidthDetector};
pub use speech::{Speech, SpeechDetector};

fn checked_rows(energies: ArrayView2<'_, f32>, filters: usize) -> Result<Cow<'_, [f32]>> {
    check_size("filters", energies.ncols(), filters)?;
    let rows = row_major(energies);
    check_energies(&rows, 1e34)?;
    Ok(rows)
}
