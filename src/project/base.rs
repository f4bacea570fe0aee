//! The state that a change is judged against.

use std::process::Output;

use anyhow::{Context, Result, bail};

use super::git::run;
use super::{Project, git, read};
use crate::history::{History, LOCK_FILE};
use crate::source::InputFile;

impl Project {
    /// The commit at which `HEAD` left `base`.
    pub fn merge_base(&self, base: &str) -> Result<String> {
        if !git::is_tracked(&self.root) {
            bail!("there is no `{base}` to compare with, since {} is not in a git repository", self.root.display());
        }
        let ask = |arguments: &[&str]| Ok::<_, anyhow::Error>(answer(&run(&self.root, arguments)?));
        let name = format!("{base}^{{commit}}");
        let found = run(&self.root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])?;
        let Some(commit) = answer(&found) else {
            match String::from_utf8_lossy(&found.stderr).trim() {
                "" => bail!("git has no commit `{base}`; correct the name, or fetch it first"),
                cause => bail!("git cannot find `{base}`: {cause}"),
            }
        };
        if let Some(common) = ask(&["merge-base", &commit, "HEAD"])? {
            return Ok(common);
        }
        if ask(&["rev-parse", "--is-shallow-repository"])?.is_some_and(|shallow| shallow == "true") {
            bail!("this shallow clone lacks the merge base of `{base}` and HEAD; run `git fetch --unshallow`");
        }
        bail!("`{base}` and HEAD have no commit in common; name the branch that this one will be merged into")
    }

    /// The locks at `revision`. The default is git's `HEAD`, so that an uncommitted render can be taken back, and
    /// outside git the disk.
    pub fn history(&self, revision: Option<&str>) -> Result<History> {
        let present = self.environments(&[])?;
        let revision = revision.or(git::is_tracked(&self.root).then_some("HEAD"));
        let gone = match revision {
            Some(revision) => self.outputs_at(revision)?.into_iter().filter(|it| !present.contains(it)).collect(),
            None => self.orphaned_outputs(&present)?,
        };
        let names = [present.clone(), gone].concat();
        let paths: Vec<_> = names.iter().map(|name| format!("out/{name}/{LOCK_FILE}")).collect();
        let on_disk =
            |path: &String| self.root.join(path).is_file().then(|| read::file(&self.root, path.as_ref())).transpose();
        let locks = match revision {
            Some(revision) => self.locks_at(revision, &paths)?,
            None => paths.iter().map(on_disk).collect::<Result<_>>()?,
        };
        Ok(History::new(present, names.into_iter().zip(locks).filter_map(|(name, lock)| Some((name, lock?)))))
    }

    /// The project's folder in its repository, with a slash at the end unless it is the top.
    pub fn prefix(&self) -> String {
        let folder = git::folder_in_repository(&self.root).filter(|folder| !folder.is_empty());
        folder.map(|folder| folder + "/").unwrap_or_default()
    }

    /// For a command that has read all that it needs from git, and would otherwise wait for its end last.
    pub fn close_history(&self) {
        self.blobs.close();
    }

    fn locks_at(&self, revision: &str, paths: &[String]) -> Result<Vec<Option<InputFile>>> {
        let names: Vec<_> = paths.iter().map(|path| format!("{revision}:./{path}")).collect();
        let contents = self.blobs.read(&names).with_context(|| format!("cannot read {LOCK_FILE} at {revision}"))?;
        let file = |(path, bytes): (_, Option<Vec<u8>>)| {
            Some(InputFile { path: format!("{revision}:{path}"), bytes: bytes?.into() })
        };
        Ok(paths.iter().zip(contents).map(file).collect())
    }

    /// The folders of `out/` at `revision`. Before the first commit there are none.
    fn outputs_at(&self, revision: &str) -> Result<Vec<String>> {
        self.blobs.folders(&format!("{revision}:./out")).with_context(|| format!("cannot read out/ at {revision}"))
    }
}

fn answer(output: &Output) -> Option<String> {
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
