//! The detector, held against its trainer's numbers, its own promises and real recordings.

mod field;
mod sounds;
mod stream;
mod support;
