//! The table of services.

use crate::model::descriptor::{Catalog, Folder};
use crate::syntax::diagnostic::Report;

/// A folder that cannot be read has no row, and its problems go to `report`.
pub fn list(catalog: &Catalog, report: &mut Report) -> String {
    let row = |folder: &Folder| {
        let releases: Vec<_> = folder.header.releases.keys().map(ToString::to_string).collect();
        [
            folder.name.clone(),
            if catalog.is_built_in(&folder.name) { "built-in" } else { "project" }.to_owned(),
            folder.header.document.as_ref().map_or("ControlPlane", |document| &document.kind).to_owned(),
            if releases.is_empty() { "-".to_owned() } else { releases.join(",") },
            folder.header.summary.clone(),
        ]
    };
    let heading = ["NAME", "FROM", "KIND", "RELEASES", "SUMMARY"].map(str::to_owned);
    let folders = catalog.names().filter_map(|name| catalog.get(name, report));
    let rows: Vec<_> = [heading].into_iter().chain(folders.map(row)).collect();
    let [name_width, from_width, kind_width, releases_width] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[name, from, kind, releases, summary]: &[String; 5]| {
        format!("{name:name_width$}  {from:from_width$}  {kind:kind_width$}  {releases:releases_width$}  {summary}\n")
    };
    rows.iter().map(line).collect()
}
