//! Tests of the public API.

mod channels;
#[cfg(feature = "decode")]
mod folders;
#[cfg(feature = "opus")]
mod formats;
#[cfg(feature = "decode")]
mod headers;
#[cfg(feature = "decode")]
mod limits;
mod memory;
#[cfg(feature = "opus")]
mod public_files;
#[cfg(feature = "opus")]
mod recorders;
mod support;
