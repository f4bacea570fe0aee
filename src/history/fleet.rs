//! Rules between the environments of a project.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{History, Lock};
use crate::diagnostic::{Code, Place, Report};
use crate::parse::Spec;
use crate::resolve::Plane;
use crate::source::Source;

/// A namespace that a plane uses, and no other may.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Claim {
    /// Absent for the cluster that is named like the environment, so that renaming that changes no lock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cluster: Option<String>,
    namespace: String,
}

/// What the other environments need to know of one.
pub struct Standing {
    environment: String,
    plane: (String, String),
    claims: BTreeMap<Claim, Place>,
    /// The URL of its secrets, unless that means another server in each cluster.
    store: Option<(String, Place)>,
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

impl Standing {
    pub fn new(spec: &Spec, plane: &Plane) -> Option<Self> {
        let identity = (plane.name.to_owned(), plane.namespace.to_owned());
        let is_known = !spec.plane_document.is_refused(&"metadata".into());
        let bao = &plane.settings.open_bao;
        let url = format!("{}/{}", bao.address.trim_end_matches('/'), bao.kv_mount);
        let store = (!bao.is_cluster_local()).then(|| (url, spec.environment_document.at("spec.openBao.kvMount")));
        is_known.then(|| Self { environment: spec.name.clone(), plane: identity, claims: claims(spec, plane), store })
    }
}

impl History {
    /// Judges the environments that were compiled against each other. The rest count as their locks describe them.
    /// The verdicts are by environment. Those that are gone get one `with_gone`, or if all others were asked for.
    pub fn judge_fleet(&self, asked: &[String], compiled: &[Standing], with_gone: bool) -> BTreeMap<String, Report> {
        let mut verdicts = BTreeMap::<_, Report>::new();
        let others = self.present.iter().filter(|name| !asked.contains(name));
        let locked = others.filter_map(|name| Some((name, self.read(name, &mut Report::default())?)));
        let mut holders = BTreeMap::<(&str, &str), BTreeSet<&str>>::new();
        let from_locks = locked.flat_map(|(name, lock)| lock.claims.iter().map(move |claim| (name, claim)));
        let from_specs = compiled.iter().flat_map(|it| it.claims.keys().map(move |claim| (&it.environment, claim)));
        for (environment, claim) in from_locks.chain(from_specs) {
            holders.entry(claim.of(environment)).or_default().insert(environment);
        }
        for Standing { environment, claims, .. } in compiled {
            for (claim, place) in claims {
                let (cluster, namespace) = claim.of(environment);
                let mut rivals = holders.get(&(cluster, namespace)).into_iter().flatten();
                let Some(rival) = rivals.find(|holder| *holder != environment) else { continue };
                let message = format!(
                    "the environment `{rival}` uses the namespace `{namespace}` of the cluster `{cluster}` too"
                );
                let help = "give each plane namespaces of its own, or correct `spec.cluster` in the Environment";
                verdicts.entry(environment.clone()).or_default().add(
                    Code::NamespaceClaimed,
                    place.clone(),
                    message,
                    help,
                );
            }
        }
        shared_stores(compiled, &mut verdicts);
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

    fn judge_gone(&self, asked: &[String], compiled: &[Standing], verdicts: &mut BTreeMap<String, Report>) {
        let is_new = |name: &String| !self.locks.contains_key(name);
        let mut new: Vec<_> = compiled.iter().filter(|it| is_new(&it.environment)).map(|it| &it.plane).collect();
        // A new environment that has errors may be an old one under another name.
        if new.len() < asked.iter().filter(|name| is_new(name)).count() {
            return;
        }
        for environment in self.gone() {
            let report = verdicts.entry(environment.clone()).or_default();
            let Some(Lock { name, namespace, allow_deletion: false, .. }) = self.read(environment, report) else {
                continue;
            };
            if let Some(renamed) = new.iter().position(|plane| (&plane.0, &plane.1) == (name, namespace)) {
                new.swap_remove(renamed);
                continue;
            }
            let place = Source::new(&format!("environments/{environment}"), "").span(0..0);
            let message = format!("this change drops the environment `{environment}`, and with it the plane `{name}`");
            let help = "bring it back and set `spec.allowDeletion: true` in its Environment; once that is merged, \
                        the folder can go";
            report.add(Code::Dropped, place, message, help);
        }
    }
}

fn shared_stores(compiled: &[Standing], verdicts: &mut BTreeMap<String, Report>) {
    let mut users = BTreeMap::new();
    for Standing { environment, plane: (_, namespace), store, .. } in compiled {
        let Some((url, place)) = store else { continue };
        let first = *users.entry((url, namespace)).or_insert(environment);
        if first != environment {
            let message = format!("`{first}` and `{environment}` both keep the secrets of `{namespace}` in {url}");
            let help = "give each of them its own `spec.openBao.kvMount` and `authMount`, or its own namespace";
            verdicts.entry(environment.clone()).or_default().add(Code::SharedStore, place.clone(), message, help);
        }
    }
}

impl Claim {
    /// The cluster and the namespace.
    fn of<'a>(&'a self, environment: &'a str) -> (&'a str, &'a str) {
        (self.cluster.as_deref().unwrap_or(environment), &self.namespace)
    }
}
