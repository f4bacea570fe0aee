//! The commit that a change is judged against, and where the project was in it.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::{ENVIRONMENTS, Project, git};
use crate::compiler::history::LOCK_FILE;

/// The project in one commit.
#[derive(Clone)]
pub struct Base {
    pub commit: String,
    /// Its folder there, as [`Project::prefix`] spells it.
    pub prefix: String,
}

impl Base {
    /// Git's name for a path of the project.
    pub fn object(&self, path: &str) -> String {
        format!("{}:{}{path}", self.commit, self.prefix)
    }

    /// The same path, for a command that takes paths.
    pub fn pathspec(&self, path: &str) -> String {
        format!(":(top,literal){}{path}", self.prefix)
    }
}

impl Project {
    /// The project where `HEAD` left `reference`. Before the first commit, `HEAD` has none.
    pub fn base(&self, reference: &str) -> Result<Option<Base>> {
        if !git::is_tracked(&self.root) {
            let root = self.root.display();
            bail!("there is no `{reference}` to compare with, since {root} is not in a git repository");
        }
        let Some(commit) = self.commit(reference)? else {
            if reference == "HEAD"
                && git::output(&self.root, &["rev-list", "-n1", "--ignore-missing", "HEAD"])?.is_empty()
            {
                return Ok(None);
            }
            bail!("git has no commit `{reference}`; correct the name, or fetch it first");
        };
        // During a merge, the next commit has two parents.
        let merged = self.commit("MERGE_HEAD")?;
        let arguments: Vec<_> = ["merge-base", &commit, "HEAD"].into_iter().chain(merged.as_deref()).collect();
        if let Some(common) = git::answer(&self.root, &arguments)? {
            return self.at(common).map(Some);
        }
        if git::answer(&self.root, &["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true") {
            bail!("this shallow clone lacks the merge base of `{reference}` and HEAD; run `git fetch --unshallow`");
        }
        bail!("`{reference}` and HEAD have no commit in common; name the branch that this one will be merged into")
    }

    /// The project's folder in its repository, with a slash at the end unless it is the top.
    pub fn prefix(&self) -> String {
        let folder = git::folder_in_repository(&self.root).filter(|folder| !folder.is_empty());
        folder.map(|folder| folder + "/").unwrap_or_default()
    }

    /// The commit that `reference` names, if there is one.
    pub(super) fn commit(&self, reference: &str) -> Result<Option<String>> {
        let name = format!("{reference}^{{commit}}");
        let found = git::run(&self.root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])?;
        match String::from_utf8_lossy(&found.stderr).trim() {
            _ if found.status.success() => Ok(Some(String::from_utf8_lossy(&found.stdout).trim_end().to_owned())),
            "" => Ok(None),
            cause => bail!("git cannot find `{reference}`: {cause}"),
        }
    }

    /// The project in `commit`. If it had no output in today's folder, it may have moved here since.
    pub(super) fn at(&self, commit: String) -> Result<Base> {
        let base = Base { commit, prefix: self.prefix() };
        if !self.committed_folders(&base, "out")?.is_empty() {
            return Ok(base);
        }
        let Base { commit, prefix } = base;
        let files = git::paths(&self.root, &["ls-tree", "-r", "-z", "--name-only", "--full-tree", &commit])?;
        let rendered: Vec<_> = files.iter().filter_map(|path| project_and_environment(path)).collect();
        let mut left = BTreeSet::new();
        for project in rendered.iter().map(|(project, _)| *project).collect::<BTreeSet<_>>() {
            if !self.still_holds_a_project(project)? {
                left.insert(project);
            }
        }
        let ours = self.environments(&[])?;
        let is_alike = |project: &&str| ours.iter().any(|name| rendered.contains(&(project, name)));
        let alike: Vec<_> = left.iter().copied().filter(is_alike).collect();
        let prefix = match (Vec::from_iter(left).as_slice(), alike.as_slice()) {
            ([], _) => prefix,
            ([only], _) | (_, [only]) => (*only).to_owned(),
            (several, _) => bail!(
                "this project is new since {commit}, and may be any of those that were in {}; move one project at a time",
                several.join(" and ")
            ),
        };
        Ok(Base { commit, prefix })
    }

    /// The names of the folders that `folder` has in the commit.
    pub(super) fn committed_folders(&self, base: &Base, folder: &str) -> Result<Vec<String>> {
        let path = format!("{}{folder}/", base.prefix);
        let list =
            ["--literal-pathspecs", "ls-tree", "-d", "-z", "--name-only", "--full-tree", &base.commit, "--", &path];
        let paths = git::paths(&self.root, &list)?;
        Ok(paths.iter().filter_map(|inner| inner.strip_prefix(&path)).map(str::to_owned).collect())
    }

    /// Whether the folder of the repository has environments, on disk or hidden by a sparse checkout.
    fn still_holds_a_project(&self, prefix: &str) -> Result<bool> {
        let folder = format!(":(top,literal){prefix}{ENVIRONMENTS}");
        let listed = git::paths(&self.root, &["ls-files", "-z", "--", &folder])?;
        let deleted = git::paths(&self.root, &["ls-files", "-z", "--deleted", "--", &folder])?;
        Ok(listed.len() > deleted.len())
    }
}

/// The two, if `path` is that of a lock.
fn project_and_environment(path: &str) -> Option<(&str, &str)> {
    let (out, environment) = path.strip_suffix(LOCK_FILE)?.strip_suffix('/')?.rsplit_once('/')?;
    let project = out.strip_suffix("out").filter(|project| project.is_empty() || project.ends_with('/'))?;
    Some((project, environment))
}
