//! Reads many committed files with one call of git.

use std::io::{self, BufRead, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::git;

/// Returns the content of each named git object, or `None` for one that the repository lacks.
pub fn read(folder: &Path, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // Git reads the requests from a file. With a pipe, both processes could block on full input and output pipes.
    let mut requests = tempfile::tempfile().context("cannot make a temporary file")?;
    // Git would read a line break in a name as the end of the request.
    let lines: String = names.iter().map(|name| name.replace('\n', "\\n") + "\n").collect();
    requests.write_all(lines.as_bytes())?;
    requests.rewind()?;
    let output = git::command(folder, &["cat-file", "--batch"]).stdin(requests).output().context(git::CANNOT_RUN)?;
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

#[cfg(test)]
mod tests {
    use super::next_answer;

    #[test]
    fn a_missing_object_does_not_shift_the_answers_after_it() {
        let mut answers: &[u8] = b"1a blob 3\na\nb\nHEAD:gone missing\n2b blob 1\nc\n";
        assert_eq!(next_answer(&mut answers).unwrap(), Some(b"a\nb".to_vec()));
        assert_eq!(next_answer(&mut answers).unwrap(), None);
        assert_eq!(next_answer(&mut answers).unwrap(), Some(b"c".to_vec()));
    }
}
