//! Which new environment holds the plane of one that is gone.

use std::collections::BTreeMap;

use super::{History, Lock, PlaneSummary};
use crate::compiler::parse::Spec;
use crate::syntax::diagnostic::Report;

/// What makes a plane the same plane, whatever its environment is called.
pub struct Identity {
    pub environment: String,
    name: String,
    namespace: String,
    cluster: Option<String>,
    region: String,
}

impl Identity {
    pub fn new(spec: &Spec) -> Self {
        Self {
            environment: spec.name.clone(),
            name: spec.plane.metadata.name.clone(),
            namespace: spec.plane.metadata.namespace.clone(),
            cluster: spec.environment.spec.cluster.clone(),
            region: spec.plane.spec.region.clone(),
        }
    }

    /// A cluster that is not named goes by its environment's name. If neither side names it, it is renamed too.
    fn continues(&self, environment: &str, lock: &Lock) -> bool {
        let (old, new) = (lock.cluster(), self.cluster.as_deref());
        let is_same_cluster = old == new || old.unwrap_or(environment) == new.unwrap_or(&self.environment);
        !lock.allow_deletion && is_same_cluster && (&lock.name, &lock.namespace) == (&self.name, &self.namespace)
    }
}

impl History {
    /// The environment that had this plane before, if the plane's own is new. Among several, the region decides.
    pub fn former_name(&self, plane: &Identity) -> Option<&String> {
        if self.locks.contains_key(&plane.environment) {
            return None;
        }
        let gone = self.gone().filter_map(|name| Some((name, self.read(name, &mut Report::default())?)));
        let candidates = gone.filter(|(name, lock)| plane.continues(name, lock));
        let has_moved = |lock: &Lock| lock.facts.get("region").is_none_or(|region| *region != plane.region);
        candidates.min_by_key(|(_, lock)| has_moved(lock)).map(|(name, _)| name)
    }

    /// The new name of each renamed environment, by its old one.
    pub fn renames<'a>(&'a self, compiled: &'a [PlaneSummary]) -> BTreeMap<&'a String, &'a String> {
        let rename =
            |PlaneSummary { plane, .. }: &'a PlaneSummary| Some((self.former_name(plane)?, &plane.environment));
        compiled.iter().rev().filter_map(rename).collect()
    }
}
