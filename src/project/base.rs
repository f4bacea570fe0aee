//! Finds the commit that a change is compared with, and the project's folder in that commit.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::{ENVIRONMENTS, Project, git};
use crate::compiler::history::LOCK_FILE;

/// The project in one commit.
#[derive(Clone)]
pub struct Base {
    pub commit: String,
    /// The project's folder in that commit, in the same form as [`Project::prefix`].
    pub prefix: String,
    /// The folders of `out/` in that commit.
    pub rendered: Vec<String>,
}

impl Base {
    /// Git's object name for a path of the project, in the form `commit:path`.
    pub fn object(&self, path: &str) -> String {
        format!("{}:{}{path}", self.commit, self.prefix)
    }

    /// Git's pathspec for a path of the project.
    pub fn pathspec(&self, path: &str) -> String {
        format!(":(top,literal){}{path}", self.prefix)
    }
}

impl Project {
    /// The project at the merge base of `HEAD` and `reference`. Returns `None` for `HEAD` before the first commit.
    pub fn base(&self, reference: &str) -> Result<Option<Base>> {
        if !git::is_in_repository(&self.root) {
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
        if reference == "HEAD" {
            return self.base_at(commit).map(Some);
        }
        // During a merge, the next commit has two parents.
        let merged = self.commit("MERGE_HEAD")?;
        let arguments: Vec<_> = ["merge-base", &commit, "HEAD"].into_iter().chain(merged.as_deref()).collect();
        if let Some(common) = git::output_if_success(&self.root, &arguments)? {
            return self.base_at(common).map(Some);
        }
        if git::output_if_success(&self.root, &["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true") {
            bail!("this shallow clone lacks the merge base of `{reference}` and HEAD; run `git fetch --unshallow`");
        }
        bail!("`{reference}` and HEAD have no commit in common; name the branch that this one will be merged into")
    }

    /// The project's folder in its repository, with a slash at the end. It is empty for the repository's root.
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

    /// The project in `commit`. If its current folder has no output in that commit, the project may have been moved.
    pub(super) fn base_at(&self, commit: String) -> Result<Base> {
        let base = self.base_in_folder(commit, self.prefix())?;
        if base.rendered.is_empty()
            && let Some(prefix) = self.prefix_before_move(&base.commit)?
        {
            return self.base_in_folder(base.commit, prefix);
        }
        Ok(base)
    }

    pub(super) fn base_in_folder(&self, commit: String, prefix: String) -> Result<Base> {
        let base = Base { commit, prefix, rendered: Vec::new() };
        Ok(Base { rendered: self.committed_folders(&base, "out")?, ..base })
    }

    /// Finds a folder that held a rendered project in `commit`, and holds no project now. If there are several, it
    /// takes the one that shares the name of an environment with this project.
    fn prefix_before_move(&self, commit: &str) -> Result<Option<String>> {
        let files = git::paths(&self.root, &["ls-tree", "-r", "-z", "--name-only", "--full-tree", commit])?;
        let rendered: Vec<_> = files.iter().filter_map(|path| project_and_environment(path)).collect();
        let mut vanished = Vec::new();
        for project in rendered.iter().map(|(project, _)| *project).collect::<BTreeSet<_>>() {
            if !self.still_holds_a_project(project)? {
                vanished.push(project);
            }
        }
        let environments = self.environments(&[])?;
        let is_similar = |project: &&str| environments.iter().any(|name| rendered.contains(&(project, name)));
        let similar: Vec<_> = vanished.iter().copied().filter(is_similar).collect();
        match (vanished.as_slice(), similar.as_slice()) {
            ([], _) => Ok(None),
            ([only], _) | (_, [only]) => Ok(Some((*only).to_owned())),
            (several, _) => bail!(
                "this project is new since {commit}, and may be any of those that were in {}; \
                 move one project at a time",
                several.join(" and ")
            ),
        }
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

/// If `path` is a lock file, returns the folder of its project and the name of its environment.
fn project_and_environment(path: &str) -> Option<(&str, &str)> {
    let (out, environment) = path.strip_suffix(LOCK_FILE)?.strip_suffix('/')?.rsplit_once('/')?;
    let project = out.strip_suffix("out").filter(|project| project.is_empty() || project.ends_with('/'))?;
    Some((project, environment))
}

#[cfg(test)]
mod tests {
    use super::project_and_environment;

    #[test]
    fn the_path_of_a_lock_gives_its_project_and_environment() {
        assert_eq!(project_and_environment("out/dev/forgec.lock"), Some(("", "dev")));
        assert_eq!(project_and_environment("clouds/out/dev/forgec.lock"), Some(("clouds/", "dev")));
    }

    #[test]
    fn a_folder_that_only_ends_in_out_is_no_project() {
        assert_eq!(project_and_environment("layout/dev/forgec.lock"), None);
    }
}
