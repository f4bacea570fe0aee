//! Finding the repository, and running git.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Error, Result, anyhow};

pub const ABSENT: &str = "cannot run git, which is needed to read what is committed";

pub fn is_tracked(folder: &Path) -> bool {
    folder_in_repository(folder).is_some()
}

/// The path from the top of its repository to `folder`, which must be absolute.
pub fn folder_in_repository(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let names: Vec<_> = folder.strip_prefix(top).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}

/// What a git command prints.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<String> {
    let git = run(folder, arguments)?;
    if git.status.success() { Ok(String::from_utf8_lossy(&git.stdout).into_owned()) } else { Err(failure(&git.stderr)) }
}

pub fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    command(folder, arguments).output().context(ABSENT)
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(arguments).current_dir(folder);
    git
}

pub fn failure(stderr: &[u8]) -> Error {
    anyhow!("git failed: {}", String::from_utf8_lossy(stderr).trim())
}
