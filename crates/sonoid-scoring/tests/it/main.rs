//! Tests through the public API.

mod frame_normalization;
mod levels;
mod metrics;
mod path;
mod random;
