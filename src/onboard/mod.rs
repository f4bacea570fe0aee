//! Helps to add a new service. This is the work behind `forgec service`.
//!
//! This module holds the files that a new service starts with, the checklist of what it still lacks, and the texts that
//! are generated from its folder: the Containerfile, the reference page and the tracking issue. The checklist consists
//! of touch points, which are grouped into layers.
//!
//! It may not know the disk, git or the command line: it reads service folders through a [`Catalog`], and returns text.
//! It may not know any particular service either, apart from the role of the identity service.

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
pub use profile::starter_files;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::Release;
use crate::model::descriptor::{Catalog, Folder};
use crate::syntax::diagnostic::Report;
use crate::syntax::source::Source;
use point::Point;

pub const CATALOG_SCRIPT: &str = include_str!("option_catalog.py");

/// A service that is being onboarded. Its descriptor can be read, but may be incomplete.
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
        let mentions_identity = catalog.services_containing("identity").into_iter();
        let others = mentions_identity.filter_map(|other| catalog.get(other, &mut Report::default()));
        let folders = others.filter(|other| other.is_identity()).chain([folder]);
        let known = folders.flat_map(|folder| folder.header.releases.keys());
        let releases = known.copied().chain([Release::OLDEST_SUPPORTED]).collect();
        Some(Self { catalog, folder, name: &folder.name, releases })
    }

    /// The path of a file of the service's folder, relative to the project.
    fn path(&self, file: &str) -> String {
        format!("services/{}/{file}", self.name)
    }

    /// Returns `None` if the file is missing or is not text. A file that is not text also gets a diagnostic.
    fn source(&self, file: &str, report: &mut Report) -> Option<Arc<Source>> {
        Source::decode(self.catalog.files(self.name).iter().find(|input| input.path == self.path(file))?, report)
    }
}

/// Checks every touch point, layer by layer. The diagnostics that explain the open ones are added to `report`.
pub fn touch_points(candidate: &Candidate, report: &mut Report) -> Vec<Point> {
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
