//! Tests of the command, as a process.

mod commands;
mod compare;
mod enroll;
mod evaluate;
#[cfg(unix)]
mod names;
mod neural;
mod outputs;
mod real_speech;
mod recipes;
mod recordings;
#[cfg(unix)]
mod storage;
mod support;
mod transfer;
mod turns;
