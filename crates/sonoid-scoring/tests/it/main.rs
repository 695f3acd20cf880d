//! Tests through the public API.

mod calibration;
mod diarization;
mod frame_normalization;
mod levels;
mod metrics;
mod path;
mod random;
