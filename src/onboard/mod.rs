//! Onboarding a service: its first files, what it still lacks, and what is generated from its folder.

mod containerfile;
mod example;
mod image;
mod integration;
mod list;
mod page;
mod plan;
mod point;
mod profile;
mod requirements;
mod workload;

pub use containerfile::containerfile;
pub use list::list;
pub use page::page;
pub use plan::plan;
pub use point::checklist;
pub use profile::first_files;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::Release;
use crate::model::descriptor::{Catalog, Folder};
use crate::syntax::diagnostic::Report;
use crate::syntax::source::Source;
use point::Point;

pub const CATALOG_SCRIPT: &str = include_str!("option_catalog.py");

/// A service whose descriptor can be read, however little it says yet.
pub struct Candidate<'a> {
    catalog: &'a Catalog,
    folder: &'a Folder,
    name: &'a str,
    /// Its own releases and the identity service's, since a plane can be at any of those.
    releases: BTreeSet<Release>,
}

impl<'a> Candidate<'a> {
    pub fn read(catalog: &'a Catalog, name: &str, report: &mut Report) -> Option<Self> {
        let folder = catalog.get(name, report)?;
        let others = catalog.naming("identity").into_iter().filter_map(|it| catalog.get(it, &mut Report::default()));
        let known = others.filter(|it| it.is_identity()).chain([folder]).flat_map(|it| it.header.releases.keys());
        let releases = known.copied().chain([Release::FLOOR]).collect();
        Some(Self { catalog, folder, name: &folder.name, releases })
    }

    /// A file of its folder, as a path in the project.
    fn path(&self, file: &str) -> String {
        format!("services/{}/{file}", self.name)
    }

    /// `None` if the file is not there, or is not text, which `report` then says.
    fn source(&self, file: &str, report: &mut Report) -> Option<Arc<Source>> {
        Source::decode(self.catalog.files(self.name).iter().find(|it| it.path == self.path(file))?, report)
    }
}

/// Every touch point, layer by layer. The diagnostics behind the open ones go to `report`.
pub fn survey(candidate: &Candidate, report: &mut Report) -> Vec<Point> {
    let trials = example::trials(candidate, report);
    let layers = [
        profile::points(candidate),
        image::points(candidate, report),
        workload::points(candidate),
        example::points(candidate, &trials),
        integration::points(candidate, &trials),
        page::points(candidate),
    ];
    layers.into_iter().flatten().collect()
}
