//! Vector kernels for Sonoid, with the instruction set chosen at run time.

mod instruction_set;
mod math;
pub mod spectrum;

pub use instruction_set::InstructionSet;
pub(crate) use instruction_set::dispatch;
