//! The single input file that `--file` names. It belongs to no project.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::read::{self, YAML};
use crate::compiler::parse::Inputs;
use crate::syntax::source::{FileOrFolder, FileReader, InputFile};

pub struct LoneFile<'a> {
    pub directory: &'a Path,
    /// This is relative to `directory`. `-` means standard input.
    pub path: &'a Path,
}

impl LoneFile<'_> {
    pub fn inputs(&self) -> Result<Inputs<'_>> {
        let file = if self.path == Path::new("-") {
            read::stream(io::stdin(), "<stdin>").context("cannot read standard input")?
        } else {
            // The file may be a pipe, such as the one that `<(…)` creates in a shell.
            let shown = self.path.to_string_lossy();
            let file = File::open(self.directory.join(self.path));
            file.and_then(|file| read::stream(file, &shown)).with_context(|| format!("cannot read {shown}"))?
        };
        Ok(Inputs {
            name: None,
            location: file.path.clone(),
            path_in_repository: None,
            files: vec![file],
            file_reader: self,
        })
    }
}

impl FileReader for LoneFile<'_> {
    fn file(&self, from: &str, path: &str) -> Result<InputFile, String> {
        read::file(self.directory, &Path::new(from).with_file_name("").join(path)).map_err(read::root_cause)
    }

    fn folder(&self, from: &str, path: &str) -> Result<(String, Vec<InputFile>), String> {
        let folder = Path::new(from).with_file_name("").join(path);
        let name = self.directory.join(&folder).canonicalize().map_err(|error| error.to_string())?;
        Ok((name.to_string_lossy().into_owned(), read::files(self.directory, &folder, YAML).map_err(read::root_cause)?))
    }

    fn file_or_folder(&self, from: &str, path: &str) -> Result<FileOrFolder, String> {
        read::file_or_folder(self.directory, &Path::new(from).with_file_name("").join(path)).map_err(read::root_cause)
    }

    /// Without a project, the other files in the folder are unrelated, so none is listed.
    fn paths_below(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
