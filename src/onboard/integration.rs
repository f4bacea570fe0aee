//! The fourth layer: how the rendered service fits into a plane.

use super::Candidate;
use super::example::{Failure, Trial};
use super::point::{Change, Layer, Point, unless};
use crate::compiler::resolve::Service;
use crate::kubernetes;
use crate::kubernetes::object::{Object, text};
use crate::model::descriptor::MAIN;
use crate::platform::korc;

/// The name that `init` and CobaltCore's guides give a plane. It cannot be changed to make room for a service.
const USUAL_NAME: &str = "controlplane";
const INTERFACES: [&str; 2] = ["public", "internal"];

/// What one render shows.
pub struct Facts {
    /// The longest name that the plane or the document can have, and the object that sets that limit.
    tightest: Option<(usize, String)>,
    /// Each catalog row that lacks an interface, with that interface.
    gaps: Vec<String>,
}

impl Facts {
    pub fn of(service: &Service, objects: &[&Object]) -> Self {
        let suffix = match &service.folder.header.document {
            Some(kind) => kind.suffix.clone(),
            None => format!("-{}", service.folder.name),
        };
        let document_name = service.name.strip_suffix(&suffix).unwrap_or(&service.name);
        let room = |object: &&Object| {
            let rest = object.stem.strip_prefix(document_name)?;
            Some((kubernetes::name_limit(object).saturating_sub(rest.len()), format!("{} NAME{rest}", object.kind())))
        };
        let rows = |kind| objects.iter().filter(move |it| korc::OPERATOR.owns(it) && it.kind() == kind);
        let mut gaps = Vec::new();
        for row in rows("Service") {
            let endpoints =
                rows("Endpoint").map(|it| &it.body["spec"]["resource"]).filter(|it| it["serviceRef"] == row.name());
            let present: Vec<_> = endpoints.map(|it| text(&it["interface"])).collect();
            let missing = INTERFACES.iter().filter(|interface| !present.contains(interface));
            gaps.extend(missing.map(|interface| format!("the row `{}` has no {interface} Endpoint", row.name())));
        }
        Self { tightest: objects.iter().filter_map(room).min(), gaps }
    }
}

pub fn points(candidate: &Candidate, trials: &[Trial]) -> Vec<Point> {
    let (folder, main) = (candidate.folder, || candidate.path(MAIN));
    let change = Change(Layer::Integration, "Fit it into a plane".to_owned());
    let in_any_release = |fault: fn(&Facts) -> Option<String>| {
        let unknown = || Some("the example has to render first".to_owned());
        trials.iter().find_map(|(_, trial)| trial.as_ref().map_or_else(|_| unknown(), fault))
    };
    let refused = trials
        .iter()
        .find_map(|(_, it)| if let Err(Failure::NameTooLong(why)) = it { Some(why.clone()) } else { None });
    let budget = refused.or_else(|| {
        in_any_release(|facts| {
            let (room, object) = facts.tightest.as_ref().filter(|(room, _)| *room < USUAL_NAME.len())?;
            Some(format!("shorten a name: the {object} leaves only {room} characters for NAME"))
        })
    });
    let mut points =
        vec![change.point(format!("its names leave room for one as long as `{USUAL_NAME}`"), main(), budget)];

    let has_row = folder.header.catalog.is_some();
    let is_served = !has_row || folder.serves_api();
    let unserved = unless(is_served, "the internal URL leads to the workload `api`; add that, with a `port`");
    let gaps = unserved.or_else(|| in_any_release(|facts| facts.gaps.first().cloned()));
    points.push(change.point("no catalog row lacks its public or its internal URL", main(), gaps));
    if has_row && !folder.is_identity() {
        let todo = unless(folder.has("account"), "add `account: {roles: [service]}`");
        points.push(change.point("its API has an account to validate tokens with", main(), todo));
    }
    points
}
