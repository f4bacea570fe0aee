//! Plans the changes that make `out/` match a render. A file that a person wrote is never changed or deleted.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, anyhow, bail};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Project;
use crate::compiler::emit::{MARKER, Tree};

/// One folder of `out/`, as it is on disk.
pub struct Output {
    folder: String,
    entries: BTreeMap<String, DirEntry>,
}

/// What is on disk at the path of a rendered file.
#[derive(Clone, Copy)]
enum OnDisk {
    Missing,
    Same,
    Outdated,
    NotGenerated,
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

    /// Lists what the environment's folder in `out/` holds now.
    pub fn output(&self, environment: &str) -> Result<Output> {
        let folder = format!("out/{environment}");
        if let Some(link) = ["out", &folder].into_iter().find(|path| self.root.join(path).is_symlink()) {
            bail!("{link} is a symbolic link, and forgec writes only inside the project; replace it with a folder");
        }
        let mut entries = BTreeMap::new();
        if self.root.join(&folder).exists() {
            for entry in WalkDir::new(self.root.join(&folder)) {
                let entry = entry.with_context(|| format!("cannot list {folder}"))?;
                let path = entry.path().strip_prefix(&self.root)?.to_string_lossy().into_owned();
                entries.insert(path, entry);
            }
        }
        Ok(Output { folder, entries })
    }
}

impl Output {
    /// Compares a render with the disk, and gives the missing and changed files to `write`.
    pub fn plan(&self, files: Tree, write: impl Fn(&Tree) -> Result<()>) -> Result<Plan> {
        let files: Vec<_> = files.into_iter().map(|(path, text)| (format!("{}/{path}", self.folder), text)).collect();
        let states: Vec<_> = files.par_iter().map(|(path, text)| self.compare(path, text)).collect();
        let (mut wanted, mut to_write) = (BTreeMap::new(), Tree::new());
        for ((path, text), on_disk) in files.into_iter().zip(states) {
            let on_disk = on_disk?;
            if matches!(on_disk, OnDisk::Missing | OnDisk::Outdated) {
                to_write.insert(path.clone(), text);
            }
            wanted.insert(path, on_disk);
        }
        let plan = self.build_plan(wanted)?;
        write(&to_write)?;
        Ok(plan)
    }

    fn compare(&self, path: &str, text: &str) -> Result<OnDisk> {
        if !self.entries.contains_key(path) {
            return Ok(OnDisk::Missing);
        }
        Ok(match self.content(path)? {
            Some(content) if content == text.as_bytes() => OnDisk::Same,
            // An empty file can be overwritten, because nothing is lost.
            Some(content) if is_generated(&content) || content.is_empty() => OnDisk::Outdated,
            _ => OnDisk::NotGenerated,
        })
    }

    fn build_plan(&self, wanted: BTreeMap<String, OnDisk>) -> Result<Plan> {
        let in_the_way = |path: &str| anyhow!("{path} is in the way, and forgec did not write it; move or delete it");
        let mut plan = Plan::default();
        let unwanted = self.entries.iter().filter(|(path, _)| !wanted.contains_key(*path));
        for (path, _) in unwanted.filter(|(_, entry)| !entry.file_type().is_dir()) {
            // This file blocks the render if the render needs a folder at its path.
            let inside = format!("{path}/");
            if wanted.range(inside.clone()..).next().is_some_and(|(wanted, _)| wanted.starts_with(&inside)) {
                return Err(in_the_way(path));
            }
            if self.content(path)?.is_some_and(|content| is_generated(&content)) {
                plan.stale.push(path.clone());
            }
        }
        for (path, on_disk) in wanted {
            match on_disk {
                OnDisk::Missing => plan.missing.push(path),
                OnDisk::Same => plan.unchanged += 1,
                OnDisk::Outdated => plan.changed.push(path),
                OnDisk::NotGenerated => return Err(in_the_way(&path)),
            }
        }
        Ok(plan)
    }

    /// Returns `None` unless `path` is a regular file.
    fn content(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let read = |entry: &DirEntry| fs::read(entry.path()).with_context(|| format!("cannot read {path}"));
        self.entries.get(path).filter(|entry| entry.file_type().is_file()).map(read).transpose()
    }
}

/// Whether the marker is on one of the first lines. A shebang and git's conflict markers may come before it.
pub(super) fn is_generated(content: &[u8]) -> bool {
    let is_conflict = |line: &[u8]| [b"<<<<<<<", b"|||||||", b"======="].iter().any(|mark| line.starts_with(*mark));
    let mut first_lines = content.split(|byte| *byte == b'\n').filter(|line| !is_conflict(line)).take(2);
    first_lines.any(|line| String::from_utf8_lossy(line).contains(MARKER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_after_a_shebang_or_a_conflict_marker_counts() {
        assert!(is_generated(format!("<<<<<<< HEAD\n#!/bin/sh\n# {MARKER}\n").as_bytes()));
    }

    #[test]
    fn a_marker_further_down_does_not_count() {
        assert!(!is_generated(format!("a: 1\nb: 2\n# {MARKER}\n").as_bytes()));
    }
}
