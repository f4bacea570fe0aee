//! What has to change in `out/` to match a render, without touching a file that a person wrote.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Project;
use crate::emit::{MARKER, Tree};

/// What differs between one folder of `out/` and its render. Paths are relative to the project.
#[derive(Default)]
pub struct Plan {
    pub missing: BTreeMap<String, String>,
    pub changed: BTreeMap<String, String>,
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

    pub fn plan(&self, environment: &str, tree: Tree) -> Result<Plan> {
        let folder = format!("out/{environment}");
        let mut plan = Plan {
            missing: tree.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text)).collect(),
            ..Plan::default()
        };
        if let Some(link) = ["out", &folder].into_iter().find(|path| self.root.join(path).is_symlink()) {
            bail!("{link} is a symbolic link, and forgec writes only inside the project; replace it with a folder");
        }
        if !self.root.join(&folder).exists() {
            return Ok(plan);
        }
        let entries = WalkDir::new(self.root.join(&folder)).sort_by_file_name().into_iter();
        let entries = entries.collect::<Result<Vec<_>, _>>().with_context(|| format!("cannot list {folder}"))?;
        let read = |entry: &DirEntry| if entry.file_type().is_file() { fs::read(entry.path()) } else { Ok(Vec::new()) };
        for (entry, content) in entries.iter().zip(entries.par_iter().map(read).collect::<Vec<_>>()) {
            let path = entry.path().strip_prefix(&self.root)?.to_string_lossy().into_owned();
            let in_the_way = || anyhow::anyhow!("{path} is in the way, and forgec did not write it; move or delete it");
            if entry.file_type().is_dir() {
                plan.missing.get(&path).map_or(Ok(()), |_| Err(in_the_way()))?;
                continue;
            }
            let inside = format!("{path}/");
            if plan.missing.range(inside.clone()..).next().is_some_and(|(wanted, _)| wanted.starts_with(&inside)) {
                return Err(in_the_way());
            }
            let content = content.with_context(|| format!("cannot read {path}"))?;
            match plan.missing.remove(&path) {
                Some(text) if text.as_bytes() == content => plan.unchanged += 1,
                // An empty file holds nothing to lose.
                Some(text) if is_generated(&content) || (entry.file_type().is_file() && content.is_empty()) => {
                    drop(plan.changed.insert(path, text))
                }
                Some(_) => return Err(in_the_way()),
                None if is_generated(&content) => plan.stale.push(path),
                None => {}
            }
        }
        Ok(plan)
    }
}

/// Whether the marker is on one of the first lines. A shebang and git's conflict markers may stand before it.
pub(super) fn is_generated(content: &[u8]) -> bool {
    let is_conflict = |line: &[u8]| [b"<<<<<<<", b"|||||||", b"======="].iter().any(|it| line.starts_with(*it));
    let mut first_lines = content.split(|byte| *byte == b'\n').filter(|line| !is_conflict(line)).take(2);
    first_lines.any(|line| String::from_utf8_lossy(line).contains(MARKER))
}
