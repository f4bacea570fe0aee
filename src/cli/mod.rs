//! The `forgec` command. Results go to standard output, and everything else to standard error.

mod args;
mod check;
mod config;
mod diff;
mod explain;
mod render;
mod selection;
mod service;
mod session;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use crate::compiler::emit;
use crate::diff::count;
use crate::project::{self, Project};
use args::{Arguments, Command};
use selection::Selection;

/// How a command that ran to its end came out.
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
        Command::Init { dir } => init(&directory.join(dir.unwrap_or_default())),
        Command::Render { file: Some(file), .. } => render::file(directory, &file),
        Command::Render { selection, check: true, .. } => render::check(&Project::find(directory)?, &selection),
        Command::Render { selection, .. } => render::write(&Project::find(directory)?, &selection),
        Command::Check(arguments) => check::run(directory, &arguments),
        Command::Diff(options) => diff::run(&Project::find(directory)?, &options),
        Command::Config(arguments) => config::run(directory, &arguments),
        Command::Images { selection } => images(&Project::find(directory)?, &selection),
        Command::Explain(arguments) => explain::explain(directory, &arguments),
        Command::Schema(arguments) => explain::schema(directory, &arguments),
        Command::Service(command) => service::run(directory, &command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "forgec", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn init(folder: &Path) -> Result<Outcome> {
    for path in project::scaffold(folder, &explain::built_in_schema()?)? {
        note(&format!("wrote {path}"));
    }
    note("Next: edit environments/dev/, run `forgec render`, and follow out/dev/README.md.");
    Ok(Outcome::Success)
}

fn images(project: &Project, selection: &Selection) -> Result<Outcome> {
    let chosen = selection.choose(project, None)?;
    let Some(lists) = session::compile_all(project, &chosen, |_, compiled| Ok(emit::images(compiled.objects.iter())))?
    else {
        return Ok(Outcome::Refused);
    };
    let all: std::collections::BTreeSet<_> = lists.into_iter().flatten().collect();
    print(&all.into_iter().map(|image| image + "\n").collect::<String>())
}

/// Writes a result. A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Result<Outcome> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(Outcome::Success),
    }
}

/// Writes a line for a person. If that fails, there is nobody left to tell.
fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
