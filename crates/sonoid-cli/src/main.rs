//! The `sonoid` command: arguments, progress, tables and plots around the `sonoid` library.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod inputs;
mod output;
mod plot;
mod progress;
mod table;
mod text;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::args::Cli;

/// How the command ends.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    NotAccepted = 1,
    Failure = 2,
}

fn main() -> ExitCode {
    let status = run(Cli::parse()).unwrap_or_else(|error| {
        output::error(format_args!("{error:#}{}", advice(&error)));
        Status::Failure
    });
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Result<Status> {
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global()?;
    }
    commands::run(cli.command, cli.json)
}

/// The library's errors know nothing of commands and flags.
fn advice(error: &anyhow::Error) -> &'static str {
    match error.downcast_ref() {
        Some(sonoid::Error::NeedsTraining) => " with `sonoid train`",
        Some(sonoid::Error::EmptyGallery) => "; add some with `sonoid enroll`",
        Some(sonoid::Error::TooManySpeakers { .. }) => "; --max-speakers raises it",
        _ => "",
    }
}
