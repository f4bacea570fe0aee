//! Refuses changes that would reach the environments of a shared identity service in the wrong order.

use serde_json::{Value, json};

use super::fact::{Fact, Rule};
use super::{History, Lock};
use crate::compiler::parse::{Declaration, Linked, Spec};
use crate::compiler::resolve::{Plane, identity_release};
use crate::kubernetes::object::{items, text};
use crate::syntax::diagnostic::{Code, Report};

/// A region's lock has the region of its provider under this key. Unlike an environment's name, that cannot change.
pub const SHARED_FROM: &str = "sharedFrom";
pub const SHARED_WITH: &str = "sharedWith";

pub fn facts(spec: &Spec, linked: &Linked) -> Vec<Fact> {
    let Some(identity) = identity(spec) else { return Vec::new() };
    let fact = |key: &str, value, rule, why: &str| Fact {
        service: Some(identity.key.clone()),
        key: key.to_owned(),
        value,
        rule,
        place: identity.at(key),
        why: why.to_owned(),
    };
    let why = "the region's endpoints leave the catalog, and its accounts stay until you delete them";
    let mut facts = vec![fact(SHARED_WITH, json!(identity.spec.shared_with), Rule::Stores, why)];
    // A provider that cannot be read has been reported.
    if linked.provider.is_some() == identity.spec.shared_from.is_some() {
        let region = linked.provider.as_ref().map(|provider| &provider.plane.spec.region);
        let why = "every user and project would stay behind in the other identity service";
        facts.push(fact(SHARED_FROM, json!(region), Rule::Frozen, why));
    }
    facts
}

impl History {
    pub fn check_regions(&self, spec: &Spec, linked: &Linked, plane: &Plane, old: Option<&Lock>, report: &mut Report) {
        if let Some(provider) = &linked.provider {
            self.check_identity_goes_first(provider, plane, old, report);
        }
        if let Some(old) = old {
            self.check_no_region_is_abandoned(spec, old, report);
            check_sharing_starts_alone(spec, plane, old, report);
            check_rollback(plane, old, report);
        }
    }

    fn check_identity_goes_first(&self, provider: &Spec, plane: &Plane, old: Option<&Lock>, report: &mut Report) {
        let (Some((key, _)), Some(wanted)) = (provider.identity(), identity_release(provider)) else { return };
        let merged = self.previous(provider, &mut Report::default()).and_then(|lock| lock.services.get(key));
        for service in plane.services.iter().filter(|service| service.descriptor.schema.is_some()) {
            let release = service.software.release;
            let is_upgraded =
                old.and_then(|old| old.services.get(service.key())).is_some_and(|old| old.release < release);
            let available = merged.filter(|_| is_upgraded).map_or(wanted, |merged| merged.release.min(wanted));
            if release > available {
                let message = format!("{release} is newer than the {key} of `{}`, at {available}", provider.name);
                let help = format!("upgrade {key} in a change of its own, and let that land first");
                report.add(Code::RegionOrder, service.software.release_place.clone(), message, help);
            }
        }
    }

    fn check_no_region_is_abandoned(&self, spec: &Spec, old: &Lock, report: &mut Report) {
        let kept = spec.identity().and_then(|(_, identity)| identity.shared_with.as_deref()).unwrap_or_default();
        for name in items(fact_in(old, SHARED_WITH)).iter().map(text) {
            let lock = self.read(name, &mut Report::default());
            let uses_this = lock.is_some_and(|lock| *fact_in(lock, SHARED_FROM) == spec.plane.spec.region);
            if uses_this && self.present.iter().any(|other| other == name) && !kept.iter().any(|other| other == name) {
                let place = identity(spec).map(|identity| identity.at(SHARED_WITH));
                let place = place.unwrap_or_else(|| spec.plane_document.at("spec.services"));
                let help = "keep it in `sharedWith` until the change that deletes its folder";
                report.add(Code::Region, place, format!("`{name}` still uses this plane's identity service"), help);
            }
        }
    }
}

/// Until they have restarted with `sharedWith`, the plane's own services take the first endpoint of any region.
fn check_sharing_starts_alone(spec: &Spec, plane: &Plane, old: &Lock, report: &mut Report) {
    let Some(identity) = identity(spec).filter(|_| !plane.regions.is_empty()) else { return };
    if fact_in(old, SHARED_WITH).is_null() && old.services.len() > 1 {
        let message = "this plane's running services would call the endpoints of the new region";
        let help = "merge `sharedWith: []` first, which restarts them. Once that has landed, add the region";
        report.add(Code::RegionOrder, identity.at(SHARED_WITH), message, help);
    }
}

fn check_rollback(plane: &Plane, old: &Lock, report: &mut Report) {
    let Some(identity) = plane.identity() else { return };
    let (key, release) = (identity.key(), identity.software.release);
    if old.services.get(key).is_none_or(|old| old.release <= release) {
        return;
    }
    for region in plane.regions.iter().map(|region| &region.plane) {
        let mut with_schemas = region.services.iter().filter(|service| service.descriptor.schema.is_some());
        if let Some(newer) = with_schemas.find(|service| service.software.release > release) {
            let message = format!("`{}` runs {} at {}", region.environment, newer.key(), newer.software.release);
            let help = format!("take that region back first; {key} cannot be older than a service that uses it");
            report.add(Code::RegionOrder, identity.software.release_place.clone(), message, help);
        }
    }
}

fn identity<'a>(spec: &'a Spec) -> Option<Declaration<'a>> {
    spec.declarations().find(|declared| declared.folder.is_identity())
}

fn fact_in<'a>(lock: &'a Lock, key: &str) -> &'a Value {
    lock.services.values().find_map(|service| service.facts.get(key)).unwrap_or(&Value::Null)
}
