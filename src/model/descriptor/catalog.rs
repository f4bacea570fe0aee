//! The services that can be rendered: the built-in folders, and a project's own over them.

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
    services: BTreeMap<String, Unread>,
}

/// A folder is parsed when an environment first uses it, and only once.
struct Unread {
    files: Vec<InputFile>,
    is_built_in: bool,
    folder: OnceLock<Result<Folder, Vec<Diagnostic>>>,
}

impl Catalog {
    /// `own` holds the files of each folder under a project's `services/`.
    pub fn new(own: BTreeMap<String, Vec<InputFile>>) -> Self {
        let built_in = built_in::folders().map(|(name, files)| (name, files, true));
        let all = built_in.chain(own.into_iter().map(|(name, files)| (name, files, false)));
        let unread = |(name, files, is_built_in)| (name, Unread { files, is_built_in, folder: OnceLock::new() });
        Self { services: all.filter(|(name, ..)| !name.starts_with('_')).map(unread).collect() }
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        self.services.get(name).is_some_and(|it| it.is_built_in)
    }

    /// The files of service `name`, as they are.
    pub fn files(&self, name: &str) -> &[InputFile] {
        self.services.get(name).map_or(&[], |it| &it.files)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.services.keys().map(String::as_str)
    }

    /// The folder that compiles documents of this kind.
    pub fn for_kind(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        self.naming(api_version).into_iter().filter_map(|name| self.get(name, report)).find(|folder| {
            folder.header.document.as_ref().is_some_and(|it| it.api_version == api_version && it.kind == kind)
        })
    }

    /// The folder whose service a document of this kind declares without a ControlPlane.
    pub fn for_standalone(&self, api_version: &str, kind: &str, report: &mut Report) -> Option<&Folder> {
        self.naming(api_version).into_iter().filter_map(|name| self.get(name, report)).find(|folder| {
            folder.header.standalone.as_ref().is_some_and(|it| it.api_version == api_version && it.kind == kind)
        })
    }

    /// The API version and kind of every document that declares a service.
    pub fn document_kinds(&self) -> Vec<(&str, &str)> {
        let mut kinds = Vec::new();
        for header in
            self.names().filter_map(|name| self.get(name, &mut Report::default())).map(|folder| &folder.header)
        {
            kinds.extend(header.document.iter().map(|own| (own.api_version.as_str(), own.kind.as_str())));
            kinds.extend(header.standalone.iter().map(|own| (own.api_version.as_str(), own.kind.as_str())));
        }
        kinds
    }

    /// The services whose descriptor holds this text, which is known without parsing any.
    pub fn naming(&self, text: &str) -> Vec<&str> {
        let holds = move |file: &InputFile| {
            file.path.ends_with(MAIN) && str::from_utf8(&file.bytes).map_or(true, |content| content.contains(text))
        };
        self.services.iter().filter(|(_, it)| it.files.iter().any(holds)).map(|(name, _)| name.as_str()).collect()
    }

    /// The folder of service `name`. If there is one and it is broken, its problems go to `report`.
    pub fn get(&self, name: &str, report: &mut Report) -> Option<&Folder> {
        let unread = self.services.get(name)?;
        let read = || {
            let mut problems = Report::default();
            let folder = Folder::read(name, &unread.files, &mut problems);
            folder.filter(|_| !problems.has_errors()).ok_or_else(|| problems.sorted().into_iter().cloned().collect())
        };
        let folder = unread.folder.get_or_init(read).as_ref();
        folder.map_err(|problems| problems.iter().for_each(|problem| report.push(problem.clone()))).ok()
    }
}
