//! One run of the program.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn forgec(folder: &Path) -> Command {
    isolated(Command::new(env!("CARGO_BIN_EXE_forgec")), folder)
}

/// Keeps the developer's git settings, and those of a hook that runs the tests, away from `command`.
pub fn isolated(mut command: Command, folder: &Path) -> Command {
    command
        .current_dir(folder)
        .env_clear()
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .envs(std::env::var("PATH").map(|path| ("PATH", path)));
    command
}

pub fn run_in(folder: &Path, arguments: &[&str], stdin: &str) -> Run {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).unwrap();
    input.rewind().unwrap();
    Run::of(forgec(folder).args(arguments).stdin(input))
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.stderr.contains(words), "{words:?} is not in:\n{}", self.stderr);
        self
    }

    /// The codes of the diagnostics of one severity, in the order printed.
    pub fn codes(&self, severity: &str) -> Vec<&str> {
        let titles = self.stderr.lines().filter_map(|line| line.strip_prefix(severity)?.strip_prefix('['));
        titles.filter_map(|title| title.split(']').next()).collect()
    }

    pub fn warns(&self, code: &str) -> bool {
        self.codes("warning").contains(&code)
    }
}
