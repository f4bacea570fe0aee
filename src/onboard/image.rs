//! The first layer: what the image of each release is built from.

use super::point::{Change, Layer, Point, unless};
use super::{Candidate, requirements};
use crate::model::Release;
use crate::model::descriptor::{ConfigFormat, Folder, MAIN};
use crate::syntax::diagnostic::Report;

/// Why the folder has no Python packages to build an image from, if it needs none.
pub fn built_elsewhere(folder: &Folder) -> Option<String> {
    match (&folder.header.image, folder.follows()) {
        _ if !folder.header.releases.is_empty() => None,
        (Some(image), _) if folder.has_own_version() => Some(format!("it runs `{image}` in every release")),
        _ if folder.has_own_version() => Some("the spec names its image, which serves every release".to_owned()),
        (_, Some(leader)) => Some(format!("its image follows the release of {leader}")),
        _ if folder.header.document.is_some() && !folder.has("workloads") => Some("it runs no pod".to_owned()),
        _ => None,
    }
}

pub fn points(candidate: &Candidate, report: &mut Report) -> Vec<Point> {
    match built_elsewhere(candidate.folder) {
        Some(how) => vec![Change(Layer::Image, "Name the image".to_owned()).point(how, candidate.path(MAIN), None)],
        None => candidate.releases.iter().flat_map(|release| of_release(candidate, *release, report)).collect(),
    }
}

fn of_release(candidate: &Candidate, release: Release, report: &mut Report) -> Vec<Point> {
    let change = Change(Layer::Image, format!("Build the image of {release}"));
    let (package, constraints) =
        (candidate.folder.package(release), requirements::constraints(candidate, release, report));
    let constraints_path = candidate.path(&requirements::constraints_file(release));
    let pin = unless(package.is_some(), format!("add `\"{release}\": {{package: NAME==VERSION}}` under `releases`"));
    let limits = match (package, &constraints) {
        (_, None) => Some(format!("save OpenStack's upper-constraints.txt of {release} here, or a freeze")),
        (None, _) => Some("pin the package first".to_owned()),
        (Some(package), Some(constraints)) => {
            unless(requirements::agree(package, constraints, report), "a constraint conflicts with a pin")
        }
    };
    let mut points = vec![
        change.point(format!("{release} has a package pin"), candidate.path(MAIN), pin),
        change.point(format!("{release} has constraints that allow its pins"), constraints_path, limits),
    ];
    if candidate.folder.config_format() == Some(ConfigFormat::Oslo) {
        let how = "`forgec service catalog-script --help` says how";
        let todo = match (candidate.folder.options.get(release), package) {
            (None | Some(Err(_)), _) => Some(format!("generate it in the image; {how}")),
            (Some(Ok(list)), package) => {
                let is_current = package.is_some_and(|it| it.package == list.package);
                unless(is_current, format!("it was generated from `{}`, which is not the pin; {how}", list.package))
            }
        };
        let file = candidate.path(&format!("catalogs/{release}.json"));
        points.push(change.point(format!("{release} has an option catalog"), file, todo));
    }
    points
}
