//! Tests through the public API.

mod evaluation;
mod papers;
#[cfg(all(feature = "files", feature = "pretrained"))]
mod timeline;
