//! What each command asks of the library, and how it shows the answer.

mod calibrate;
mod compare;
mod embed;
mod evaluate;
mod identify;
mod listen;
mod neural;
mod recipe;
mod speakers;
mod timeline;
mod train;
mod transfer;
mod verify;

use anyhow::Result;
use clap::CommandFactory;

use crate::{
    Status,
    args::{Cli, Command},
    output,
};

pub(crate) fn run(command: Command, json: bool) -> Result<Status> {
    match command {
        Command::Identify(args) => return identify::run(&args, json),
        Command::Verify(args) => return verify::run(&args, json),
        Command::Compare(args) => return compare::run(&args, json),
        Command::Embed(args) => return embed::run(&args, json),
        Command::Export(args) => transfer::export(&args, json),
        Command::Import(args) => transfer::import(&args, json),
        Command::Enroll(args) => speakers::enroll(&args, json),
        Command::List { gallery } => speakers::list(&gallery, json),
        Command::Rename { gallery, old, new } => speakers::rename(&gallery, &old, &new, json),
        Command::Remove { gallery, names } => speakers::remove(&gallery, &names, json),
        Command::Diarize(args) => timeline::run(args.gallery.as_deref(), &args.turns, json),
        Command::Timeline(args) => timeline::run(Some(&args.gallery), &args.turns, json),
        Command::Listen(args) => listen::run(&args, json),
        Command::Evaluate(args) => evaluate::run(&args, json),
        Command::Train(args) => train::run(&args, json),
        Command::Calibrate(args) => calibrate::run(&args, json),
        Command::Recipe { name } => recipe::run(name.as_deref(), json),
        Command::Completions { shell } => completions(shell),
    }?;
    Ok(Status::Success)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sonoid", &mut script);
    output::line(String::from_utf8(script)?.trim_end())
}
