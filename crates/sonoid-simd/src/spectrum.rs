//! Kernels of the front end, from samples to compressed filter energies. The Fourier transform
//! between them is the caller's.

mod elementwise;
mod filterbank;
mod power;

pub use elementwise::{all_within, compress, emphasize, window_frames};
pub use filterbank::{BLOCK_FRAMES, Filter, apply_filters};
pub use power::PowerSpectrum;
