//! Tests through the public API.

mod papers;
