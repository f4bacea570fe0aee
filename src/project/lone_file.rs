//! One file outside any project, as `--file` takes it.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::read::{self, YAML};
use crate::compiler::parse::Inputs;
use crate::syntax::source::{Copied, InputFile, Neighbours};

pub struct LoneFile<'a> {
    pub directory: &'a Path,
    /// Relative to `directory`. `-` is standard input.
    pub path: &'a Path,
}

impl LoneFile<'_> {
    pub fn inputs(&self) -> Result<Inputs<'_>> {
        let file = if self.path == Path::new("-") {
            read::stream(io::stdin(), "<stdin>").context("cannot read standard input")?
        } else {
            // This may be a pipe, as a shell's `<(…)` gives.
            let shown = self.path.to_string_lossy();
            let file = File::open(self.directory.join(self.path));
            file.and_then(|file| read::stream(file, &shown)).with_context(|| format!("cannot read {shown}"))?
        };
        Ok(Inputs { name: None, location: file.path.clone(), in_repository: None, files: vec![file], neighbours: self })
    }
}

impl Neighbours for LoneFile<'_> {
    fn file(&self, from: &str, path: &str) -> Result<InputFile, String> {
        read::file(self.directory, &Path::new(from).with_file_name("").join(path)).map_err(read::cause)
    }

    fn folder(&self, from: &str, path: &str) -> Result<(String, Vec<InputFile>), String> {
        let folder = Path::new(from).with_file_name("").join(path);
        let name = self.directory.join(&folder).canonicalize().map_err(|error| error.to_string())?;
        Ok((name.to_string_lossy().into_owned(), read::files(self.directory, &folder, YAML).map_err(read::cause)?))
    }

    fn file_or_folder(&self, from: &str, path: &str) -> Result<Copied, String> {
        read::file_or_folder(self.directory, &Path::new(from).with_file_name("").join(path)).map_err(read::cause)
    }

    /// The files beside a lone one are none of its business.
    fn paths_below(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
