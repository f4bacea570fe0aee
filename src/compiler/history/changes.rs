//! Compares each fact with its value in the previous lock, unless the spec explicitly allows the change.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Lock;
use super::fact::Fact;
use super::facts::OMITTED_WHEN_ABSENT;
use crate::compiler::parse::Spec;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

const SHARED_SERVER: &str = "infrastructure.database.clusterRef.name";
const DEDICATED_SERVER: &str = "dedicatedBackingServices.database.clusterRef.name";

pub fn check(spec: &Spec, facts: &[Fact], old: Option<&Lock>, new: &Lock, report: &mut Report) {
    let confirmations = &spec.environment.spec.confirm_changes;
    let mut confirmed = BTreeSet::new();
    if let Some(old) = old {
        check_name_and_namespace(spec, old, report);
        for fact in facts.iter().filter(|fact| !is_for_a_new_server(fact, old, new)) {
            let Some(before) = previous_value(fact, old) else { continue };
            if fact.needs_confirmation(before) && confirmations.contains(&fact.name()) {
                confirmed.insert(fact.name());
            } else {
                fact.compare(before, report);
            }
        }
    }
    for (index, _) in confirmations.iter().enumerate().filter(|(_, name)| !confirmed.contains(*name)) {
        let place = spec.environment_document.at(Field::from("spec.confirmChanges").entry(index));
        let help = "remove it once the change has landed, or it will let a later mistake through";
        report.add(Code::NoEffect, place, "this confirms no change", help);
    }
}

fn check_name_and_namespace(spec: &Spec, old: &Lock, report: &mut Report) {
    let metadata = &spec.plane.metadata;
    for (field, old, new) in [("name", &old.name, &metadata.name), ("namespace", &old.namespace, &metadata.namespace)] {
        if old != new {
            let message = format!("the plane's {field} cannot change from \"{old}\" to \"{new}\"");
            let help = "OpenBao paths and stored rows contain it; change it back, or make the new plane an \
                        environment of its own";
            report.add(Code::Frozen, spec.plane_document.at(format!("metadata.{field}").as_str()), message, help);
        }
    }
}

fn previous_value<'a>(fact: &Fact, old: &'a Lock) -> Option<&'a Value> {
    let locked = match &fact.service {
        None => &old.facts,
        Some(service) => &old.services.get(service)?.facts,
    };
    // A lock from an older forgec has no facts at all. In such a lock, a missing key does not mean an absent block.
    let was_absent = !old.facts.is_empty() && OMITTED_WHEN_ABSENT.contains(&fact.key.as_str());
    locked.get(&fact.key).or(was_absent.then_some(&Value::Null))
}

/// A MariaDB with a different name is a new server. Its settings may differ freely from those of the old server, if
/// this change also restores the schemas into it.
fn is_for_a_new_server(fact: &Fact, old: &Lock, new: &Lock) -> bool {
    let moves_by_restore = |service: &str| {
        let service_fact = |lock: &Lock, key| lock.services.get(service)?.facts.get(key).cloned();
        let server = |lock: &Lock| service_fact(lock, DEDICATED_SERVER).or(lock.facts.get(SHARED_SERVER).cloned());
        let is_restored =
            service_fact(new, "restore").is_some() && service_fact(new, "restore") != service_fact(old, "restore");
        is_restored && server(old) != server(new)
    };
    match &fact.service {
        Some(service) => {
            (fact.key.starts_with("database.") || fact.key == DEDICATED_SERVER) && moves_by_restore(service)
        }
        None if fact.key == SHARED_SERVER => {
            let mut users = old.services.iter().filter(|(_, service)| {
                service.facts.contains_key("database.replicas") && !service.facts.contains_key(DEDICATED_SERVER)
            });
            users.clone().next().is_some() && users.all(|(name, _)| moves_by_restore(name))
        }
        None => false,
    }
}
