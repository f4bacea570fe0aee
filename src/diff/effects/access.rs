//! Finds the changes that widen access: in RBAC, in NetworkPolicies and in oslo.policy rules.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::diff::pair::Pair;
use crate::diff::words::{code, listed};
use crate::diff::{Sides, Snapshot};
use crate::kubernetes::object::{Object, Unit, items, text};

pub fn widens(sides: &Sides, pair: &Pair) -> Option<String> {
    let object = pair.after().or(pair.before()).filter(|_| !matches!(pair, Pair::Same(_)))?;
    let gained = |grants: fn(&Value) -> BTreeSet<String>| {
        let [before, after] =
            [pair.before(), pair.after()].map(|side| side.map(|object| grants(&object.body)).unwrap_or_default());
        let gained = after.difference(&before).map(|grant| code(grant));
        Some(listed(gained, 5)).filter(|words| !words.is_empty() && !is_part_of_new_service(sides, object))
    };
    match (object.group_version().0, object.kind()) {
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => Some(format!("newly allows {}", gained(permissions)?)),
        ("rbac.authorization.k8s.io", _) => Some(format!("newly grants {}", gained(bindings)?)),
        ("networking.k8s.io", "NetworkPolicy") => match pair {
            Pair::Added(_) | Pair::Same(_) => None,
            Pair::Removed(_) => has_service(sides.new, object).then(|| "no longer limits traffic".to_owned()),
            Pair::Changed { .. } => Some(format!("newly admits {}", gained(traffic)?)),
        },
        // Whether a rule of oslo.policy is wider depends on the service's default, which is not in the output.
        ("", "ConfigMap") => {
            let rules = pair.fields().iter().filter(|change| change.path == "data[policy.yaml]");
            let names = listed(rules.filter_map(|change| change.option.as_deref()).map(code), 5);
            (!names.is_empty()).then(|| format!("changes who may call {names}, which may be more people"))
        }
        _ => None,
    }
}

/// A new service is expected to get permissions in its own namespace, so those are not reported.
fn is_part_of_new_service(sides: &Sides, object: &Object) -> bool {
    !object.namespace().is_empty() && !has_service(sides.old, object)
}

fn has_service(snapshot: &Snapshot, object: &Object) -> bool {
    snapshot.objects().any(|other| match (&other.unit, &object.unit) {
        (Unit::Service(one, _), Unit::Service(other, _)) => one == other,
        (one, other) => one == other,
    })
}

/// Lists what a role allows, in the form "verb resource.group/name".
fn permissions(role: &Value) -> BTreeSet<String> {
    let mut permissions = BTreeSet::new();
    for rule in items(&role["rules"]) {
        let list = |key: &str| items(&rule[key]).iter().map(text);
        let kinds = list("resources").flat_map(|kind| list("apiGroups").map(move |group| joined(kind, '.', group)));
        let names: Vec<_> = list("resourceNames").chain(list("resourceNames").next().is_none().then_some("")).collect();
        let objects = kinds.flat_map(|kind| names.iter().map(move |name| joined(&kind, '/', name)));
        for object in objects.chain(list("nonResourceURLs").map(str::to_owned)) {
            permissions.extend(list("verbs").map(|verb| format!("{verb} {object}")));
        }
    }
    permissions
}

fn bindings(binding: &Value) -> BTreeSet<String> {
    let role = text(&binding["roleRef"]["name"]);
    let grant = |subject: &Value| {
        let namespace = &subject["namespace"];
        let is_elsewhere = namespace.is_string() && *namespace != binding["metadata"]["namespace"];
        let place = if is_elsewhere { format!(" of {}", text(namespace)) } else { String::new() };
        format!("{role} to {} {}{place}", text(&subject["kind"]), text(&subject["name"]))
    };
    items(&binding["subjects"]).iter().map(grant).collect()
}

fn traffic(policy: &Value) -> BTreeSet<String> {
    let spec = &policy["spec"];
    let direction = |(key, name): (&'static str, &str)| {
        let is_limited = match spec["policyTypes"].as_array() {
            Some(types) => types.iter().any(|policy_type| policy_type == name),
            None => key == "ingress" || !items(&spec[key]).is_empty(),
        };
        let rules = items(&spec[key]).iter().map(move |rule| format!("{key} {rule}"));
        rules.chain((!is_limited).then(|| format!("all {key}")))
    };
    [("ingress", "Ingress"), ("egress", "Egress")].into_iter().flat_map(direction).collect()
}

fn joined(start: &str, separator: char, end: &str) -> String {
    if end.is_empty() { start.to_owned() } else { format!("{start}{separator}{end}") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_with_two_verbs_gives_two_permissions() {
        let rule = json!({
            "apiGroups": ["apps"], "resources": ["deployments"], "resourceNames": ["a"], "verbs": ["get", "patch"],
        });
        let found = Vec::from_iter(permissions(&json!({"rules": [rule]})));
        assert_eq!(found, ["get deployments.apps/a", "patch deployments.apps/a"]);
    }

    #[test]
    fn a_direction_that_a_policy_does_not_limit_admits_all_traffic() {
        assert_eq!(Vec::from_iter(traffic(&json!({"spec": {"policyTypes": ["Ingress"]}}))), ["all egress"]);
    }
}
