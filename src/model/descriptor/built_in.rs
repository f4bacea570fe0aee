//! The built-in service folders, which are embedded in the binary.

use include_dir::{Dir, File, include_dir};

use crate::syntax::source::InputFile;

static FOLDERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/services");

/// The folder of scripts that every service's Jobs get.
const COMMON: &str = "_common";

pub fn folders() -> impl Iterator<Item = (String, Vec<InputFile>)> {
    FOLDERS.dirs().map(|dir| (dir.path().to_string_lossy().into_owned(), files_of(dir)))
}

pub fn common() -> Vec<InputFile> {
    FOLDERS.get_dir(COMMON).map(files_of).unwrap_or_default()
}

fn files_of(dir: &'static Dir) -> Vec<InputFile> {
    let file = |file: &'static File| InputFile {
        path: format!("services/{}", file.path().display()),
        bytes: file.contents().into(),
    };
    dir.files().chain(dir.dirs().flat_map(Dir::files)).map(file).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use walkdir::WalkDir;

    use super::*;

    /// Cargo notices a change to an embedded file, but not a new file.
    #[test]
    fn every_file_of_the_services_folder_is_embedded() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("services");
        for entry in
            WalkDir::new(&root).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != "__pycache__")
        {
            let path = entry.unwrap().into_path();
            assert!(
                FOLDERS.contains(path.strip_prefix(&root).unwrap()),
                "{} is new; run `touch {}`",
                path.display(),
                file!()
            );
        }
    }
}
