//! Vector kernels for Sonoid, with the instruction set chosen at run time.
//!
//! ```
//! use sonoid_simd::{InstructionSet, Matrix, multiply};
//!
//! let row = Matrix::new(&[1.0, 2.0, 3.0], 1, 3);
//! let mut square = [0.0];
//! multiply(row, row.transposed(), &mut square);
//! assert_eq!(square, [14.0], "on {}", InstructionSet::current());
//! ```
//!
//! This is the only Sonoid crate that knows of lanes. It serves the others, which check their input
//! before they call it: use `sonoid-dsp` and `sonoid-gmm` unless you need the bare loops.
//!
//! Each kernel is written once with [`fearless_simd`] and compiled for AVX-512, AVX2, SSE4.2 and
//! SSE2, for NEON, or for WebAssembly. A default build needs no target flags. The public functions
//! are not generic, so callers compile no vector code.
//!
//! # Conventions
//!
//! - Matrices are row-major slices. Lengths that do not fit cause a panic.
//! - Kernels run on the calling thread, and give the same bits for the same input on one
//!   [`InstructionSet`]. Sets may round differently, since only some fuse multiplying and adding.
//! - Exponentials are polynomials with a relative error under 4 · 10⁻⁶, and logarithms under
//!   3 · 10⁻⁷.

mod bytes;
pub mod gaussian;
mod instruction_set;
mod line;
mod math;
mod matrix;
pub mod spectrum;
mod tile;

pub use bytes::{add_bytes, dot_bytes, largest_magnitude, round_words};
pub use instruction_set::InstructionSet;
pub(crate) use instruction_set::dispatch;
pub use matrix::{Matrix, multiply, multiply_add};
