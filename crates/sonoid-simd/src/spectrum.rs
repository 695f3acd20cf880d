//! Kernels of the front end, from samples to compressed filter energies. The Fourier transform
//! between them is the caller's.

mod columns;
mod elementwise;
mod enhance;
mod filterbank;
mod high_pass;
mod power;

pub use columns::{Basis, Strip};
pub use elementwise::{Curve, all_within, emphasize, window_frames};
pub use enhance::{Cleaning, Subtraction, add_envelope, add_noise};
pub use filterbank::{BLOCK_FRAMES, Filter, apply_filters};
pub use high_pass::{RUN, high_pass_runs};
pub use power::PowerSpectrum;
