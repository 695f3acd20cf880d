//! Inputs shared by the benchmarks.

pub mod files;
pub mod synthetic;

/// Any failure ends a benchmark.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
