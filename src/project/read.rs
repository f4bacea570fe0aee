//! Reads input files. Each path is relative to a `root` folder, and diagnostics show that relative path.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::syntax::source::{FileOrFolder, InputFile, MAX_FILE_BYTES};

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

/// Reads at most one byte more than the size limit, which is enough to refuse the file.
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

/// The files in and below `folder`, without hidden ones. An entry that cannot be listed is returned as a file, so that
/// reading it reports the error.
pub fn paths_below(root: &Path, folder: &Path) -> Vec<PathBuf> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(root.join(folder)).sort_by_file_name().into_iter().filter_entry(is_visible);
    let file = |entry: walkdir::Result<DirEntry>| match entry {
        Ok(entry) => (entry.depth() > 0 && !entry.file_type().is_dir()).then(|| entry.into_path()),
        Err(error) => error.path().map(Path::to_owned),
    };
    let relative = |path: PathBuf| Some(folder.join(path.strip_prefix(root.join(folder)).ok()?));
    entries.filter_map(file).filter_map(relative).collect()
}

/// Reads a file, or all the files of a folder. They must fit into one ConfigMap, so reading stops once they do not.
pub fn file_or_folder(root: &Path, path: &Path) -> Result<FileOrFolder> {
    let too_large = || anyhow!("it holds more than {} MiB; mount a `volume` instead", MAX_FILE_BYTES >> 20);
    if !root.join(path).is_dir() {
        let file = file(root, path)?;
        return if file.bytes.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(FileOrFolder::File(file)) };
    }
    let (mut files, mut size) = (BTreeMap::new(), 0);
    for inner in paths_below(root, path) {
        let file = file(root, &inner).map_err(|error| anyhow!("{}: {}", inner.display(), root_cause(error)))?;
        size += file.bytes.len() + file.path.len();
        if size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        files.insert(inner.strip_prefix(path)?.to_string_lossy().into_owned(), file);
    }
    ensure!(!files.is_empty(), "the folder holds no file");
    Ok(FileOrFolder::Folder(files))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

/// The sorted names in `folder`, without hidden ones such as editors' backups.
pub fn list(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    let wanted_entries = entries.iter().filter(|entry| wanted(&entry.path()));
    let names = wanted_entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}

/// The underlying error without its context, for a diagnostic that already names the path.
pub fn root_cause(error: Error) -> String {
    error.root_cause().to_string()
}
