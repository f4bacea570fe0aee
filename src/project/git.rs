//! Files as git has them.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::source::InputFile;

pub fn is_tracked(folder: &Path) -> bool {
    folder.ancestors().any(|folder| folder.join(".git").exists())
}

/// The files at `revision`, by paths relative to `folder`. One git process reads them all.
pub fn read_at(folder: &Path, revision: &str, paths: &[String]) -> Result<Vec<Option<InputFile>>> {
    // Through a file, because a pipe in each direction could fill up and stall both sides.
    let mut requests = tempfile::tempfile().context("cannot make a temporary file")?;
    requests.write_all(paths.iter().map(|path| format!("{revision}:./{path}\n")).collect::<String>().as_bytes())?;
    requests.rewind()?;
    let git = Command::new("git").args(["cat-file", "--batch"]).current_dir(folder).stdin(requests).output();
    let git = git.context("cannot run git, which is needed to read the committed forgec.lock")?;
    if !git.status.success() {
        bail!("git cannot read {revision}: {}", String::from_utf8_lossy(&git.stderr).trim());
    }
    let mut answers = git.stdout.as_slice();
    let mut next = |path: &String| {
        let (header, rest) = answers.split_at(answers.iter().position(|byte| *byte == b'\n')? + 1);
        answers = rest;
        // The header ends in the object's size, or in "missing".
        let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
        let bytes = rest.get(..size)?.to_vec();
        answers = rest.get(size + 1..)?;
        Some(InputFile { path: format!("{revision}:{path}"), bytes })
    };
    Ok(paths.iter().map(&mut next).collect())
}
