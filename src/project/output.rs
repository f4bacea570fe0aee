//! What has to change in `out/` to match a render, without touching a file that a person wrote.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, anyhow, bail};
use walkdir::{DirEntry, WalkDir};

use super::Project;
use crate::compiler::emit::{MARKER, Tree};

/// One folder of `out/`, as it is on disk.
pub struct Output {
    folder: String,
    entries: BTreeMap<String, DirEntry>,
}

/// What the disk has where a render wants a file.
#[derive(Clone, Copy)]
enum Found {
    Nothing,
    Same,
    Outdated,
    Foreign,
}

/// What differs between one folder of `out/` and its render. Paths are relative to the project.
#[derive(Default)]
pub struct Plan {
    pub missing: Vec<String>,
    pub changed: Vec<String>,
    pub stale: Vec<String>,
    pub unchanged: usize,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.changed.is_empty() && self.stale.is_empty()
    }
}

impl Project {
    /// The folders of `out/` whose environment is gone.
    pub fn orphaned_outputs(&self, environments: &[String]) -> Result<Vec<String>> {
        if !self.root.join("out").is_dir() {
            return Ok(Vec::new());
        }
        let folders = self.list("out", |path| path.is_dir() && !path.is_symlink())?;
        Ok(folders.into_iter().filter(|name| !environments.contains(name)).collect())
    }

    /// What the environment's folder of `out/` holds now.
    pub fn output(&self, environment: &str) -> Result<Output> {
        let folder = format!("out/{environment}");
        if let Some(link) = ["out", &folder].into_iter().find(|path| self.root.join(path).is_symlink()) {
            bail!("{link} is a symbolic link, and forgec writes only inside the project; replace it with a folder");
        }
        let mut entries = BTreeMap::new();
        for entry in
            self.root.join(&folder).exists().then(|| WalkDir::new(self.root.join(&folder))).into_iter().flatten()
        {
            let entry = entry.with_context(|| format!("cannot list {folder}"))?;
            let path = entry.path().strip_prefix(&self.root)?.to_string_lossy().into_owned();
            entries.insert(path, entry);
        }
        Ok(Output { folder, entries })
    }
}

impl Output {
    /// Compares a render with the disk, and gives the missing and changed files to `write`.
    pub fn plan(&self, files: Tree, write: impl Fn(&Tree) -> Result<()>) -> Result<Plan> {
        let (mut wanted, mut to_write) = (BTreeMap::new(), Tree::new());
        for (path, text) in files {
            let path = format!("{}/{path}", self.folder);
            let found = self.find(&path, &text)?;
            if matches!(found, Found::Nothing | Found::Outdated) {
                to_write.insert(path.clone(), text);
            }
            wanted.insert(path, found);
        }
        let plan = self.conclude(wanted)?;
        write(&to_write)?;
        Ok(plan)
    }

    fn find(&self, path: &str, text: &str) -> Result<Found> {
        if !self.entries.contains_key(path) {
            return Ok(Found::Nothing);
        }
        Ok(match self.content(path)? {
            Some(content) if content == text.as_bytes() => Found::Same,
            // An empty file holds nothing to lose.
            Some(content) if is_generated(&content) || content.is_empty() => Found::Outdated,
            _ => Found::Foreign,
        })
    }

    fn conclude(&self, wanted: BTreeMap<String, Found>) -> Result<Plan> {
        let in_the_way = |path: &str| anyhow!("{path} is in the way, and forgec did not write it; move or delete it");
        let mut plan = Plan::default();
        let unwanted = self.entries.iter().filter(|(path, _)| !wanted.contains_key(*path));
        for (path, _) in unwanted.filter(|(_, entry)| !entry.file_type().is_dir()) {
            let inside = format!("{path}/");
            if wanted.range(inside.clone()..).next().is_some_and(|(wanted, _)| wanted.starts_with(&inside)) {
                return Err(in_the_way(path));
            }
            plan.stale.extend(self.content(path)?.filter(|it| is_generated(it)).map(|_| path.clone()));
        }
        for (path, found) in wanted {
            match found {
                Found::Nothing => plan.missing.push(path),
                Found::Same => plan.unchanged += 1,
                Found::Outdated => plan.changed.push(path),
                Found::Foreign => return Err(in_the_way(&path)),
            }
        }
        Ok(plan)
    }

    /// `None` for anything but a plain file.
    fn content(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let read = |entry: &DirEntry| fs::read(entry.path()).with_context(|| format!("cannot read {path}"));
        self.entries.get(path).filter(|entry| entry.file_type().is_file()).map(read).transpose()
    }
}

/// Whether the marker is on one of the first lines. A shebang and git's conflict markers may stand before it.
pub(super) fn is_generated(content: &[u8]) -> bool {
    let is_conflict = |line: &[u8]| [b"<<<<<<<", b"|||||||", b"======="].iter().any(|it| line.starts_with(*it));
    let mut first_lines = content.split(|byte| *byte == b'\n').filter(|line| !is_conflict(line)).take(2);
    first_lines.any(|line| String::from_utf8_lossy(line).contains(MARKER))
}
