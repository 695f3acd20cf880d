//! Vector kernels for Sonoid, with the instruction set chosen at run time.

mod bytes;
pub mod gaussian;
mod instruction_set;
mod line;
mod math;
mod matrix;
pub mod spectrum;
mod tile;

pub use bytes::dot_bytes;
pub use instruction_set::InstructionSet;
pub(crate) use instruction_set::dispatch;
pub use matrix::{Matrix, multiply, multiply_add};
