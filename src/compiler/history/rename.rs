//! Detects renamed environments. A rename is a new environment that has the plane of a removed one.

use std::collections::BTreeMap;

use super::{History, Lock, PlaneSummary};
use crate::compiler::parse::Spec;
use crate::syntax::diagnostic::Report;

/// The values that identify a plane, even if its environment is renamed.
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

    /// Whether this is the plane that `lock` recorded for `environment`.
    ///
    /// Without `spec.cluster`, a cluster has the name of its environment. If neither the old nor the new environment
    /// sets that field, the cluster is assumed to be renamed together with the environment.
    fn is_same_plane(&self, environment: &str, lock: &Lock) -> bool {
        let (old, new) = (lock.cluster(), self.cluster.as_deref());
        let is_same_cluster = old == new || old.unwrap_or(environment) == new.unwrap_or(&self.environment);
        !lock.allow_deletion && is_same_cluster && (&lock.name, &lock.namespace) == (&self.name, &self.namespace)
    }
}

impl History {
    /// If the plane's environment is new, returns the removed environment that had this plane before.
    /// If several match, one with the same region is preferred.
    pub fn former_name(&self, plane: &Identity) -> Option<&String> {
        if self.locks.contains_key(&plane.environment) {
            return None;
        }
        let removed =
            self.removed_environments().filter_map(|name| Some((name, self.read(name, &mut Report::default())?)));
        let candidates = removed.filter(|(name, lock)| plane.is_same_plane(name, lock));
        let region_differs = |lock: &Lock| lock.facts.get("region").is_none_or(|region| *region != plane.region);
        candidates.min_by_key(|(_, lock)| region_differs(lock)).map(|(name, _)| name)
    }

    /// Maps the old name of each renamed environment to its new name.
    pub fn renames<'a>(&'a self, compiled: &'a [PlaneSummary]) -> BTreeMap<&'a String, &'a String> {
        let rename =
            |PlaneSummary { plane, .. }: &'a PlaneSummary| Some((self.former_name(plane)?, &plane.environment));
        compiled.iter().rev().filter_map(rename).collect()
    }
}
