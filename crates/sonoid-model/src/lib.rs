//! The pretrained background model that Sonoid embeds.
//!
//! ```
//! assert!(sonoid_model::GALLERY.len() <= 8_000_000);
//! ```
//!
//! You do not need this crate directly: `sonoid::Gallery::pretrained()` loads it. It is apart so
//! that its size and its licence reach only those who use it.
//!
#![doc = include_str!("../CREDITS.md")]
#![no_std]
#![forbid(unsafe_code)]

/// A gallery file with the `robust` recipe, its background model, a calibration and no speakers.
pub static GALLERY: &[u8] = include_bytes!("../robust.sonoid");
