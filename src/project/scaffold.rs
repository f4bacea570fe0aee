//! The files of a new project.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

const FILES: [(&str, &str); 4] = [
    ("environments/dev/controlplane.yaml", include_str!("scaffold/controlplane.yaml")),
    ("environments/dev/environment.yaml", include_str!("scaffold/environment.yaml")),
    (".github/workflows/forgec.yaml", include_str!("scaffold/workflow.yaml")),
    ("out/.gitattributes", include_str!("scaffold/gitattributes")),
];

/// Writes the files into `folder`, and returns their paths. If one exists, none is written.
pub fn scaffold(folder: &Path, schema: &str) -> Result<Vec<&'static str>> {
    let files = [&FILES[..], &[("forgec.schema.json", schema)]].concat();
    if let Some((path, _)) = files.iter().find(|(path, _)| folder.join(path).symlink_metadata().is_ok()) {
        bail!("{} exists already; choose another folder", folder.join(path).display());
    }
    for (path, text) in &files {
        let path = folder.join(path);
        let write = || fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(files.iter().map(|(path, _)| *path).collect())
}
