//! The fourth layer: how the rendered service fits into a plane.

use super::Candidate;
use super::example::{Failure, Trial};
use super::point::{Layer, Point, PullRequest, todo_unless};
use crate::compiler::resolve::Service;
use crate::kubernetes;
use crate::kubernetes::object::{Object, text};
use crate::model::descriptor::MAIN;
use crate::platform::korc;

/// The name that `init` and CobaltCore's guides give a plane. It cannot be changed to make room for a service.
const USUAL_NAME: &str = "controlplane";
const INTERFACES: [&str; 2] = ["public", "internal"];

/// What the checks of this layer need to know about one render of the example.
pub struct Facts {
    /// The longest name that the plane or the document can have, and the object that sets that limit.
    name_limit: Option<(usize, String)>,
    /// A message for each interface that a row of Keystone's catalog lacks.
    missing_endpoints: Vec<String>,
}

impl Facts {
    pub fn of(service: &Service, objects: &[&Object]) -> Self {
        let room = |object: &&Object| {
            let rest = object.stem.strip_prefix(service.document_name)?;
            Some((kubernetes::name_limit(object).saturating_sub(rest.len()), format!("{} NAME{rest}", object.kind())))
        };
        let rows = |kind| objects.iter().filter(move |object| korc::OPERATOR.owns(object) && object.kind() == kind);
        let mut missing_endpoints = Vec::new();
        for row in rows("Service") {
            let resources = rows("Endpoint").map(|endpoint| &endpoint.body["spec"]["resource"]);
            let endpoints = resources.filter(|resource| resource["serviceRef"] == row.name());
            let present: Vec<_> = endpoints.map(|resource| text(&resource["interface"])).collect();
            for interface in INTERFACES.iter().filter(|interface| !present.contains(interface)) {
                missing_endpoints.push(format!("the row `{}` has no {interface} Endpoint", row.name()));
            }
        }
        Self { name_limit: objects.iter().filter_map(room).min(), missing_endpoints }
    }
}

pub fn points(candidate: &Candidate, trials: &[Trial]) -> Vec<Point> {
    let (folder, main) = (candidate.folder, || candidate.path(MAIN));
    let pull_request = PullRequest(Layer::Integration, "Fit it into a plane".to_owned());
    let in_any_release = |fault: fn(&Facts) -> Option<String>| {
        let unknown = || Some("the example has to render first".to_owned());
        trials.iter().find_map(|(_, trial)| trial.as_ref().map_or_else(|_| unknown(), fault))
    };
    let refused = trials.iter().find_map(|(_, trial)| match trial {
        Err(Failure::NameTooLong(help)) => Some(help.clone()),
        _ => None,
    });
    let name_todo = refused.or_else(|| {
        in_any_release(|facts| {
            let (room, object) = facts.name_limit.as_ref().filter(|(room, _)| *room < USUAL_NAME.len())?;
            Some(format!("shorten a name: the {object} leaves only {room} characters for NAME"))
        })
    });
    let mut points =
        vec![pull_request.point(format!("its names leave room for one as long as `{USUAL_NAME}`"), main(), name_todo)];

    let has_row = folder.header.catalog.is_some();
    let is_served = !has_row || folder.serves_api();
    let unserved = todo_unless(is_served, "the internal URL leads to the workload `api`; add that, with a `port`");
    let url_todo = unserved.or_else(|| in_any_release(|facts| facts.missing_endpoints.first().cloned()));
    points.push(pull_request.point("no catalog row lacks its public or its internal URL", main(), url_todo));
    if has_row && !folder.is_identity() {
        let todo = todo_unless(folder.has("account"), "add `account: {roles: [service]}`");
        points.push(pull_request.point("its API has an account to validate tokens with", main(), todo));
    }
    points
}
