//! Writes `out/`. All new files go to a hidden staging folder first, and are then moved into place.
//!
//! So a full disk or a refused environment changes nothing, and a killed process leaves no half-written file. The
//! output of all environments also never has to be in memory at once.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::{Plan, Project};
use crate::compiler::emit::Tree;

const FOLDER: &str = "out/.forgec-staging";

/// Exclusive access to `out/`. Only one process has it at a time.
pub struct Staging<'a> {
    root: &'a Path,
    had_out: bool,
    /// The staging folder is created only when the first file is written, so a render that changes nothing writes
    /// nothing.
    is_prepared: Mutex<bool>,
    _lock: Option<File>,
}

/// A plan whose files are in the staging folder, and have not been moved into place yet.
pub struct Staged {
    /// The paths to move: single files, or the whole folder of a new environment.
    moves: Vec<String>,
    stale: Vec<String>,
    pub written: usize,
    pub unchanged: usize,
}

impl Project {
    /// Waits for any other render to finish, and deletes the staging folder of a render that was killed.
    pub fn stage(&self) -> Result<Staging<'_>> {
        let lock = self.lock(File::lock)?;
        if let Some(folder) = self.abandoned_staging() {
            fs::remove_dir_all(self.root.join(folder)).with_context(|| format!("cannot delete {folder}"))?;
        }
        let had_out = self.root.join("out").exists();
        Ok(Staging { root: &self.root, had_out, is_prepared: Mutex::new(false), _lock: lock })
    }

    /// Stops any render from writing `out/` until the result is dropped.
    pub fn lock_for_reading(&self) -> Result<Option<File>> {
        self.lock(File::lock_shared)
    }

    /// The path of the staging folder, if a render that was killed has left it behind.
    pub fn abandoned_staging(&self) -> Option<&'static str> {
        (!self.root.join("out").is_symlink() && self.root.join(FOLDER).symlink_metadata().is_ok()).then_some(FOLDER)
    }

    /// The lock is on the folder itself, so it needs no file and ends with the process. Only Unix can do that.
    fn lock(&self, take: fn(&File) -> io::Result<()>) -> Result<Option<File>> {
        let lock = || File::open(&self.root).and_then(|folder| take(&folder).map(|()| folder));
        cfg!(unix).then(lock).transpose().with_context(|| format!("cannot lock {}", self.root.display()))
    }
}

impl Staging<'_> {
    /// Writes files, whose paths are relative to the project, to the staging folder.
    pub fn write(&self, files: &Tree) -> Result<()> {
        let mut last_folder = "";
        for (path, text) in files {
            let (folder, _) = path.rsplit_once('/').unwrap_or_default();
            if folder != last_folder {
                let make = self.prepare().and_then(|()| fs::create_dir_all(self.staged(folder)));
                make.with_context(|| format!("cannot write {folder}"))?;
                last_folder = folder;
            }
            create(&self.staged(path), text).with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }

    /// Lists the moves and deletions that remain once all files of `plan` are in the staging folder.
    pub fn remaining_steps(&self, environment: &str, plan: Plan) -> Staged {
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
            // Empty parent folders are deleted too, up to the first one that still holds something.
            for folder in Path::new(path).ancestors().skip(1).take_while(|folder| *folder != Path::new("out")) {
                if fs::remove_dir(self.root.join(folder)).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn prepare(&self) -> io::Result<()> {
        let mut is_prepared = self.is_prepared.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_prepared {
            fs::create_dir_all(self.root.join(FOLDER))?;
            // If the process is killed, the files that it leaves here must not be committed.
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
            // This removes `out/` only if it is still empty.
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
