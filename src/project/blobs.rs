//! Committed files and folders. One `git cat-file` answers for a whole fleet, since starting it is the slow part.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result};

use super::git;

pub struct Blobs {
    folder: PathBuf,
    /// Started by the first request.
    reader: Mutex<Option<Reader>>,
}

struct Reader {
    git: Child,
    /// Its standard error, which is read only after it has failed. A pipe could fill up before that.
    complaints: File,
}

struct Answer {
    content: Vec<u8>,
    id_bytes: usize,
}

impl Blobs {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), reader: Mutex::new(None) }
    }

    /// The content of each of git's objects that exists.
    pub fn read(&self, names: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(self.ask(names)?.into_iter().map(|answer| Some(answer?.content)).collect())
    }

    /// The folders in the tree `name`, if there is one.
    pub fn folders(&self, name: &str) -> Result<Vec<String>> {
        let Some(tree) = self.ask(&[name.to_owned()])?.pop().flatten() else { return Ok(Vec::new()) };
        let (mut rest, mut folders) = (tree.content.as_slice(), Vec::new());
        // Each entry is a mode, a space, a name, a zero and the bytes of an ID.
        while let Some(end) = rest.iter().position(|byte| *byte == 0) {
            folders.extend(rest[..end].strip_prefix(b"40000 ").map(|name| String::from_utf8_lossy(name).into_owned()));
            rest = rest.get(end + 1 + tree.id_bytes..).unwrap_or_default();
        }
        Ok(folders)
    }

    /// Ends git. A later request starts another.
    pub fn close(&self) {
        drop(self.reader.lock().unwrap_or_else(PoisonError::into_inner).take());
    }

    fn ask(&self, names: &[String]) -> Result<Vec<Option<Answer>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut idle = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = idle.take().map_or_else(|| Reader::start(&self.folder), Ok)?;
        let Some(contents) = reader.ask(names) else { return Err(reader.failure()?) };
        *idle = Some(reader);
        Ok(contents)
    }
}

impl Reader {
    fn start(folder: &Path) -> Result<Self> {
        let complaints = tempfile::tempfile().context("cannot make a temporary file")?;
        let mut git = git::command(folder, &["cat-file", "--batch"]);
        let git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone()?).spawn();
        Ok(Self { git: git.context(git::ABSENT)?, complaints })
    }

    /// `None` if git has ended.
    fn ask(&mut self, names: &[String]) -> Option<Vec<Option<Answer>>> {
        let (requests, mut answers) = (self.git.stdin.as_mut()?, BufReader::new(self.git.stdout.as_mut()?));
        // Git would take a line break for the end of a request, and each later answer would go to the wrong name.
        let lines: String = names.iter().map(|name| name.replace('\n', "\\n") + "\n").collect();
        thread::scope(|scope| {
            // On a thread of its own, or a pipe in each direction could fill up and stall both sides.
            scope.spawn(|| requests.write_all(lines.as_bytes()));
            names.iter().map(|_| answer(&mut answers).ok()).collect()
        })
    }

    fn failure(&mut self) -> Result<anyhow::Error> {
        let mut complaints = Vec::new();
        self.git.wait()?;
        self.complaints.rewind()?;
        self.complaints.read_to_end(&mut complaints)?;
        Ok(git::failure(&complaints))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        let _ = self.git.wait();
    }
}

fn answer(answers: &mut impl BufRead) -> io::Result<Option<Answer>> {
    let header = answers.lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
    // It ends in the object's size, or in "missing".
    let Some(size) = header.rsplit(' ').next().and_then(|size| size.parse::<usize>().ok()) else { return Ok(None) };
    let mut content = vec![0; size];
    answers.read_exact(&mut content)?;
    answers.skip_until(b'\n')?;
    Ok(Some(Answer { content, id_bytes: header.find(' ').unwrap_or_default() / 2 }))
}
