//! The disk and git: where the inputs come from, and where the output goes.
#![expect(clippy::disallowed_methods, reason = "this is one of the two ends that do I/O")]

mod base;
mod git;
mod output;
mod revision;
mod scaffold;

pub use output::Plan;
pub use revision::Revision;
pub use scaffold::scaffold;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::descriptor::Catalog;
use crate::diagnostic;
use crate::source::{InputFile, MAX_FILE_BYTES};

const ENVIRONMENTS: &str = "environments";

pub struct Project {
    root: PathBuf,
}

impl Project {
    /// The nearest folder, from `start` upwards, that holds `environments/`.
    pub fn find(start: &Path) -> Result<Self> {
        let start = start.canonicalize().with_context(|| format!("cannot enter {}", start.display()))?;
        match start.ancestors().find(|folder| folder.join(ENVIRONMENTS).is_dir()) {
            Some(root) => Ok(Self { root: root.to_owned() }),
            None => bail!("no environments/ folder in or above {}; `forgec init` starts a project", start.display()),
        }
    }

    /// The environments of these names, or all of them if none is named.
    pub fn environments(&self, wanted: &[String]) -> Result<Vec<String>> {
        let all = self.list(ENVIRONMENTS, |path| path.is_dir())?;
        let all: Vec<_> = all.into_iter().filter(|name| !name.starts_with('_')).collect();
        if all.is_empty() {
            bail!(
                "{} holds no environment; each one is a folder of .yaml files",
                self.root.join(ENVIRONMENTS).display()
            );
        }
        // A shell completes a folder's name with its path and a slash.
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

    pub fn environment_files(&self, environment: &str) -> Result<Vec<InputFile>> {
        self.files(&format!("{ENVIRONMENTS}/{environment}"), &["yaml", "yml"])
    }

    pub fn catalog(&self) -> Result<Catalog> {
        let names =
            if self.root.join("services").is_dir() { self.list("services", |path| path.is_dir())? } else { Vec::new() };
        let folder = |name: String| {
            let mut files = self.files(&format!("services/{name}"), &["yaml", "py", "sh"])?;
            let catalogs = format!("services/{name}/catalogs");
            if self.root.join(&catalogs).is_dir() {
                files.extend(self.files(&catalogs, &["json", "txt"])?);
            }
            Ok((name, files))
        };
        Ok(Catalog::new(names.into_iter().map(folder).collect::<Result<_>>()?))
    }

    /// Reads `path`, which is relative to the file `from` and must stay inside the project.
    pub fn read_relative(&self, from: &str, path: &str) -> Result<InputFile, String> {
        let mut inside = PathBuf::new();
        for part in Path::new(from).with_file_name("").join(path).components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::CurDir => {}
                Component::ParentDir if inside.pop() => {}
                _ => return Err("it is outside the project".to_owned()),
            }
        }
        read(&self.root.join(&inside), &inside.to_string_lossy()).map_err(|error| error.root_cause().to_string())
    }

    fn files(&self, folder: &str, extensions: &[&str]) -> Result<Vec<InputFile>> {
        let wanted = |path: &Path| {
            !path.is_dir()
                && extensions.iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
        };
        let paths = self.list(folder, wanted)?.into_iter().map(|name| format!("{folder}/{name}"));
        paths.map(|path| read(&self.root.join(&path), &path)).collect()
    }

    /// The sorted names in `folder`, without hidden ones such as editors' backups.
    fn list(&self, folder: &str, wanted: impl Fn(&Path) -> bool) -> Result<Vec<String>> {
        let folder = self.root.join(folder);
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
        let names = entries
            .iter()
            .filter(|entry| wanted(&entry.path()))
            .map(|it| it.file_name().to_string_lossy().into_owned());
        let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort();
        Ok(names)
    }
}

/// Reads the file at `path`, which diagnostics will call `shown`.
pub fn read(path: &Path, shown: &str) -> Result<InputFile> {
    File::open(path).and_then(|file| read_from(file, shown)).with_context(|| format!("cannot read {shown}"))
}

/// Stops one byte past the limit, which is enough to refuse the file.
pub fn read_from(reader: impl Read, shown: &str) -> io::Result<InputFile> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(InputFile { path: shown.to_owned(), bytes: bytes.into() })
}
