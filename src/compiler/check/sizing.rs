//! Rules for `sizing` that hold before it is merged with a profile.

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
            let bounds = component
                .vertical_autoscaling
                .iter()
                .flat_map(|it| it.min_allowed.iter().map(move |least| (least, it)));
            for ((resource, least), rules) in bounds {
                if rules
                    .max_allowed
                    .get(resource)
                    .is_some_and(|most| quantity::parse(least).ok() > quantity::parse(most).ok())
                {
                    refuse(
                        field.join("verticalAutoscaling.minAllowed").entry(resource),
                        "this is above `maxAllowed`",
                        "lower it",
                    );
                }
            }
            placements.push((field, &component.placement));
        }
    }
    for (field, placement) in placements {
        for (index, toleration) in placement.tolerations.iter().enumerate() {
            contradiction(toleration)
                .into_iter()
                .for_each(|(message, help)| refuse(field.join("tolerations").entry(index), message, help));
        }
    }
    let limit = sizing.cache.server.resources.limits.get("memory");
    if limit.is_some_and(|limit| quantity::parse(limit).ok() < quantity::parse("96Mi").ok()) {
        refuse(
            root.join("cache.resources.limits.memory"),
            "this leaves Memcached less than 64Mi for its items",
            "allow at least 96Mi",
        );
    }
}

fn contradiction(toleration: &Toleration) -> Option<(&'static str, &'static str)> {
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
