//! Builds and reads `forgec.lock`, which records the facts that the next change is compared with.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fact::Fact;
use super::fleet::{self, Claim};
use super::outside;
use crate::compiler::parse::Spec;
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::source::{InputFile, Source};
use crate::syntax::yaml;

pub const LOCK_FILE: &str = "forgec.lock";
const FORMAT: u32 = 1;

/// Every field that is added to this format needs a default, so that older locks can still be read.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lock {
    format: u32,
    pub name: String,
    pub namespace: String,
    pub release: Release,
    pub services: BTreeMap<String, LockedService>,
    #[serde(default)]
    pub facts: BTreeMap<String, Value>,
    #[serde(default)]
    pub claims: Vec<Claim>,
    /// The resources outside the cluster that this plane uses, and that no other plane may use.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub outside: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_deletion: bool,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct LockedService {
    pub release: Release,
    pub stages: BTreeSet<Stage>,
    /// The image, if the spec overrides it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, Value>,
}

/// The part of a lock that is the same in every format.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

impl Lock {
    pub fn new(spec: &Spec, plane: &Plane, objects: &[Object], facts: &[Fact]) -> Self {
        let facts_of = |service: Option<&str>| {
            let own = facts.iter().filter(|fact| fact.service.as_deref() == service && !fact.is_default());
            own.map(|fact| (fact.key.clone(), fact.value.clone())).collect()
        };
        let units: BTreeSet<_> = objects.iter().flat_map(|object| [object.unit.clone(), object.last_unit()]).collect();
        let locked_service = |service: &Service| {
            let stages = units.iter().filter_map(|unit| match unit {
                Unit::Service(owner, stage) if owner == service.key() => Some(*stage),
                _ => None,
            });
            let is_overridden =
                spec.declarations().any(|declared| declared.key == service.key() && declared.spec.image.is_some());
            let locked = LockedService {
                release: service.software.release,
                stages: stages.chain(plane.runner_runs_schema_jobs(service).then_some(Stage::Contract)).collect(),
                image: is_overridden.then(|| service.software.image.clone()),
                facts: facts_of(Some(service.key())),
            };
            (service.key().to_owned(), locked)
        };
        // A service that a setting adds keeps no data, so nothing about it needs a veto.
        let declared = plane.services.iter().filter(|service| service.folder.header.added_by.is_none());
        Self {
            format: FORMAT,
            name: plane.name.to_owned(),
            namespace: plane.namespace.to_owned(),
            release: plane.release,
            services: declared.map(locked_service).collect(),
            facts: facts_of(None),
            claims: fleet::claims(spec, plane).into_keys().collect(),
            outside: outside::uses(spec, plane).into_keys().collect(),
            allow_deletion: spec.environment.spec.allow_deletion,
        }
    }

    /// A lock grows with the number of services, so the size limits for the user's files do not apply to it.
    pub fn read(file: &InputFile, report: &mut Report) -> Option<Self> {
        let source = Source::new(&file.path, &String::from_utf8_lossy(&file.bytes));
        let (message, help) = match yaml::from_generated::<Versioned>(&source.text) {
            Ok(Versioned { format }) if format > FORMAT => (
                format!("the lock has format {format}, and this forgec reads up to {FORMAT}"),
                "use the newer forgec that wrote it",
            ),
            _ => match yaml::from_generated::<Self>(&source.text) {
                Ok(mut lock) => {
                    for service in lock.services.values_mut() {
                        migrate_named_blocks(&mut service.facts);
                    }
                    return Some(lock);
                }
                Err(why) => (
                    format!("the lock cannot be read: {why}"),
                    "bring back its last good version; without one, delete it and commit that, which lifts every \
                     veto once",
                ),
            },
        };
        report.add(Code::Lock, source.span(0..0), message, help);
        None
    }

    pub fn release_in(file: &InputFile) -> Option<Release> {
        Self::read(file, &mut Report::default()).map(|lock| lock.release)
    }

    /// The plane's own cluster, if the Environment named it.
    pub fn cluster(&self) -> Option<&str> {
        self.claims.iter().find(|claim| claim.namespace == self.namespace)?.cluster.as_deref()
    }
}

/// Updates the keys in a lock from forgec 0.1.0, which put a block's frozen name into the key.
/// For example, `domain[staff].name` becomes `domain.name`.
fn migrate_named_blocks(facts: &mut BTreeMap<String, Value>) {
    let old_and_new_prefix = |(key, name): (&String, &Value)| {
        let label = format!("[{}]", name.as_str()?);
        let block = key.strip_suffix(".name")?.strip_suffix(&label)?;
        Some((format!("{block}{label}."), format!("{block}.")))
    };
    for (old, new) in facts.iter().filter_map(old_and_new_prefix).collect::<Vec<_>>() {
        *facts = std::mem::take(facts).into_iter().map(|(key, value)| (key.replacen(&old, &new, 1), value)).collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_block_with_a_frozen_name_loses_the_name_in_its_keys() {
        let old = json!({"domain[staff].name": "staff", "domain[staff].type": "ldap", "stores[fast].pool": "a"});
        let mut facts: BTreeMap<String, Value> = serde_json::from_value(old).unwrap();
        migrate_named_blocks(&mut facts);
        assert_eq!(json!(facts), json!({"domain.name": "staff", "domain.type": "ldap", "stores[fast].pool": "a"}));
    }
}
