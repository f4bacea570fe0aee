//! Writing `out/`. All new text goes to a hidden folder first, and is then moved into place.
//!
//! So a full disk or a refused environment changes nothing, a kill leaves no half of a file, and a fleet's text is
//! never in memory at once.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::{Plan, Project};
use crate::compiler::emit::Tree;

const FOLDER: &str = "out/.forgec-staging";

/// The right to write `out/`, which one process has at a time.
pub struct Staging<'a> {
    root: &'a Path,
    had_out: bool,
    /// The hidden folder is made for the first file, so a render that changes nothing writes nothing.
    is_prepared: Mutex<bool>,
    _lock: Option<File>,
}

/// A plan whose files are on disk, and not yet in place.
pub struct Staged {
    /// Files, or the whole folder of a new environment.
    moves: Vec<String>,
    stale: Vec<String>,
    pub written: usize,
    pub unchanged: usize,
}

impl Project {
    /// Waits for any other render, and clears up after one that was killed.
    pub fn stage(&self) -> Result<Staging<'_>> {
        let lock = self.lock(File::lock)?;
        if let Some(left_over) = self.left_over() {
            fs::remove_dir_all(self.root.join(left_over)).with_context(|| format!("cannot delete {left_over}"))?;
        }
        let had_out = self.root.join("out").exists();
        Ok(Staging { root: &self.root, had_out, is_prepared: Mutex::new(false), _lock: lock })
    }

    /// Keeps renders away from `out/` until the result is dropped.
    pub fn hold_still(&self) -> Result<Option<File>> {
        self.lock(File::lock_shared)
    }

    /// What a render that was killed has left behind.
    pub fn left_over(&self) -> Option<&'static str> {
        (!self.root.join("out").is_symlink() && self.root.join(FOLDER).symlink_metadata().is_ok()).then_some(FOLDER)
    }

    /// The lock is on the folder itself, so it needs no file and ends with the process. Only Unix can do that.
    fn lock(&self, take: fn(&File) -> io::Result<()>) -> Result<Option<File>> {
        let lock = || File::open(&self.root).and_then(|folder| take(&folder).map(|()| folder));
        cfg!(unix).then(lock).transpose().with_context(|| format!("cannot lock {}", self.root.display()))
    }
}

impl Staging<'_> {
    /// Writes files, whose paths are relative to the project, to the hidden folder.
    pub fn write(&self, files: &Tree) -> Result<()> {
        let mut made = "";
        for (path, text) in files {
            let (folder, _) = path.rsplit_once('/').unwrap_or_default();
            if folder != made {
                let make = self.prepare().and_then(|()| fs::create_dir_all(self.staged(folder)));
                make.with_context(|| format!("cannot write {folder}"))?;
                made = folder;
            }
            create(&self.staged(path), text).with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }

    /// What is left to do for a plan whose files have all been written.
    pub fn close(&self, environment: &str, plan: Plan) -> Staged {
        let (folder, files) = (format!("out/{environment}"), [plan.missing, plan.changed].concat());
        let written = files.len();
        let is_new = written > 0 && !self.root.join(&folder).exists();
        Staged {
            moves: if is_new { vec![folder] } else { files },
            written,
            stale: plan.stale,
            unchanged: plan.unchanged,
        }
    }

    pub fn put_in_place(&self, staged: &Staged) -> Result<()> {
        for path in &staged.moves {
            let target = self.root.join(path);
            let moved =
                fs::create_dir_all(target.with_file_name("")).and_then(|()| fs::rename(self.staged(path), target));
            moved.with_context(|| format!("cannot write {path}"))?;
        }
        for path in &staged.stale {
            fs::remove_file(self.root.join(path)).with_context(|| format!("cannot delete {path}"))?;
            // This stops at the first folder that still holds something.
            let folders = Path::new(path).ancestors().skip(1).take_while(|folder| *folder != Path::new("out"));
            let _ = folders.map(|folder| self.root.join(folder)).try_for_each(fs::remove_dir::<PathBuf>);
        }
        Ok(())
    }

    fn prepare(&self) -> io::Result<()> {
        let mut is_prepared = self.is_prepared.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_prepared {
            fs::create_dir_all(self.root.join(FOLDER))?;
            // What a kill leaves here must not get into a commit.
            fs::write(self.root.join(FOLDER).join(".gitignore"), "*\n")?;
            *is_prepared = true;
        }
        Ok(())
    }

    fn staged(&self, path: &str) -> PathBuf {
        self.root.join(FOLDER).join(path.strip_prefix("out/").unwrap_or(path))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        if !self.root.join("out").is_symlink() {
            let _ = fs::remove_dir_all(self.root.join(FOLDER));
        }
        if !self.had_out {
            // This fails, as it should, once an environment is there.
            let _ = fs::remove_dir(self.root.join("out"));
        }
    }
}

impl Staged {
    pub fn deleted(&self) -> usize {
        self.stale.len()
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if text.starts_with("#!") { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(path)?.write_all(text.as_bytes())
}
