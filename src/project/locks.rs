//! Reads the lock files that a change is checked against. It is an error if an expected lock is missing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, bail};

use super::base::Base;
use super::{ENVIRONMENTS, Project, blobs, git};
use crate::compiler::history::{History, LOCK_FILE, Lock};
use crate::syntax::source::InputFile;

/// The lock file of each environment, by the environment's name.
type Locks = BTreeMap<String, InputFile>;

impl Project {
    /// Reads the locks at the merge base of `HEAD` and `reference`.
    ///
    /// The default reference is `HEAD`, so that an uncommitted render can be undone. Outside a git repository, the
    /// default is the locks on disk.
    pub fn history(&self, reference: Option<&str>) -> Result<History> {
        let mut present = self.environments(&[])?;
        if reference.is_none() && !git::is_in_repository(&self.root) {
            return Ok(History::outside_git(present, self.locks_on_disk()?));
        }
        let reference = reference.unwrap_or("HEAD");
        let (locks, hidden) =
            rayon::join(|| self.committed_locks(reference), || self.hidden_by_sparse_checkout(&present));
        let locks = locks?;
        self.refuse_ignored_locks(present.iter().filter(|name| !locks.contains_key(*name)))?;
        present.extend(hidden?);
        Ok(History::new(present, locks))
    }

    fn committed_locks(&self, reference: &str) -> Result<Locks> {
        if reference != "HEAD" {
            return self.base(reference)?.map_or_else(|| Ok(Locks::new()), |base| self.locks_at(&base));
        }
        // The parents of the next commit: none before the first commit, and two during a merge.
        let parents = ["rev-list", "--no-walk=unsorted", "--ignore-missing", "HEAD", "MERGE_HEAD", "--"];
        let parents = git::output(&self.root, &parents)?;
        let bases = parents.lines().map(|commit| self.base_at(commit.to_owned())).collect::<Result<Vec<_>>>()?;
        match bases.as_slice() {
            [] => Ok(Locks::new()),
            [head] => self.locks_at(head),
            [head, incoming, ..] => self.merged_locks(head, incoming),
        }
    }

    fn locks_on_disk(&self) -> Result<Locks> {
        let mut locks = Locks::new();
        for name in self.orphaned_outputs(&[])? {
            let path = lock_path(&name);
            if self.root.join(&path).is_file() {
                let bytes = fs::read(self.root.join(&path)).with_context(|| format!("cannot read {path}"))?;
                locks.insert(name, InputFile { path, bytes: bytes.into() });
            }
        }
        Ok(locks)
    }

    fn locks_at(&self, base: &Base) -> Result<Locks> {
        let unreadable = || format!("cannot read out/ at {}", base.commit);
        let names = base.rendered.clone();
        let objects: Vec<_> = names.iter().map(|name| base.object(&lock_path(name))).collect();
        let contents = blobs::read(&self.root, &objects).with_context(unreadable)?;
        let mut locks = Locks::new();
        for ((name, path), content) in names.into_iter().zip(objects).zip(contents) {
            match content {
                Some(bytes) => {
                    locks.insert(name, InputFile { path, bytes: bytes.into() });
                }
                None => self.refuse_missing_lock(base, &name)?,
            }
        }
        Ok(locks)
    }

    /// During a merge, each lock comes from the side that changed it. If both did, the one with the later release wins.
    /// As in git, `ours` is `HEAD` and `theirs` is the commit that is being merged.
    fn merged_locks(&self, ours: &Base, theirs: &Base) -> Result<Locks> {
        let common = git::output_if_success(&self.root, &["merge-base", &ours.commit, &theirs.commit])?;
        let common = common.map(|commit| self.locks_at(&self.base_at(commit)?)).transpose()?.unwrap_or_default();
        let (mut ours, mut theirs) = (self.locks_at(ours)?, self.locks_at(theirs)?);
        let names: BTreeSet<_> = ours.keys().chain(theirs.keys()).cloned().collect();
        let mut merged = Locks::new();
        for name in names {
            let is_unchanged = |side: &Option<InputFile>| {
                side.as_ref().map(|file| &file.bytes) == common.get(&name).map(|file| &file.bytes)
            };
            let release = |side: &Option<InputFile>| side.as_ref().and_then(Lock::release_in);
            let (ours, theirs) = (ours.remove(&name), theirs.remove(&name));
            let keeps_ours = is_unchanged(&theirs) || (!is_unchanged(&ours) && release(&ours) > release(&theirs));
            let chosen = if keeps_ours { ours } else { theirs };
            if let Some(file) = chosen {
                merged.insert(name, file);
            }
        }
        Ok(merged)
    }

    /// Output without a lock is accepted only if a commit deleted the lock, or if `environments/` is unchanged.
    fn refuse_missing_lock(&self, base: &Base, environment: &str) -> Result<()> {
        let (lock, commit) = (lock_path(environment), &base.commit);
        let is_rendered =
            self.committed_folders(base, &format!("out/{environment}"))?.iter().any(|name| name == "flux");
        let last_change = ["rev-list", "-n1", commit, "--", &base.pathspec(&lock)];
        let was_deleted = !git::output(&self.root, &last_change)?.is_empty();
        let is_unchanged = git::run(&self.root, &["diff", "--quiet", commit, "--", ENVIRONMENTS])?.status.success();
        if is_rendered && !was_deleted && !is_unchanged {
            bail!(
                "the commit {commit} has out/{environment} but no {lock}, so no change to it can be judged; \
                 commit the lock first, in a change that leaves environments/ alone"
            );
        }
        Ok(())
    }

    /// `environments` are those without a committed lock, because git ignores no file that it tracks.
    fn refuse_ignored_locks<'a>(&self, environments: impl Iterator<Item = &'a String>) -> Result<()> {
        let locks: Vec<_> = environments.map(|name| lock_path(name)).collect();
        if locks.is_empty() {
            return Ok(());
        }
        let arguments: Vec<_> = ["check-ignore", "--"].into_iter().chain(locks.iter().map(String::as_str)).collect();
        if let Some(ignored) = git::output_if_success(&self.root, &arguments)? {
            let lock = ignored.lines().next().unwrap_or_default();
            bail!(
                "git ignores {lock}, so no later change would be judged against it; \
                 `git check-ignore -v {lock}` names the rule to remove"
            );
        }
        Ok(())
    }

    /// The environments that a sparse checkout hides. It is an error if it hides a file that would be compiled.
    fn hidden_by_sparse_checkout(&self, present: &[String]) -> Result<BTreeSet<String>> {
        let listed = git::paths(&self.root, &["ls-files", "-z", "-t", "--", ENVIRONMENTS, "services"])?;
        let skipped = listed.iter().filter_map(|line| line.strip_prefix("S "));
        let mut hidden = BTreeSet::new();
        for path in skipped.filter(|path| !self.root.join(path).exists()) {
            match path.split('/').collect::<Vec<_>>().as_slice() {
                [ENVIRONMENTS, name, _, ..] if !present.iter().any(|known| known == name) => {
                    hidden.insert((*name).to_owned());
                }
                [_, _, _, ..] => {
                    bail!("this sparse checkout lacks {path}; add its folder with `git sparse-checkout add`")
                }
                _ => {}
            }
        }
        // A base or a hidden folder is not an environment.
        hidden.retain(|name| !name.starts_with(['_', '.']));
        Ok(hidden)
    }
}

fn lock_path(environment: &str) -> String {
    format!("out/{environment}/{LOCK_FILE}")
}
