//! The locks that a change is judged against. One that should be there and is not is an error.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, bail};

use super::base::Base;
use super::{ENVIRONMENTS, Project, blobs, git};
use crate::compiler::history::{History, LOCK_FILE, Lock};
use crate::syntax::source::InputFile;

/// By environment.
type Locks = BTreeMap<String, InputFile>;

impl Project {
    /// The locks where `HEAD` left `reference`. The default is `HEAD`, so that an uncommitted render can be taken back,
    /// and outside git the disk.
    pub fn history(&self, reference: Option<&str>) -> Result<History> {
        let mut present = self.environments(&[])?;
        if reference.is_none() && !git::is_tracked(&self.root) {
            return Ok(History::outside_git(present, self.locks_on_disk()?));
        }
        let reference = reference.unwrap_or("HEAD");
        let base = self.base(reference)?;
        self.refuse_ignored_locks(&present)?;
        present.extend(self.left_out_of_checkout(&present)?);
        let locks = match (base, self.commit("MERGE_HEAD")?) {
            (None, _) => Locks::new(),
            (Some(ours), Some(theirs)) if reference == "HEAD" => self.merged_locks(&ours, &self.at(theirs)?)?,
            (Some(base), _) => self.locks_at(&base)?,
        };
        Ok(History::new(present, locks))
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
        let names = self.committed_folders(base, "out").with_context(unreadable)?;
        let objects: Vec<_> = names.iter().map(|name| base.object(&lock_path(name))).collect();
        let contents = blobs::read(&self.root, &objects).with_context(unreadable)?;
        let mut locks = Locks::new();
        for ((name, path), content) in names.into_iter().zip(objects).zip(contents) {
            match content {
                Some(bytes) => drop(locks.insert(name, InputFile { path, bytes: bytes.into() })),
                None => self.refuse_lost_lock(base, &name)?,
            }
        }
        Ok(locks)
    }

    /// During a merge, each lock is that of the side which changed it. If both did, the later release counts.
    fn merged_locks(&self, ours: &Base, theirs: &Base) -> Result<Locks> {
        let common = git::answer(&self.root, &["merge-base", &ours.commit, &theirs.commit])?;
        let common = common.map(|commit| self.locks_at(&self.at(commit)?)).transpose()?.unwrap_or_default();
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
            merged.extend(chosen.map(|file| (name, file)));
        }
        Ok(merged)
    }

    /// Output without a lock is accepted if a commit deleted that, or while there is no change to judge.
    fn refuse_lost_lock(&self, base: &Base, environment: &str) -> Result<()> {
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

    fn refuse_ignored_locks(&self, environments: &[String]) -> Result<()> {
        let locks: Vec<_> = environments.iter().map(|name| lock_path(name)).collect();
        let arguments: Vec<_> = ["check-ignore", "--"].into_iter().chain(locks.iter().map(String::as_str)).collect();
        if let Some(ignored) = git::answer(&self.root, &arguments)? {
            let lock = ignored.lines().next().unwrap_or_default();
            bail!(
                "git ignores {lock}, so no later change would be judged against it; \
                 `git check-ignore -v {lock}` names the rule to remove"
            );
        }
        Ok(())
    }

    /// The environments that a sparse checkout hides. It must hide no part of what is compiled.
    fn left_out_of_checkout(&self, present: &[String]) -> Result<BTreeSet<String>> {
        let listed = git::paths(&self.root, &["ls-files", "-z", "-t", "--", ENVIRONMENTS, "services"])?;
        let skipped = listed.iter().filter_map(|line| line.strip_prefix("S "));
        let mut hidden = BTreeSet::new();
        for path in skipped.filter(|path| !self.root.join(path).exists()) {
            match path.split('/').collect::<Vec<_>>().as_slice() {
                [ENVIRONMENTS, name, _, ..] if !present.iter().any(|known| known == name) => {
                    hidden.extend((!name.starts_with(['_', '.'])).then(|| (*name).to_owned()));
                }
                [_, _, _, ..] => {
                    bail!("this sparse checkout lacks {path}; add its folder with `git sparse-checkout add`")
                }
                _ => {}
            }
        }
        Ok(hidden)
    }
}

fn lock_path(environment: &str) -> String {
    format!("out/{environment}/{LOCK_FILE}")
}
