//! Rules for `sizing` that apply before the values of a built-in profile are filled in.

use crate::compiler::parse::Spec;
use crate::model::{Placement, Toleration};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::quantity;

pub fn check(spec: &Spec, report: &mut Report) {
    let (sizing, root) = (&spec.plane.spec.sizing, Field::from("spec.sizing"));
    let mut refuse = |field: Field, message: &str, help: &str| {
        report.add(Code::Conflict, spec.plane_document.at(field), message, help)
    };
    let mut placements: Vec<(Field, &Placement)> = vec![
        (root.clone(), &sizing.placement),
        (root.join("database"), &sizing.database.placed.placement),
        (root.join("cache"), &sizing.cache.placement),
        (root.join("messaging"), &sizing.messaging.placement),
    ];
    for (service, components) in &sizing.services {
        for (name, component) in components {
            let field = root.property(service).property(name);
            if let Some(autoscaling) = &component.vertical_autoscaling {
                for (resource, minimum) in &autoscaling.min_allowed {
                    if autoscaling.max_allowed.get(resource).is_some_and(|maximum| is_less(maximum, minimum)) {
                        let minimum_field = field.join("verticalAutoscaling.minAllowed").entry(resource);
                        refuse(minimum_field, "this is above `maxAllowed`", "lower it");
                    }
                }
            }
            placements.push((field, &component.placement));
        }
    }
    for (field, placement) in placements {
        for (index, toleration) in placement.tolerations.iter().enumerate() {
            if let Some((message, help)) = toleration_error(toleration) {
                refuse(field.join("tolerations").entry(index), message, help);
            }
        }
    }
    let limit = sizing.cache.server.resources.limits.get("memory");
    if limit.is_some_and(|limit| is_less(limit, "96Mi")) {
        let message = "this leaves Memcached less than 64Mi for its items";
        refuse(root.join("cache.resources.limits.memory"), message, "allow at least 96Mi");
    }
}

/// Compares two Kubernetes quantities.
fn is_less(one: &str, other: &str) -> bool {
    quantity::parse(one).ok() < quantity::parse(other).ok()
}

/// If the fields of `toleration` contradict each other, returns a message and a help text.
fn toleration_error(toleration: &Toleration) -> Option<(&'static str, &'static str)> {
    let exists = toleration.operator.as_deref() == Some("Exists");
    if toleration.key.is_none() && !exists {
        Some(("a toleration without a key needs `operator: Exists`", "add one of the two"))
    } else if exists && toleration.value.as_ref().is_some_and(|value| !value.is_empty()) {
        Some(("`operator: Exists` takes no value", "remove one of the two"))
    } else if matches!(toleration.operator.as_deref(), Some("Lt" | "Gt"))
        && toleration.value.as_ref().is_none_or(|value| value.parse::<i64>().is_err())
    {
        Some(("`Lt` and `Gt` compare whole numbers", "give one as `value`"))
    } else if toleration.toleration_seconds.is_some() && toleration.effect.as_deref() != Some("NoExecute") {
        Some(("`tolerationSeconds` needs `effect: NoExecute`", "set that effect, or remove the seconds"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn message(toleration: Value) -> Option<&'static str> {
        let toleration: Toleration = serde_json::from_value(toleration).unwrap();
        toleration_error(&toleration).map(|(message, _)| message)
    }

    #[test]
    fn a_toleration_without_a_key_is_refused_unless_its_operator_is_exists() {
        assert_eq!(message(json!({})), Some("a toleration without a key needs `operator: Exists`"));
        assert_eq!(message(json!({"operator": "Exists"})), None);
    }

    #[test]
    fn a_comparison_with_a_fraction_is_refused() {
        let greater_than = |value: &str| message(json!({"key": "a", "operator": "Gt", "value": value}));
        assert_eq!(greater_than("1.5"), Some("`Lt` and `Gt` compare whole numbers"));
        assert_eq!(greater_than("2"), None);
    }
}
