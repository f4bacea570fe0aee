//! The services that can be rendered: the built-in folders, and a project's own over them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};

use super::Folder;
use crate::diagnostic::{Diagnostic, Report};
use crate::source::InputFile;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/services");

/// The folder of scripts that every service's Jobs get.
const COMMON: &str = "_common";

pub struct Catalog {
    services: BTreeMap<String, Unread>,
}

/// A folder is parsed when an environment first uses it, and only once.
struct Unread {
    files: Vec<InputFile>,
    folder: OnceLock<Result<Folder, Vec<Diagnostic>>>,
}

impl Catalog {
    /// `own` holds the files of each folder under a project's `services/`.
    pub fn new(own: BTreeMap<String, Vec<InputFile>>) -> Self {
        let built_in = BUILT_IN.dirs().map(|dir| (dir.path().to_string_lossy().into_owned(), files_of(dir)));
        let folders = built_in.chain(own).filter(|(name, _)| !name.starts_with('_'));
        Self { services: folders.map(|(name, files)| (name, Unread { files, folder: OnceLock::new() })).collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.services.keys().map(String::as_str)
    }

    /// The folder that compiles documents of this kind. Asking reads every folder.
    pub fn for_kind(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        let compiles = |folder: &&Folder| {
            folder.header.document.as_ref().is_some_and(|it| it.api_version == api_version && it.kind == kind)
        };
        self.names().filter_map(|name| self.get(name, report)).find(compiles)
    }

    /// The folder whose service a document of this kind declares without a ControlPlane.
    pub fn for_standalone(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        let compiles = |folder: &&Folder| {
            folder.header.standalone.as_ref().is_some_and(|it| it.api_version == api_version && it.kind == kind)
        };
        self.names().filter_map(|name| self.get(name, report)).find(compiles)
    }

    /// The folder of service `name`. If there is one and it is broken, its problems go to `report`.
    pub fn get(&self, name: &str, report: &mut Report) -> Option<&Folder> {
        let unread = self.services.get(name)?;
        let read = || {
            let common = BUILT_IN.get_dir(COMMON).map(files_of).unwrap_or_default();
            let mut problems = Report::default();
            let folder = Folder::read(name, common.iter().chain(&unread.files), &mut problems);
            folder.filter(|_| !problems.has_errors()).ok_or_else(|| problems.sorted().into_iter().cloned().collect())
        };
        let folder = unread.folder.get_or_init(read).as_ref();
        folder.map_err(|problems| problems.iter().for_each(|problem| report.push(problem.clone()))).ok()
    }
}

fn files_of(dir: &Dir) -> Vec<InputFile> {
    let file = |file: &include_dir::File| InputFile {
        path: format!("services/{}", file.path().display()),
        bytes: file.contents().to_vec(),
    };
    dir.files().chain(dir.dirs().filter(|it| it.path().ends_with("catalogs")).flat_map(Dir::files)).map(file).collect()
}
