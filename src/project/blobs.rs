//! Reads committed files, many with one call of git.

use std::io::{self, BufRead, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::git;

/// The content of each of git's objects, or `None` for one that the repository lacks.
pub fn read(folder: &Path, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // With a file as its input, git cannot stall on two full pipes.
    let mut requests = tempfile::tempfile().context("cannot make a temporary file")?;
    // Git would take a line break in a name for the end of a request.
    let lines: String = names.iter().map(|name| name.replace('\n', "\\n") + "\n").collect();
    requests.write_all(lines.as_bytes())?;
    requests.rewind()?;
    let output = git::command(folder, &["cat-file", "--batch"]).stdin(requests).output().context(git::ABSENT)?;
    if !output.status.success() {
        return Err(git::failure(&output.stderr));
    }
    let mut answers = output.stdout.as_slice();
    names.iter().map(|_| Ok(next_answer(&mut answers)?)).collect()
}

fn next_answer(answers: &mut &[u8]) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    // The header ends in the object's size, or in "missing".
    let Ok(size) = header.trim_end().rsplit(' ').next().unwrap_or_default().parse() else { return Ok(None) };
    let mut content = vec![0; size];
    answers.read_exact(&mut content)?;
    answers.skip_until(b'\n')?;
    Ok(Some(content))
}
