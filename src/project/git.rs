//! Files as git has them.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use crate::source::InputFile;

pub fn is_tracked(folder: &Path) -> bool {
    folder_in_repository(folder).is_some()
}

/// The path from the top of its repository to `folder`, which must be absolute.
pub fn folder_in_repository(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let names: Vec<_> = folder.strip_prefix(top).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}

/// The files at `revision`, by paths relative to `folder`.
pub fn read_at(folder: &Path, revision: &str, paths: &[String]) -> Result<Vec<Option<InputFile>>> {
    let names: Vec<_> = paths.iter().map(|path| format!("{revision}:./{path}")).collect();
    let contents = contents(folder, &names).with_context(|| format!("cannot read forgec.lock at {revision}"))?;
    let file = |(path, bytes): (_, Option<Vec<u8>>)| {
        Some(InputFile { path: format!("{revision}:{path}"), bytes: bytes?.into() })
    };
    Ok(paths.iter().zip(contents).map(file).collect())
}

/// The content of each of git's objects that exists. One process reads them all.
pub fn contents(folder: &Path, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // Through a file, because a pipe in each direction could fill up and stall both sides.
    let mut requests = tempfile::tempfile().context("cannot make a temporary file")?;
    requests.write_all(names.iter().map(|name| format!("{name}\n")).collect::<String>().as_bytes())?;
    requests.rewind()?;
    let answers = succeeded(run_with_input(folder, &["cat-file", "--batch", "--buffer"], requests.into())?)?;
    let mut answers = answers.as_slice();
    let mut next = || {
        let (header, rest) = answers.split_at(answers.iter().position(|byte| *byte == b'\n')? + 1);
        answers = rest;
        // The header ends in the object's size, or in "missing".
        let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
        answers = rest.get(size + 1..)?;
        Some(rest.get(..size)?.to_vec())
    };
    Ok(names.iter().map(|_| next()).collect())
}

/// What a git command prints.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&succeeded(run(folder, arguments)?)?).into_owned())
}

pub fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    run_with_input(folder, arguments, Stdio::null())
}

fn run_with_input(folder: &Path, arguments: &[&str], input: Stdio) -> Result<Output> {
    let git = Command::new("git").args(arguments).current_dir(folder).stdin(input).output();
    git.context("cannot run git, which is needed to read what is committed")
}

fn succeeded(git: Output) -> Result<Vec<u8>> {
    if !git.status.success() {
        bail!("git failed: {}", String::from_utf8_lossy(&git.stderr).trim());
    }
    Ok(git.stdout)
}
