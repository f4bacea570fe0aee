//! Writes the files of a new project or a new service.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{Project, git};

/// A project in a subfolder of its repository needs `path` in its Environment. That line then replaces this comment.
const PATH_PLACEHOLDER: &str = "# path: clouds";

const SCHEMA: &str = "forgec.schema.json";

const COMMON_FILES: [(&str, &str); 2] = [
    (".github/workflows/forgec.yaml", include_str!("scaffold/workflow.yaml")),
    ("out/.gitattributes", include_str!("scaffold/gitattributes")),
];

/// The first environment of a new project.
pub struct Shape {
    pub environment: &'static str,
    files: &'static [(&'static str, &'static str)],
}

impl Shape {
    pub const LAB: Self = Self {
        environment: "dev",
        files: &[
            ("controlplane.yaml", include_str!("scaffold/lab/controlplane.yaml")),
            ("environment.yaml", include_str!("scaffold/lab/environment.yaml")),
        ],
    };

    /// This is the repository's own example, which the tests run with real guests.
    pub const PRODUCTION: Self = Self {
        environment: "production",
        files: &[
            ("ceph.yaml", include_str!("../../environments/production/ceph.yaml")),
            ("controlplane.yaml", include_str!("../../environments/production/controlplane.yaml")),
            ("environment.yaml", include_str!("scaffold/production/environment.yaml")),
            ("nodes.yaml", include_str!("../../environments/production/nodes.yaml")),
            ("resources.yaml", include_str!("../../environments/production/resources.yaml")),
        ],
    };
}

/// Writes a project into `folder`, and returns the paths of its files.
pub fn scaffold(folder: &Path, shape: &Shape, schema: &str) -> Result<Vec<String>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let subfolder = git::folder_in_repository(&folder.canonicalize()?).filter(|path| !path.is_empty());
    let path = subfolder.map_or_else(|| PATH_PLACEHOLDER.to_owned(), |path| format!("path: {}", json!(path)));
    let for_editors = format!("# yaml-language-server: $schema=../../{SCHEMA}\n");
    let mut files = Vec::new();
    for (name, text) in shape.files {
        let text = format!("{for_editors}{}", text.replace(PATH_PLACEHOLDER, &path));
        files.push((format!("environments/{}/{name}", shape.environment), text));
    }
    files.extend(
        COMMON_FILES.into_iter().chain([(SCHEMA, schema)]).map(|(path, text)| (path.to_owned(), text.to_owned())),
    );
    create(folder, &files, "choose another folder")?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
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
