//! A project on disk and in git.
//!
//! This module holds the code that finds a project, reads its input files, reads earlier renders and locks from git,
//! and writes `out/` and the files of a new project or service.
//!
//! It may not know what a spec or a manifest means: it passes bytes to the compiler, and writes the text that it gets
//! back. It may not know the command line either, and it prints nothing.
#![expect(clippy::disallowed_methods, reason = "this module does the I/O that the compiler may not do")]

mod base;
mod blobs;
mod descendants;
mod git;
mod locks;
mod lone_file;
mod output;
mod read;
mod revision;
mod scaffold;
mod staging;

pub use descendants::Descendants;
pub use lone_file::LoneFile;
pub use output::Plan;
pub use revision::Revision;
pub use scaffold::{Shape, scaffold};

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::compiler::parse::Inputs;
use crate::model::descriptor::{Catalog, SUBFOLDERS};
use crate::syntax::diagnostic;
use crate::syntax::source::{FileOrFolder, FileReader, InputFile};
use read::YAML;

const ENVIRONMENTS: &str = "environments";

pub struct Project {
    root: PathBuf,
}

impl Project {
    /// Finds the nearest folder that holds `environments/`, from `start` upwards.
    pub fn find(start: &Path) -> Result<Self> {
        let start = start.canonicalize().with_context(|| format!("cannot enter {}", start.display()))?;
        match start.ancestors().find(|folder| folder.join(ENVIRONMENTS).is_dir()) {
            Some(root) => Ok(Self { root: root.to_owned() }),
            None => bail!("no environments/ folder in or above {}; `forgec init` starts a project", start.display()),
        }
    }

    /// Returns the environments that `wanted` names, or all of them if it is empty.
    pub fn environments(&self, wanted: &[String]) -> Result<Vec<String>> {
        let all = self.list(ENVIRONMENTS, |path| path.is_dir())?;
        let all: Vec<_> = all.into_iter().filter(|name| !name.starts_with('_')).collect();
        // YAML files directly in the folder are a mistake. An empty folder is valid: its last plane has been retired.
        if all.is_empty() && !self.files(ENVIRONMENTS, YAML)?.is_empty() {
            bail!(
                "{} holds no environment; each one is a folder of .yaml files",
                self.root.join(ENVIRONMENTS).display()
            );
        }
        // Tab completion in a shell gives `environments/NAME/`.
        let wanted: Vec<_> =
            wanted.iter().map(|name| name.trim_start_matches("environments/").trim_end_matches('/')).collect();
        if let Some(unknown) = wanted.iter().find(|name| !all.iter().any(|known| known == *name)) {
            bail!(
                "there is no environment `{unknown}`; {}",
                diagnostic::suggest(unknown, all.iter().map(String::as_str))
            );
        }
        Ok(all.into_iter().filter(|name| wanted.is_empty() || wanted.contains(&name.as_str())).collect())
    }

    pub fn inputs<'a>(&'a self, environment: &'a str) -> Result<Inputs<'a>> {
        let location = format!("{ENVIRONMENTS}/{environment}");
        let (files, path_in_repository) = (self.files(&location, YAML)?, git::folder_in_repository(&self.root));
        Ok(Inputs { name: Some(environment), files, location, path_in_repository, file_reader: self })
    }

    pub fn catalog(&self) -> Result<Catalog> {
        let names =
            if self.root.join("services").is_dir() { self.list("services", |path| path.is_dir())? } else { Vec::new() };
        let folder = |name: String| {
            let mut files = self.files(&format!("services/{name}"), &["yaml", "py", "sh", "md"])?;
            for (subfolder, extensions) in SUBFOLDERS {
                let path = format!("services/{name}/{subfolder}");
                if self.root.join(&path).is_dir() {
                    files.extend(self.files(&path, extensions)?);
                }
            }
            Ok((name, files))
        };
        Ok(Catalog::new(names.into_iter().map(folder).collect::<Result<_>>()?))
    }

    pub fn output_folder(&self, environment: &str) -> PathBuf {
        self.root.join("out").join(environment)
    }

    fn files(&self, folder: &str, extensions: &[&str]) -> Result<Vec<InputFile>> {
        read::files(&self.root, Path::new(folder), extensions)
    }

    fn list(&self, folder: &str, wanted: impl Fn(&Path) -> bool) -> Result<Vec<String>> {
        read::list(&self.root.join(folder), wanted)
    }
}

/// Returns the built-in services. If `directory` is in a project, the project's own services are included.
pub fn catalog_for(directory: &Path) -> Result<Catalog> {
    Project::find(directory).map_or_else(|_| Ok(Catalog::new(BTreeMap::new())), |project| project.catalog())
}

impl FileReader for Project {
    fn file(&self, from: &str, path: &str) -> Result<InputFile, String> {
        read::file(&self.root, &path_from_root(from, path)?).map_err(read::root_cause)
    }

    fn folder(&self, from: &str, path: &str) -> Result<(String, Vec<InputFile>), String> {
        let folder = path_from_root(from, path)?;
        let files = read::files(&self.root, &folder, YAML).map_err(read::root_cause)?;
        Ok((folder.to_string_lossy().into_owned(), files))
    }

    fn file_or_folder(&self, from: &str, path: &str) -> Result<FileOrFolder, String> {
        read::file_or_folder(&self.root, &path_from_root(from, path)?).map_err(read::root_cause)
    }

    fn paths_below(&self, folder: &str) -> Vec<String> {
        let paths = read::paths_below(&self.root, Path::new(folder));
        paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }
}

/// Turns `path`, which is relative to the file `from`, into a path that is relative to the project's root.
fn path_from_root(from: &str, path: &str) -> Result<PathBuf, String> {
    let mut resolved = PathBuf::new();
    for part in Path::new(from).with_file_name("").join(path).components() {
        match part {
            Component::Normal(name) => resolved.push(name),
            Component::CurDir => {}
            Component::ParentDir if resolved.pop() => {}
            _ => return Err("it is outside the project".to_owned()),
        }
    }
    Ok(resolved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_starts_at_the_folder_of_its_file() {
        let path = path_from_root("environments/dev/plane.yaml", "../_base/./a.yaml");
        assert_eq!(path, Ok(PathBuf::from("environments/_base/a.yaml")));
    }

    #[test]
    fn a_path_that_leaves_the_project_is_refused() {
        assert!(path_from_root("environments/dev/plane.yaml", "../../../a.yaml").is_err());
        assert!(path_from_root("environments/dev/plane.yaml", "/a.yaml").is_err());
    }
}
