//! The `sonoid` command: arguments, progress, tables and plots around the `sonoid` library.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod destination;
mod inputs;
mod npy;
mod ordered;
mod output;
mod plot;
mod progress;
mod scores;
mod table;
mod text;
mod trials;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use sonoid::{ArchiveKind, GalleryFault, Missing, audio};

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
        output::error(explain(&error));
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

/// An error with its causes, and with the advice that the library cannot give.
fn explain(error: &anyhow::Error) -> String {
    let advice = match error.downcast_ref() {
        Some(sonoid::Error::NeedsTraining) => " with `sonoid train`",
        Some(sonoid::Error::ClosedSet {
            missing: Missing::Background,
        }) => "; a gallery from `sonoid train` has one",
        Some(sonoid::Error::EmptyGallery) => "; add some with `sonoid enroll`",
        Some(sonoid::Error::InvalidGallery {
            fault: GalleryFault::OtherKind(ArchiveKind::Export),
            ..
        }) => "; `sonoid import` puts it into one",
        Some(sonoid::Error::TooManySpeakers { .. }) => "; --max-speakers raises it",
        Some(sonoid::Error::Audio(audio::Error::Recording {
            cause: audio::Cause::OverLimit { .. },
            ..
        })) => "; --help lists the flags that raise limits",
        _ => "",
    };
    let mut message = error.to_string();
    // The library's messages include their sources already.
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    message + advice
}
