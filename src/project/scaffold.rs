//! Writes the files of a new project or a new service.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{Project, git};

/// A project in a subfolder of its repository needs `path` in its Environment. That line then replaces this comment.
const PATH_PLACEHOLDER: &str = "# path: clouds";

const FILES: [(&str, &str); 4] = [
    ("environments/dev/controlplane.yaml", include_str!("scaffold/controlplane.yaml")),
    ("environments/dev/environment.yaml", include_str!("scaffold/environment.yaml")),
    (".github/workflows/forgec.yaml", include_str!("scaffold/workflow.yaml")),
    ("out/.gitattributes", include_str!("scaffold/gitattributes")),
];

/// Writes a project into `folder`, and returns the paths of its files.
pub fn scaffold(folder: &Path, schema: &str) -> Result<Vec<&'static str>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let subfolder = git::folder_in_repository(&folder.canonicalize()?).filter(|path| !path.is_empty());
    let path = subfolder.map_or_else(|| PATH_PLACEHOLDER.to_owned(), |path| format!("path: {}", json!(path)));
    let files = FILES.map(|(file, text)| (file, text.replace(PATH_PLACEHOLDER, &path)));
    let files = [&files[..], &[("forgec.schema.json", schema.to_owned())]].concat();
    create(folder, &files, "choose another folder")?;
    Ok(files.iter().map(|(path, _)| *path).collect())
}

impl Project {
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn add_service(&self, files: &[(String, String)]) -> Result<()> {
        create(&self.root, files, "`forgec service check` says what it lacks")
    }
}

/// Writes the files. If any of them exists already, none is written, and the error ends with `help`.
fn create(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], help: &str) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| folder.join(path).symlink_metadata().is_ok()) {
        bail!("{} exists already; {help}", folder.join(path).display());
    }
    for (path, text) in files {
        let path = folder.join(path);
        let write = || fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
