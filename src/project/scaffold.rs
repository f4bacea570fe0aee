//! Writing the files of a new project or a new service.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{Project, git};

/// The line of the Environment that a project below the top of its repository needs.
const NO_PATH: &str = "# path: clouds";

const FILES: [(&str, &str); 4] = [
    ("environments/dev/controlplane.yaml", include_str!("scaffold/controlplane.yaml")),
    ("environments/dev/environment.yaml", include_str!("scaffold/environment.yaml")),
    (".github/workflows/forgec.yaml", include_str!("scaffold/workflow.yaml")),
    ("out/.gitattributes", include_str!("scaffold/gitattributes")),
];

/// Writes a project into `folder`, and returns the paths of its files.
pub fn scaffold(folder: &Path, schema: &str) -> Result<Vec<&'static str>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let inside = git::folder_in_repository(&folder.canonicalize()?).filter(|path| !path.is_empty());
    let path = inside.map_or_else(|| NO_PATH.to_owned(), |path| format!("path: {}", json!(path)));
    let files = FILES.map(|(file, text)| (file, text.replace(NO_PATH, &path)));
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

/// If one of the files exists, none is written.
fn create(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], otherwise: &str) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| folder.join(path).symlink_metadata().is_ok()) {
        bail!("{} exists already; {otherwise}", folder.join(path).display());
    }
    for (path, text) in files {
        let path = folder.join(path);
        let write = || fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
