//! Reads `out/` as it was in an earlier commit.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::base::Base;
use super::output::is_generated;
use super::{Project, blobs, git};
use crate::compiler::emit::Tree;

/// A commit's `out/`. Files are read on demand, so a large fleet is never in memory at once.
pub struct Revision<'a> {
    project: &'a Project,
    /// This is absent before the first commit.
    base: Option<Base>,
    /// Git's blob ID for each file, by environment and by path below it.
    ids: BTreeMap<String, BTreeMap<String, String>>,
}

impl Project {
    /// Returns `out/` at the merge base of `HEAD` and `reference`. It is empty for `HEAD` before the first commit.
    pub fn revision(&self, reference: &str) -> Result<Revision<'_>> {
        Revision::at(self, self.base(reference)?)
    }
}

impl<'a> Revision<'a> {
    fn at(project: &'a Project, base: Option<Base>) -> Result<Self> {
        let mut ids = BTreeMap::<_, BTreeMap<_, _>>::new();
        if let Some(Base { commit, prefix, .. }) = &base {
            let out = format!("{prefix}out/");
            for entry in git::paths(&project.root, &["ls-tree", "-r", "-z", "--full-tree", commit, "--", &out])? {
                // The mode of a regular file starts with 100. Symbolic links and submodules are skipped.
                if let Some((header, path)) = entry.split_once('\t').filter(|_| entry.starts_with("100"))
                    && let Some((environment, path)) = path.strip_prefix(&out).and_then(|path| path.split_once('/'))
                    && let Some((_, id)) = header.rsplit_once(' ')
                {
                    ids.entry(environment.to_owned()).or_default().insert(path.to_owned(), id.to_owned());
                }
            }
        }
        Ok(Self { project, base, ids })
    }

    /// Returns `out/` as it was before the last commit that changed the environment's output. It is empty if git has no
    /// earlier commit.
    pub fn before_last_change(&self, environment: &str) -> Result<Self> {
        let Some(base) = &self.base else { return Self::at(self.project, None) };
        let output = base.pathspec(&format!("out/{environment}"));
        let last =
            git::output(&self.project.root, &["rev-list", "-n1", "--first-parent", &base.commit, "--", &output])?;
        let parent = if last.is_empty() { None } else { self.project.commit(&format!("{}^", last.trim_end()))? };
        let parent = parent.map(|commit| self.project.base_in_folder(commit, base.prefix.clone()));
        Self::at(self.project, parent.transpose()?)
    }

    pub fn environments(&self) -> impl Iterator<Item = &String> {
        self.ids.keys()
    }

    /// The generated files of an environment.
    pub fn tree(&self, environment: &str) -> Result<Tree> {
        let (paths, ids): (Vec<_>, Vec<_>) = self.ids.get(environment).cloned().into_iter().flatten().unzip();
        let contents =
            blobs::read(&self.project.root, &ids).with_context(|| format!("cannot read out/{environment}"))?;
        let mut tree = Tree::new();
        for (path, content) in paths.into_iter().zip(contents) {
            let Some(content) = content else {
                bail!("this clone lacks the committed out/{environment}/{path}; run `git fetch`")
            };
            if is_generated(&content) {
                tree.insert(path, String::from_utf8_lossy(&content).into_owned());
            }
        }
        Ok(tree)
    }
}
