//! What has to change in `out/` to match a render, without touching a file that a person wrote.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::Project;
use crate::emit::{MARKER, Tree};

/// One folder of `out/`, as it is on disk.
pub struct Output {
    folder: String,
    entries: BTreeMap<String, Entry>,
}

enum Entry {
    Folder,
    File(Vec<u8>),
    Other,
}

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
            let found = match entry.file_type() {
                it if it.is_dir() => Entry::Folder,
                it if it.is_file() => {
                    Entry::File(fs::read(entry.path()).with_context(|| format!("cannot read {path}"))?)
                }
                _ => Entry::Other,
            };
            entries.insert(path, found);
        }
        Ok(Output { folder, entries })
    }
}

impl Output {
    pub fn plan(&self, tree: Tree) -> Result<Plan> {
        let missing = tree.into_iter().map(|(path, text)| ([&self.folder, "/", &path].concat(), text)).collect();
        let mut plan = Plan { missing, ..Plan::default() };
        for (path, entry) in &self.entries {
            let holds_wanted = |plan: &Plan| {
                let inside = format!("{path}/");
                plan.missing.range(inside.clone()..).next().is_some_and(|(wanted, _)| wanted.starts_with(&inside))
            };
            match (plan.missing.remove(path), entry) {
                (Some(text), Entry::File(content)) if text.as_bytes() == content => plan.unchanged += 1,
                // An empty file holds nothing to lose.
                (Some(text), Entry::File(content)) if is_generated(content) || content.is_empty() => {
                    plan.changed.insert(path.clone(), text);
                }
                (None, Entry::Folder) => {}
                (None, other) if !holds_wanted(&plan) => {
                    plan.stale.extend(matches!(other, Entry::File(it) if is_generated(it)).then(|| path.clone()));
                }
                _ => bail!("{path} is in the way, and forgec did not write it; move or delete it"),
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
