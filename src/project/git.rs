//! Finds the repository, and runs git.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Error, Result, anyhow};

pub const CANNOT_RUN: &str = "cannot run git, which is needed to read what is committed";

pub fn is_in_repository(folder: &Path) -> bool {
    folder_in_repository(folder).is_some()
}

/// The path of `folder` relative to the root of its repository. `folder` must be absolute.
pub fn folder_in_repository(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let names: Vec<_> = folder.strip_prefix(top).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}

/// Returns what a git command prints. It is an error if the command fails.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<String> {
    let git = run(folder, arguments)?;
    if git.status.success() { Ok(String::from_utf8_lossy(&git.stdout).into_owned()) } else { Err(failure(&git.stderr)) }
}

/// Returns what a git command prints, without the final line break, or `None` if the command fails.
pub fn output_if_success(folder: &Path, arguments: &[&str]) -> Result<Option<String>> {
    let git = run(folder, arguments)?;
    Ok(git.status.success().then(|| String::from_utf8_lossy(&git.stdout).trim_end().to_owned()))
}

/// The paths that a git command prints with `-z`.
pub fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(output(folder, arguments)?.split_terminator('\0').map(str::to_owned).collect())
}

pub fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    command(folder, arguments).output().context(CANNOT_RUN)
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Git sets these variables for its hooks. With them, it would treat `folder` as the root of the repository.
    git.args(arguments).current_dir(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git
}

pub fn failure(stderr: &[u8]) -> Error {
    anyhow!("git failed: {}", String::from_utf8_lossy(stderr).trim())
}
