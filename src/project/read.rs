//! Reading input files. Each has a `root` to be found from, and a path below that by which diagnostics call it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::source::{InputFile, MAX_FILE_BYTES};

pub const YAML: &[&str] = &["yaml", "yml"];

pub fn file(root: &Path, path: &Path) -> Result<InputFile> {
    let shown = path.to_string_lossy();
    let read = || {
        // Opening a pipe would wait for its writer.
        if !fs::metadata(root.join(path))?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        stream(File::open(root.join(path))?, &shown)
    };
    read().with_context(|| format!("cannot read {shown}"))
}

/// Stops one byte past the limit, which is enough to refuse the file.
pub fn stream(reader: impl Read, shown: &str) -> io::Result<InputFile> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(InputFile { path: shown.to_owned(), bytes: bytes.into() })
}

/// The files of `folder` that have one of these extensions.
pub fn files(root: &Path, folder: &Path, extensions: &[&str]) -> Result<Vec<InputFile>> {
    let wanted = |path: &Path| has_extension(path, extensions) && !path.is_dir();
    list(&root.join(folder), wanted)?.iter().map(|name| file(root, &folder.join(name))).collect()
}

/// What looks like input and is not read as such: the JSON files of `folder`, and the YAML and JSON files below it.
pub fn others(root: &Path, folder: &Path) -> Result<Vec<InputFile>> {
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut found = Vec::new();
    for entry in WalkDir::new(root.join(folder)).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        let is_unread =
            has_extension(entry.path(), &["json"]) || (entry.depth() > 1 && has_extension(entry.path(), YAML));
        if is_unread && entry.path().is_file() {
            found.push(file(root, entry.path().strip_prefix(root)?)?);
        }
    }
    Ok(found)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

/// The sorted names in `folder`, without hidden ones such as editors' backups.
pub fn list(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    let names =
        entries.iter().filter(|entry| wanted(&entry.path())).map(|it| it.file_name().to_string_lossy().into_owned());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}

/// What the system said, for a diagnostic that names the path itself.
pub fn cause(error: Error) -> String {
    error.root_cause().to_string()
}
