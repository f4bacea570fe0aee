//! The services that can be rendered: the built-in folders and the project's own folders. A project's folder replaces
//! the built-in folder of the same name.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::built_in;
use super::folder::{Folder, MAIN};
use crate::syntax::diagnostic::{Diagnostic, Report};
use crate::syntax::source::InputFile;

/// The subfolders of a service that are read, and the extensions of their files.
pub const SUBFOLDERS: [(&str, &[&str]); 3] =
    [("catalogs", &["json", "txt"]), ("constraints", &["txt"]), ("example", &["yaml", "yml"])];

pub struct Catalog {
    services: BTreeMap<String, LazyFolder>,
}

/// The files of one service. They are parsed only once, when an environment first uses the service.
struct LazyFolder {
    files: Vec<InputFile>,
    is_built_in: bool,
    folder: OnceLock<Result<Folder, Vec<Diagnostic>>>,
}

impl Catalog {
    /// `project_folders` holds the files of each folder under the project's `services/`.
    pub fn new(project_folders: BTreeMap<String, Vec<InputFile>>) -> Self {
        let built_in = built_in::folders().map(|(name, files)| (name, files, true));
        let all = built_in.chain(project_folders.into_iter().map(|(name, files)| (name, files, false)));
        let lazy = |(name, files, is_built_in)| (name, LazyFolder { files, is_built_in, folder: OnceLock::new() });
        Self { services: all.filter(|(name, ..)| !name.starts_with('_')).map(lazy).collect() }
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        self.services.get(name).is_some_and(|service| service.is_built_in)
    }

    /// The unparsed files of the service `name`.
    pub fn files(&self, name: &str) -> &[InputFile] {
        self.services.get(name).map_or(&[], |service| &service.files)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.services.keys().map(String::as_str)
    }

    /// The folder that compiles documents of this kind.
    pub fn for_kind(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        self.folders_containing(api_version, report).find(|folder| {
            let document = folder.header.document.as_ref();
            document.is_some_and(|document| document.api_version == api_version && document.kind == kind)
        })
    }

    /// The folder of the service that a standalone document of this kind declares. Such a document has no ControlPlane.
    pub fn for_standalone(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        self.folders_containing(api_version, report).find(|folder| {
            let standalone = folder.header.standalone.as_ref();
            standalone.is_some_and(|standalone| standalone.api_version == api_version && standalone.kind == kind)
        })
    }

    /// The API version and kind of every document that declares a service.
    pub fn document_kinds(&self) -> Vec<(&str, &str)> {
        let mut kinds = Vec::new();
        for folder in self.names().filter_map(|name| self.get(name, &mut Report::default())) {
            if let Some(document) = &folder.header.document {
                kinds.push((document.api_version.as_str(), document.kind.as_str()));
            }
            if let Some(standalone) = &folder.header.standalone {
                kinds.push((standalone.api_version.as_str(), standalone.kind.as_str()));
            }
        }
        kinds
    }

    fn folders_containing(&self, text: &str, report: &mut Report) -> impl Iterator<Item = &Folder> + use<'_> {
        report.in_parallel(&self.services_containing(text), |name, report| self.get(name, report)).into_iter().flatten()
    }

    /// The services whose `service.yaml` contains `text`. This search does not parse any descriptor.
    pub fn services_containing(&self, text: &str) -> Vec<&str> {
        let contains_text = move |file: &InputFile| {
            file.path.ends_with(MAIN) && str::from_utf8(&file.bytes).map_or(true, |content| content.contains(text))
        };
        let matching = self.services.iter().filter(|(_, service)| service.files.iter().any(contains_text));
        matching.map(|(name, _)| name.as_str()).collect()
    }

    /// The parsed folder of the service `name`. If the folder is invalid, its problems are added to `report`.
    pub fn get(&self, name: &str, report: &mut Report) -> Option<&Folder> {
        let service = self.services.get(name)?;
        let read = || {
            let mut problems = Report::default();
            let folder = Folder::read(name, &service.files, &mut problems);
            folder.filter(|_| !problems.has_errors()).ok_or_else(|| problems.sorted().into_iter().cloned().collect())
        };
        match service.folder.get_or_init(read) {
            Ok(folder) => Some(folder),
            Err(problems) => {
                for problem in problems {
                    report.push(problem.clone());
                }
                None
            }
        }
    }
}
