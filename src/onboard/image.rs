//! The first layer: what the image of each release is built from.

use super::point::{Layer, Point, PullRequest, todo_unless};
use super::{Candidate, requirements};
use crate::model::Release;
use crate::model::descriptor::{ConfigFormat, Folder, MAIN};
use crate::syntax::diagnostic::Report;

/// If the service needs no image that is built from Python packages, returns the reason.
pub fn why_not_built(folder: &Folder) -> Option<String> {
    match (&folder.header.image, folder.follows()) {
        _ if !folder.header.releases.is_empty() => None,
        _ if folder.header.added_by.is_some() => Some("it runs the identity service's image".to_owned()),
        (Some(image), _) if folder.has_own_version() => Some(format!("it runs `{image}` in every release")),
        _ if folder.has_own_version() => Some("the spec names its image, which serves every release".to_owned()),
        (_, Some(leader)) => Some(format!("its image follows the release of {leader}")),
        _ if folder.header.document.is_some() && !folder.has("workloads") => Some("it runs no pod".to_owned()),
        _ => None,
    }
}

pub fn points(candidate: &Candidate, report: &mut Report) -> Vec<Point> {
    match why_not_built(candidate.folder) {
        Some(reason) => {
            let pull_request = PullRequest(Layer::Image, "Name the image".to_owned());
            vec![pull_request.point(reason, candidate.path(MAIN), None)]
        }
        None => candidate.releases.iter().flat_map(|release| of_release(candidate, *release, report)).collect(),
    }
}

fn of_release(candidate: &Candidate, release: Release, report: &mut Report) -> Vec<Point> {
    let pull_request = PullRequest(Layer::Image, format!("Build the image of {release}"));
    let (package, constraints) =
        (candidate.folder.package(release), requirements::constraints(candidate, release, report));
    let constraints_path = candidate.path(&requirements::constraints_file(release));
    let pin_todo =
        todo_unless(package.is_some(), format!("add `\"{release}\": {{package: NAME==VERSION}}` under `releases`"));
    let constraints_todo = match (package, &constraints) {
        (_, None) => {
            Some(format!("save OpenStack's upper-constraints.txt of {release} here, or the output of `pip freeze`"))
        }
        (None, _) => Some("pin the package first".to_owned()),
        (Some(package), Some(constraints)) => {
            todo_unless(requirements::check_pins(package, constraints, report), "a constraint conflicts with a pin")
        }
    };
    let mut points = vec![
        pull_request.point(format!("{release} has a package pin"), candidate.path(MAIN), pin_todo),
        pull_request.point(
            format!("{release} has constraints that allow its pins"),
            constraints_path,
            constraints_todo,
        ),
    ];
    if candidate.folder.config_format() == Some(ConfigFormat::Oslo) {
        let how = "`forgec service catalog-script --help` says how";
        let todo = match (candidate.folder.options.get(release), package) {
            (None | Some(Err(_)), _) => Some(format!("generate it in the image; {how}")),
            (Some(Ok(list)), package) => {
                let is_current = package.is_some_and(|pin| pin.package == list.package);
                let todo = format!("it was generated from `{}`, which is not the pin; {how}", list.package);
                todo_unless(is_current, todo)
            }
        };
        let file = candidate.path(&format!("catalogs/{release}.json"));
        points.push(pull_request.point(format!("{release} has an option catalog"), file, todo));
    }
    points
}
