//! Changes that let someone do more than before.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::diff::pair::Pair;
use crate::diff::words::{code, listed};
use crate::diff::{Sides, Snapshot};
use crate::kubernetes::object::{Object, Unit, items, text};

pub fn widens(sides: &Sides, pair: &Pair) -> Option<String> {
    let object = pair.after().or(pair.before()).filter(|_| !matches!(pair, Pair::Same(_)))?;
    let gained = |grants: fn(&Value) -> BTreeSet<String>| {
        let [before, after] = [pair.before(), pair.after()].map(|it| it.map(|it| grants(&it.body)).unwrap_or_default());
        let gained = after.difference(&before).map(|grant| code(grant));
        Some(listed(gained, 5)).filter(|words| !words.is_empty() && !comes_with_its_service(sides, object))
    };
    match (object.group_version().0, object.kind()) {
        ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => Some(format!("newly allows {}", gained(rights)?)),
        ("rbac.authorization.k8s.io", _) => Some(format!("newly grants {}", gained(bindings)?)),
        ("networking.k8s.io", "NetworkPolicy") => match pair {
            Pair::Added(_) | Pair::Same(_) => None,
            Pair::Removed(_) => has_service(sides.new, object).then(|| "no longer limits traffic".to_owned()),
            Pair::Both { .. } => Some(format!("newly admits {}", gained(traffic)?)),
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

/// A new service's rights in its own namespace are no news.
fn comes_with_its_service(sides: &Sides, object: &Object) -> bool {
    !object.namespace().is_empty() && !has_service(sides.old, object)
}

fn has_service(snapshot: &Snapshot, object: &Object) -> bool {
    snapshot.objects().any(|other| match (&other.unit, &object.unit) {
        (Unit::Service(one, _), Unit::Service(other, _)) => one == other,
        (one, other) => one == other,
    })
}

/// Each as "verb resource.group/name".
fn rights(role: &Value) -> BTreeSet<String> {
    let mut rights = BTreeSet::new();
    for rule in items(&role["rules"]) {
        let list = |key: &str| items(&rule[key]).iter().map(text);
        let kinds = list("resources").flat_map(|kind| list("apiGroups").map(move |group| joined(kind, '.', group)));
        let names: Vec<_> = list("resourceNames").chain(list("resourceNames").next().is_none().then_some("")).collect();
        let objects = kinds.flat_map(|kind| names.iter().map(move |name| joined(&kind, '/', name)));
        for object in objects.chain(list("nonResourceURLs").map(str::to_owned)) {
            rights.extend(list("verbs").map(|verb| format!("{verb} {object}")));
        }
    }
    rights
}

fn bindings(binding: &Value) -> BTreeSet<String> {
    let role = text(&binding["roleRef"]["name"]);
    let grant = |it: &Value| format!("{role} to {} {}", text(&it["kind"]), text(&it["name"]));
    let elsewhere = |it: &Value| it["namespace"].is_string() && it["namespace"] != binding["metadata"]["namespace"];
    let place = |it: &Value| if elsewhere(it) { format!(" of {}", text(&it["namespace"])) } else { String::new() };
    items(&binding["subjects"]).iter().map(|it| grant(it) + &place(it)).collect()
}

fn traffic(policy: &Value) -> BTreeSet<String> {
    let spec = &policy["spec"];
    let direction = |(key, name): (&'static str, &str)| {
        let is_limited = match spec["policyTypes"].as_array() {
            Some(types) => types.iter().any(|it| it == name),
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
