//! Rules between the environments of a project.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::outside::{self, Use};
use super::{History, Identity, Lock};
use crate::compiler::parse::Spec;
use crate::compiler::resolve::Plane;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::source::Source;

/// A namespace that a plane uses, and no other may.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Claim {
    /// Absent for the cluster that is named like the environment, so that renaming that changes no lock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cluster: Option<String>,
    pub(super) namespace: String,
}

/// What the other environments need to know of one.
pub struct PlaneSummary {
    pub(super) plane: Identity,
    claims: BTreeMap<Claim, Place>,
    outside: BTreeMap<String, Use>,
}

pub fn claims(spec: &Spec, plane: &Plane) -> BTreeMap<Claim, Place> {
    let home = &spec.environment.spec.cluster;
    let own = Claim { cluster: home.clone(), namespace: plane.namespace.to_owned() };
    let mut claims = BTreeMap::from([(own, spec.plane_document.at("metadata.namespace"))]);
    // A tenant may register with several planes from one namespace.
    for declared in spec.declarations().filter(|it| it.is_in_plane()) {
        let Some(service) = plane.services.iter().find(|service| service.key() == declared.key) else { continue };
        let cluster = declared.text("targetClusterRef.name").map(str::to_owned).or_else(|| home.clone());
        let claim = Claim { cluster, namespace: service.namespace.clone() };
        claims.entry(claim).or_insert_with(|| declared.at("namespace.name"));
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

/// By environment.
type Verdicts = BTreeMap<String, Report>;

impl History {
    /// Judges the environments that were compiled against each other. The rest count as their locks describe them.
    /// Those that are gone get a verdict `with_gone`, or if all others were asked for.
    pub fn judge_fleet(&self, asked: &[String], compiled: &[PlaneSummary], with_gone: bool) -> Verdicts {
        let mut verdicts = Verdicts::new();
        let others = self.present.iter().filter(|name| !asked.contains(name));
        let locked: Vec<_> = others.filter_map(|name| Some((name, self.read(name, &mut Report::default())?))).collect();
        shared_namespaces(&locked, compiled, &mut verdicts);
        shared_outside(&locked, compiled, &mut verdicts);
        if with_gone || asked.len() == self.present.len() {
            self.judge_gone(asked, compiled, &mut verdicts);
        }
        verdicts
    }

    /// Whether the only new environments are not among `asked`. One of them may be a vanished one under another name.
    pub fn may_be_renamed_beyond(&self, asked: &[String]) -> bool {
        let has_new = |names: &[String]| names.iter().any(|name| !self.locks.contains_key(name));
        has_new(&self.present) && !has_new(asked)
    }

    fn judge_gone(&self, asked: &[String], compiled: &[PlaneSummary], verdicts: &mut Verdicts) {
        let is_compiled = |name: &String| compiled.iter().any(|standing| standing.plane.environment == *name);
        // A new environment that has errors may be an old one under another name.
        if asked.iter().any(|name| !self.locks.contains_key(name) && !is_compiled(name)) {
            return;
        }
        let renames = self.renames(compiled);
        for environment in self.gone().filter(|name| !renames.contains_key(name)) {
            let report = verdicts.entry(environment.clone()).or_default();
            let Some(Lock { name, allow_deletion: false, .. }) = self.read(environment, report) else { continue };
            let place = Source::new(&format!("environments/{environment}"), "").span(0..0);
            let message = format!("this change drops the environment `{environment}`, and with it the plane `{name}`");
            let help = "bring it back and set `spec.allowDeletion: true` in its Environment; once that is merged, \
                        the folder can go";
            report.add(Code::Dropped, place, message, help);
        }
    }
}

fn shared_namespaces(locked: &[(&String, &Lock)], compiled: &[PlaneSummary], verdicts: &mut Verdicts) {
    let mut holders = BTreeMap::<_, BTreeSet<_>>::new();
    let from_locks = locked.iter().flat_map(|(name, lock)| lock.claims.iter().map(move |claim| (*name, claim)));
    let from_specs =
        compiled.iter().flat_map(|one| one.claims.keys().map(move |claim| (&one.plane.environment, claim)));
    for (environment, claim) in from_locks.chain(from_specs) {
        holders.entry(claim.of(environment)).or_default().insert(environment);
    }
    for PlaneSummary { plane: Identity { environment, .. }, claims, .. } in compiled {
        for (claim, place) in claims {
            let (cluster, namespace) = claim.of(environment);
            let Some(rival) = holders[&(cluster, namespace)].iter().find(|holder| **holder != environment) else {
                continue;
            };
            let message =
                format!("the environment `{rival}` uses the namespace `{namespace}` of the cluster `{cluster}` too");
            let help = "give each plane namespaces of its own, or correct `spec.cluster` in the Environment";
            verdicts.entry(environment.clone()).or_default().add(Code::NamespaceClaimed, place.clone(), message, help);
        }
    }
}

fn shared_outside(locked: &[(&String, &Lock)], compiled: &[PlaneSummary], verdicts: &mut Verdicts) {
    let mut users: BTreeMap<_, _> =
        locked.iter().flat_map(|(name, lock)| lock.outside.iter().map(|what| (what, *name))).collect();
    for PlaneSummary { plane: Identity { environment, .. }, outside, .. } in compiled {
        let report = verdicts.entry(environment.clone()).or_default();
        for (what, Use { place, help }) in outside {
            let first = *users.entry(what).or_insert(environment);
            // Two planes in one namespace share all of this, and have their error.
            if first != environment && !report.has(Code::NamespaceClaimed) {
                report.add(
                    Code::SharedStore,
                    place.clone(),
                    format!("`{first}` and `{environment}` both use {what}"),
                    *help,
                );
            }
        }
    }
}

impl Claim {
    /// The cluster and the namespace.
    fn of<'a>(&'a self, environment: &'a str) -> (&'a str, &'a str) {
        (self.cluster.as_deref().unwrap_or(environment), &self.namespace)
    }
}
