//! Changes that will not apply.

use serde_json::Value;

use super::is_applied;
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::diff::fields::FieldChange;
use crate::diff::pair::Pair;
use crate::diff::snapshot::flux_policy;
use crate::diff::words::{code, listed, phrase};
use crate::object::Object;
use crate::scalar::quantity;

const MARIADB: &str = "k8s.mariadb.com";
const KORC: &str = "openstack.k-orc.cloud";
const RBAC: &str = "rbac.authorization.k8s.io";

/// By group and kind, the fields that the API server or an operator's webhook lets nobody change.
const IMMUTABLE: [(&str, &str, &[&str]); 18] = [
    ("", "PersistentVolumeClaim", &["spec.storageClassName", "spec.accessModes", "spec.volumeMode", "spec.selector"]),
    ("", "Secret", &["type"]),
    ("", "Service", &["spec.clusterIP"]),
    ("apps", "DaemonSet", &["spec.selector"]),
    ("apps", "Deployment", &["spec.selector"]),
    (
        "apps",
        "StatefulSet",
        &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
    ),
    ("batch", "Job", &["spec.selector", "spec.template", "spec.podFailurePolicy"]),
    (RBAC, "ClusterRoleBinding", &["roleRef"]),
    (RBAC, "RoleBinding", &["roleRef"]),
    (MARIADB, "Backup", &["spec.mariaDbRef", "spec.storage"]),
    (MARIADB, "Database", &["spec.mariaDbRef", "spec.name", "spec.characterSet", "spec.collate"]),
    (
        MARIADB,
        "Grant",
        &["spec.mariaDbRef", "spec.privileges", "spec.database", "spec.table", "spec.username", "spec.host"],
    ),
    (MARIADB, "MariaDB", &["spec.storage.storageClassName", "spec.rootPasswordSecretKeyRef", "spec.timeZone"]),
    (MARIADB, "User", &["spec.mariaDbRef", "spec.name", "spec.host"]),
    (KORC, "Endpoint", &["spec.resource.serviceRef", "spec.resource.description"]),
    (KORC, "Project", &["spec.resource.domainRef"]),
    (KORC, "RoleAssignment", &["spec.resource"]),
    (KORC, "User", &["spec.resource.domainRef", "spec.resource.defaultProjectRef"]),
];

/// By kind, the size of a volume, which can only grow.
const GROWING: [(&str, &str); 2] =
    [("PersistentVolumeClaim", "spec.resources.requests.storage"), ("MariaDB", "spec.storage.size")];

pub fn effect(sides: &Sides, pair: &Pair) -> Option<Effect> {
    let new = pair.after().filter(|new| pair.before().is_none_or(|old| old.body != new.body))?;
    let reason = if let Some(owner) = sides.new.owner(new).filter(|owner| owner.body["spec"]["suspend"] == true) {
        format!("is not applied while the Kustomization {} is suspended", code(owner.name()))
    } else if !is_applied(pair) {
        "is not applied: an annotation tells Flux to leave it as it is".to_owned()
    } else {
        let fields = immutable(pair).filter(|_| !is_forced(sides, new))?;
        format!("cannot change in place, and stops its Flux stage until it is deleted by hand: {fields}")
    };
    Some(Effect::new(Kind::Blocked, Subject::of(new), reason))
}

/// The changes that the cluster refuses to make to an existing object, in words.
pub fn immutable(pair: &Pair) -> Option<String> {
    let old = pair.before().filter(|_| pair.created().is_none())?;
    let refused = pair.fields().iter().filter(|change| is_immutable(old, change));
    Some(listed(refused.map(|change| phrase(&change.path, change)), 3)).filter(|words| !words.is_empty())
}

/// Whether Flux answers such a refusal by deleting the object and creating it again.
fn is_forced(sides: &Sides, object: &Object) -> bool {
    flux_policy(object, "force") == "enabled"
        || sides.new.owner(object).is_some_and(|owner| owner.body["spec"]["force"] == true)
}

fn is_immutable(old: &Object, change: &FieldChange) -> bool {
    let (group, kind) = (old.group_version().0, old.kind());
    let mut listed = IMMUTABLE.iter().filter(|it| (it.0, it.1) == (group, kind)).flat_map(|it| it.2);
    let [before, after] = [&change.before, &change.after].map(|size| quantity::parse(size.as_deref()?).ok());
    let is_sealed = old.body["immutable"] == Value::Bool(true);
    listed.any(|path| change.is_in(path))
        || (GROWING.contains(&(kind, &change.path)) && after < before)
        || (group == KORC && change.is_in("spec.managementPolicy"))
        || (is_sealed && ["data", "binaryData", "immutable"].iter().any(|path| change.is_in(path)))
}
