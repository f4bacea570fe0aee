//! The settings that stored data depends on, and what a change to each of them draws.

use serde_json::{Value, json};

use super::{Lock, own_fields};
use crate::diagnostic::{Code, Place, Report};
use crate::field::Field;
use crate::parse::{Declaration, Spec};
use crate::resolve::{DatabaseServer, Plane, Service};
use crate::scalar::quantity;
use crate::spec::Messaging;

const MOVES_DATA: &str = "the data would stay behind on the old server";
const IN_PLACE: &str = "the operator cannot reshape a running MariaDB";
const MOVES_SERVICE: &str = "the service's keys and data would stay behind";

/// Blocks that any service may have, and few do. The lock names them only where they are present.
const COMMON: [&str; 4] = ["namespace", "targetClusterRef", "dedicatedBackingServices", "standalone"];

/// One thing that the lock remembers.
pub struct Fact {
    /// The service that it is about, unless it is about the plane.
    pub service: Option<String>,
    /// Its name in the lock. Renaming one lifts its veto for every existing lock.
    pub key: String,
    pub value: Value,
    pub rule: Rule,
    pub place: Place,
    /// What a change would do.
    pub why: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// The value cannot change.
    Frozen,
    /// The value cannot change once it is set.
    FrozenOnceSet,
    /// The value is a number of days, and a lower one draws a warning.
    Retention,
    /// The value is a list of what holds data, and losing an item draws a warning.
    Stores,
}

impl Fact {
    pub fn goes_without_saying(&self) -> bool {
        self.value.is_null() && COMMON.contains(&self.key.as_str())
    }
}

pub fn facts(spec: &Spec, plane: &Plane) -> Vec<Fact> {
    let identity = spec.identity();
    let is_external = identity.is_some_and(|(_, service)| service.is_external());
    let mode = identity.map_or_else(|| "spec.services".into(), |(key, _)| format!("spec.services.{key}.mode"));
    let mut facts = of_plane(spec);
    // Such a plane has no servers.
    facts.retain(|fact| !(is_external && fact.key.starts_with("infrastructure.")));
    facts.push(Fact {
        service: None,
        key: "mode".to_owned(),
        value: json!(if is_external { "External" } else { "Managed" }),
        rule: Rule::Frozen,
        place: spec.plane_document.at(mode.as_str()),
        why: "every user and project would stay behind in the other identity service".to_owned(),
    });
    for declared in spec.declarations() {
        if let Some(service) = plane.services.iter().find(|service| service.key() == declared.key) {
            facts.extend(of_service(spec, &declared, service));
        }
        facts.extend(own_fields::facts(&declared));
    }
    facts
}

fn of_plane(spec: &Spec) -> Vec<Fact> {
    let (plane, mut facts) = (&spec.plane.spec, Vec::new());
    let mut add = |rule, key: &str, value: Value, why: &str| {
        let place = spec.plane_document.at(Field::from("spec").join(key));
        facts.push(Fact { service: None, key: key.to_owned(), value, rule, place, why: why.to_owned() });
    };
    add(Rule::Frozen, "region", json!(plane.region), "the catalog's endpoints are registered in it");
    let clouds = json!(plane.korc.admin_credential.cloud_credentials_ref.secret_name);
    add(Rule::Frozen, "korc.adminCredential.cloudCredentialsRef.secretName", clouds, "K-ORC's objects hold on to it");

    let mut server = |class: &str, rule, is_managed: Option<bool>, name: Value, why| {
        let mode = is_managed.map(|is_managed| if is_managed { "managed" } else { "brownfield" });
        add(rule, &format!("infrastructure.{class}"), json!(mode), why);
        if is_managed == Some(true) {
            add(Rule::Frozen, &format!("infrastructure.{class}.clusterRef.name"), name, why);
        }
    };
    let (database, cache) = (&plane.infrastructure.database, &plane.infrastructure.cache);
    let mariadb = json!(database.name(None));
    server("database", Rule::Frozen, Some(database.host.is_none()), mariadb, MOVES_DATA);
    let memcached = json!(cache.name(None));
    server("cache", Rule::Frozen, Some(cache.servers.is_empty()), memcached, "running pods would lose their cache");
    let broker = plane.infrastructure.messaging.as_ref();
    let rabbitmq = json!(broker.map(Messaging::name));
    let is_managed = broker.map(|broker| broker.secret_ref.is_none());
    server("messaging", Rule::FrozenOnceSet, is_managed, rabbitmq, "queued messages would be lost");
    let schema = json!(database.identity_schema());
    add(Rule::Frozen, "infrastructure.database.database", schema, "the tables would stay behind in the old schema");

    facts.extend(spec.environment.spec.backup.as_ref().map(|backup| Fact {
        service: None,
        key: "backup.retentionDays".to_owned(),
        value: json!(backup.retention_days),
        rule: Rule::Retention,
        place: spec.environment_document.at("spec.backup.retentionDays"),
        why: String::new(),
    }));
    facts
}

fn of_service(spec: &Spec, declared: &Declaration, service: &Service) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |key: &str, value: Value, place: Place, why: &str| {
        let (service, key, why) = (Some(declared.key.clone()), key.to_owned(), why.to_owned());
        facts.push(Fact { service, key, value, rule: Rule::Frozen, place, why });
    };
    if let Some(DatabaseServer::Managed(mariadb)) = &service.database {
        let own = declared.field.join("dedicatedBackingServices.database");
        let block = if declared.document.has(own.clone()) { own } else { "spec.infrastructure.database".into() };
        for (field, value) in
            [("replicas", json!(mariadb.server.replicas)), ("storageSize", json!(mariadb.storage_size))]
        {
            let sizing = ["database", "profile", "profileRef"].map(|it| Field::from("spec.sizing").join(it));
            let [sized, profile, reference] = sizing;
            let written = [block.join(field), sized.join(field), profile, reference];
            let source = written.into_iter().find(|it| spec.plane_document.has(it.clone()));
            let place = spec.plane_document.at(source.unwrap_or_else(|| block.join(field)));
            add(&format!("database.{field}"), value, Place { field: block.join(field), ..place }, IN_PLACE);
        }
    }
    if !declared.is_in_plane() {
        return facts;
    }
    let mut freeze = |key: &str, value: Value, why| add(key, value, declared.at(key), why);
    freeze("standalone", json!(spec.standalone.map(|it| &it.kind)), "every object would get another name");
    for block in ["namespace", "targetClusterRef"] {
        freeze(block, json!(declared.has(block).then(|| json!({}))), MOVES_SERVICE);
        if declared.has(block) {
            freeze(&format!("{block}.name"), json!(declared.text(&format!("{block}.name"))), MOVES_SERVICE);
        }
    }
    if declared.has("namespace") {
        let lifecycle = declared.text("namespace.lifecycle").unwrap_or("Managed");
        freeze("namespace.lifecycle", json!(lifecycle), "the namespace would change its owner");
    }
    let dedicated = "dedicatedBackingServices";
    freeze(dedicated, json!(declared.has(dedicated).then(|| json!({}))), MOVES_DATA);
    for (class, brownfield, suffix) in [("database", "host", "db"), ("cache", "servers[0]", "cache")] {
        let key = format!("{dedicated}.{class}");
        let is_managed = declared.has(&key).then(|| !declared.has(&format!("{key}.{brownfield}")));
        if declared.has(dedicated) {
            freeze(&key, json!(is_managed.map(|it| if it { "managed" } else { "brownfield" })), MOVES_DATA);
        }
        if is_managed == Some(true) {
            let (key, default) = (format!("{key}.clusterRef.name"), format!("{}-{suffix}", service.name));
            freeze(&key, json!(declared.text(&key).unwrap_or(&default)), MOVES_DATA);
        }
    }
    if let Some(schema) =
        service.descriptor.databases.first().filter(|_| declared.has(&format!("{dedicated}.database")))
    {
        freeze(&format!("{dedicated}.database.database"), json!(schema.name), MOVES_DATA);
    }
    facts
}

pub fn judge(spec: &Spec, facts: &[Fact], old: &Lock, report: &mut Report) {
    let metadata = &spec.plane.metadata;
    for (field, old, new) in [("name", &old.name, &metadata.name), ("namespace", &old.namespace, &metadata.namespace)] {
        if old != new {
            let message = format!("the plane's {field} cannot change from \"{old}\" to \"{new}\"");
            let help = "OpenBao paths and stored rows contain it; change it back, or make the new plane an environment of its own";
            report.add(Code::Frozen, spec.plane_document.at(format!("metadata.{field}").as_str()), message, help);
        }
    }
    for fact in facts {
        let locked = match &fact.service {
            None => Some(&old.facts),
            Some(service) => old.services.get(service).map(|service| &service.facts),
        };
        // An older lock has no facts, and so says nothing of what was absent.
        let absent = locked.filter(|_| !old.facts.is_empty() && COMMON.contains(&&*fact.key)).map(|_| &Value::Null);
        if let Some(before) = locked.and_then(|locked| locked.get(&fact.key)).or(absent) {
            compare(fact, before, report);
        }
    }
}

fn compare(fact: &Fact, before: &Value, report: &mut Report) {
    let Fact { key, value: after, place, why, .. } = fact;
    match fact.rule {
        Rule::FrozenOnceSet if before.is_null() => {}
        Rule::Frozen | Rule::FrozenOnceSet if !same(before, after) => {
            let (change, fix) = match (before, after) {
                (Value::Null, _) => ("be added later".to_owned(), "remove it".to_owned()),
                (_, Value::Null) => ("be removed".to_owned(), "bring it back".to_owned()),
                _ => (format!("change from {before} to {after}"), format!("keep it at {before}")),
            };
            report.add(Code::Frozen, place.clone(), format!("`{key}` cannot {change}"), format!("{fix}: {why}"));
        }
        Rule::Frozen | Rule::FrozenOnceSet => {}
        Rule::Retention => {
            let [before, after] = [before, after].map(|days| days.as_u64().unwrap_or(0));
            if after < before {
                let message = format!("the retention shrinks from {before} to {after} days");
                let help = "the next run deletes what is older, for good; save what you still need before you merge";
                report.add(Code::RetentionShrinks, place.clone(), message, help);
            }
        }
        Rule::Stores => {
            let kept = |item: &&Value| after.as_array().is_some_and(|items| items.contains(item));
            for lost in before.as_array().into_iter().flatten().filter(|item| !kept(item)) {
                report.add(Code::StoreRemoved, place.clone(), format!("this change takes {lost} out of `{key}`"), why);
            }
        }
    }
}

/// `1Gi` and `1024Mi` are one size.
fn same(one: &Value, other: &Value) -> bool {
    let size = |value: &Value| value.as_str().filter(|it| it.ends_with('i')).and_then(|it| quantity::parse(it).ok());
    one == other || size(one).is_some_and(|it| Some(it) == size(other))
}
