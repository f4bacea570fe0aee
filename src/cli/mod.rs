//! The `forgec` command line.
//!
//! This module holds the arguments, one file for each command, and the exit statuses. `selection`, `session` and `asking` hold
//! what several commands share. Results go to standard output, and everything else goes to standard error.
//!
//! It may not know how a spec becomes manifests, or how files are read, written and found in git. A command only
//! connects `project` with the compiler, `diff`, `reference`, `onboard` or `cluster`, and prints the result.

mod args;
mod asking;
mod check;
mod completions;
mod config;
mod diff;
mod doctor;
mod explain;
mod images;
mod init;
mod render;
mod schema;
mod selection;
mod service;
mod session;
mod status;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::diff::count;
use crate::project::Project;
use args::{Arguments, Command};

/// The result of a command that had no usage error and no I/O error.
enum Outcome {
    Success,
    Refused,
    Changed,
}

/// Runs `forgec` with the process's arguments, and returns its exit status.
pub fn run() -> ExitCode {
    // The deepest YAML that is allowed needs more than a thread's default stack, at least in a debug build.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(16 << 20).build_global();
    let Arguments { directory, command } = Arguments::parse();
    // The scope moves the command onto one of those threads.
    match rayon::scope(|_| dispatch(&directory, command)) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Refused) => ExitCode::from(1),
        Ok(Outcome::Changed) => ExitCode::from(3),
        Err(error) => {
            note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(directory: &Path, command: Command) -> Result<Outcome> {
    match command {
        Command::Init(arguments) => init::run(directory, &arguments),
        Command::Render { file: Some(file), .. } => render::file(directory, &file),
        Command::Render { selection, check: true, .. } => render::check(&Project::find(directory)?, &selection),
        Command::Render { selection, .. } => render::write(&Project::find(directory)?, &selection),
        Command::Check(arguments) => check::run(directory, &arguments),
        Command::Diff(options) => diff::run(&Project::find(directory)?, &options),
        Command::Config(arguments) => config::run(directory, &arguments),
        Command::Images { selection } => images::run(&Project::find(directory)?, &selection),
        Command::Doctor(arguments) => doctor::run(&Project::find(directory)?, &arguments),
        Command::Status(arguments) => status::run(&Project::find(directory)?, &arguments),
        Command::Explain(arguments) => explain::run(directory, &arguments),
        Command::Schema(arguments) => schema::run(directory, &arguments),
        Command::Service(command) => service::run(directory, &command),
        Command::Completions { shell } => completions::run(shell),
    }
}

/// Writes a result to standard output. It is not an error if the reader, such as `head`, closes the pipe early.
fn print(text: &str) -> Result<Outcome> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(Outcome::Success),
    }
}

/// Writes a line to standard error. A failure is ignored, because there is nowhere left to report it.
fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
