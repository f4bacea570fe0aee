//! Rules that involve several environments of a project.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::outside::{self, Use};
use super::{History, Identity, Lock};
use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::source::Source;

/// A namespace that a plane uses, and that no other plane may use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Claim {
    /// `None` means the cluster with the environment's name, so that renaming the environment does not change the lock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cluster: Option<String>,
    pub(super) namespace: String,
}

/// The parts of a plane that are compared with the other environments.
pub struct PlaneSummary {
    pub(super) plane: Identity,
    claims: BTreeMap<Claim, Place>,
    outside: BTreeMap<String, Use>,
}

pub fn claims(spec: &Spec, plane: &Plane) -> BTreeMap<Claim, Place> {
    let plane_cluster = &spec.environment.spec.cluster;
    let own = Claim { cluster: plane_cluster.clone(), namespace: plane.namespace.to_owned() };
    let mut claims = BTreeMap::from([(own, spec.plane_document.at("metadata.namespace"))]);
    // Separate documents claim no namespace, because a tenant may register with several planes from one namespace.
    for declared in spec.declarations().filter(|declared| declared.is_in_plane()) {
        let Some(service) = plane.service(&declared.key) else { continue };
        let cluster = declared.text("targetClusterRef.name").map(str::to_owned).or_else(|| plane_cluster.clone());
        let claim = Claim { cluster, namespace: service.namespace.clone() };
        claims.entry(claim).or_insert_with(|| declared.at("namespace.name"));
    }
    for region in &plane.regions {
        let claim = Claim { cluster: plane_cluster.clone(), namespace: region.namespace.clone() };
        claims.insert(claim, spec.plane_document.at("metadata.namespace"));
    }
    claims
}

impl PlaneSummary {
    pub fn new(spec: &Spec, plane: &Plane) -> Option<Self> {
        let is_known = !spec.plane_document.is_refused(&"metadata".into());
        is_known.then(|| Self {
            plane: Identity::new(spec),
            claims: claims(spec, plane),
            outside: outside::uses(spec, plane),
        })
    }
}

/// The diagnostics of each environment, by its name.
type Reports = BTreeMap<String, Report>;

impl History {
    /// Checks the compiled environments for conflicts with all others. For an environment that is not `selected`, its
    /// lock is used. Removed environments are checked if `with_removed` is set, or if every environment is selected.
    pub fn check_environments(&self, selected: &[String], compiled: &[PlaneSummary], with_removed: bool) -> Reports {
        let mut reports = Reports::new();
        let others = self.present.iter().filter(|name| !selected.contains(name));
        let locked: Vec<_> = others.filter_map(|name| Some((name, self.read(name, &mut Report::default())?))).collect();
        shared_namespaces(&locked, compiled, &mut reports);
        shared_outside(&locked, compiled, &mut reports);
        if with_removed || selected.len() == self.present.len() {
            self.check_removed(selected, compiled, &mut reports);
        }
        reports
    }

    /// Whether there are new environments, and none of them is `selected`. One of them may be a removed environment
    /// under a new name.
    pub fn may_be_renamed_outside(&self, selected: &[String]) -> bool {
        let has_new = |names: &[String]| names.iter().any(|name| !self.locks.contains_key(name));
        has_new(&self.present) && !has_new(selected)
    }

    fn check_removed(&self, selected: &[String], compiled: &[PlaneSummary], reports: &mut Reports) {
        let is_compiled = |name: &String| compiled.iter().any(|summary| summary.plane.environment == *name);
        // A new environment that has errors may be an old one under another name.
        if selected.iter().any(|name| !self.locks.contains_key(name) && !is_compiled(name)) {
            return;
        }
        let renames = self.renames(compiled);
        for environment in self.removed_environments().filter(|name| !renames.contains_key(name)) {
            let report = reports.entry(environment.clone()).or_default();
            let Some(Lock { name, allow_deletion: false, .. }) = self.read(environment, report) else { continue };
            let place = Source::new(&format!("environments/{environment}"), "").span(0..0);
            let message = format!("this change drops the environment `{environment}`, and with it the plane `{name}`");
            let help = "bring it back and set `spec.allowDeletion: true` in its Environment; once that is merged, \
                        you can delete the folder";
            report.add(Code::Dropped, place, message, help);
        }
    }
}

fn shared_namespaces(locked: &[(&String, &Lock)], compiled: &[PlaneSummary], reports: &mut Reports) {
    let mut claimants = BTreeMap::<_, BTreeSet<_>>::new();
    let from_locks = locked.iter().flat_map(|(name, lock)| lock.claims.iter().map(move |claim| (*name, claim)));
    let from_specs =
        compiled.iter().flat_map(|summary| summary.claims.keys().map(move |claim| (&summary.plane.environment, claim)));
    for (environment, claim) in from_locks.chain(from_specs) {
        claimants.entry(claim.cluster_and_namespace(environment)).or_default().insert(environment);
    }
    for PlaneSummary { plane: Identity { environment, .. }, claims, .. } in compiled {
        for (claim, place) in claims {
            let (cluster, namespace) = claim.cluster_and_namespace(environment);
            let Some(other) = claimants[&(cluster, namespace)].iter().find(|claimant| **claimant != environment) else {
                continue;
            };
            let message =
                format!("the environment `{other}` uses the namespace `{namespace}` of the cluster `{cluster}` too");
            let help = "give each plane namespaces of its own, or correct `spec.cluster` in the Environment";
            reports.entry(environment.clone()).or_default().add(Code::NamespaceClaimed, place.clone(), message, help);
        }
    }
}

fn shared_outside(locked: &[(&String, &Lock)], compiled: &[PlaneSummary], reports: &mut Reports) {
    let mut users: BTreeMap<_, _> =
        locked.iter().flat_map(|(name, lock)| lock.outside.iter().map(|resource| (resource, *name))).collect();
    for PlaneSummary { plane: Identity { environment, .. }, outside, .. } in compiled {
        let report = reports.entry(environment.clone()).or_default();
        for (resource, Use { place, help }) in outside {
            let first = *users.entry(resource).or_insert(environment);
            // Two planes in the same namespace share all of these resources, and that error is already reported.
            if first != environment && !report.has(Code::NamespaceClaimed) {
                let message = format!("`{first}` and `{environment}` both use {resource}");
                report.add(Code::SharedStore, place.clone(), message, *help);
            }
        }
    }
}

impl Claim {
    fn cluster_and_namespace<'a>(&'a self, environment: &'a str) -> (&'a str, &'a str) {
        (self.cluster.as_deref().unwrap_or(environment), &self.namespace)
    }
}
