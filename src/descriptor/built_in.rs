//! The folders that are embedded in the program.

use std::path::Path;

use include_dir::{Dir, File, include_dir};

use crate::source::InputFile;

static FOLDERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/services");
static PARSED: Dir = include_dir!("$OUT_DIR/services");

/// The folder of scripts that every service's Jobs get.
const COMMON: &str = "_common";

pub fn folders() -> impl Iterator<Item = (String, Vec<InputFile>)> {
    FOLDERS.dirs().map(|dir| (dir.path().to_string_lossy().into_owned(), files_of(dir)))
}

pub fn common() -> Vec<InputFile> {
    FOLDERS.get_dir(COMMON).map(files_of).unwrap_or_default()
}

/// What `build.rs` made of this file, if it is one of ours or a copy of one.
pub fn parsed(file: &InputFile) -> Option<&'static [u8]> {
    let path = file.path.strip_prefix("services/")?;
    let folder = Path::new(path).parent()?;
    // `get_file` on the root would search every folder.
    let find = |root: &'static Dir| root.dirs().find(|it| it.path() == folder)?.get_file(path);
    find(&FOLDERS).filter(|ours| ours.contents() == &*file.bytes).and(find(&PARSED)).map(File::contents)
}

fn files_of(dir: &'static Dir) -> Vec<InputFile> {
    let file = |file: &'static File| InputFile {
        path: format!("services/{}", file.path().display()),
        bytes: file.contents().into(),
    };
    dir.files().chain(dir.dirs().flat_map(Dir::files)).map(file).collect()
}
