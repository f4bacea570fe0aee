//! Collects the settings that stored data depends on.
//!
//! The schema annotations in `model` state the same rule for each field, and a test checks that the two agree.

use serde_json::{Value, json};

use super::fact::{Fact, Rule};
use super::regions::{self, SHARED_FROM, SHARED_WITH};
use super::{broker, own_fields, protection};
use crate::compiler::parse::{Declaration, Linked, Spec};
use crate::compiler::resolve::{Broker, DatabaseServer, Plane, Service};
use crate::model::Messaging;
use crate::platform::rabbitmq;
use crate::syntax::diagnostic::Place;
use crate::syntax::field::Field;

const MOVES_DATA: &str = "the data would stay behind on the old server";
const RESHAPES_DATABASE: &str =
    "the operator cannot reshape a running MariaDB; docs/restore.md shows how to move to a new one";
const OLDER_SERVER: &str = "a server cannot read the files of a newer one";
const SHRINKS_VOLUME: &str = "a volume cannot shrink";
const CHANGES_CLASS: &str = "a claim keeps its class, so this is right only if the volumes already have the new one";
const MOVES_SERVICE: &str = "the service's keys and data would stay behind";

/// Any service may have these blocks, but few do. The lock therefore lists them only where they are present.
pub const OMITTED_WHEN_ABSENT: [&str; 6] =
    ["namespace", "targetClusterRef", "dedicatedBackingServices", "standalone", SHARED_FROM, SHARED_WITH];

impl Fact {
    /// Whether the fact can be left out of the lock.
    pub fn is_default(&self) -> bool {
        self.value.is_null() && OMITTED_WHEN_ABSENT.contains(&self.key.as_str())
    }
}

pub fn facts(spec: &Spec, linked: &Linked, plane: &Plane) -> Vec<Fact> {
    let identity = spec.identity();
    let is_external = identity.is_some_and(|(_, service)| service.is_external());
    let mode = identity.map_or_else(|| "spec.services".into(), |(key, _)| format!("spec.services.{key}.mode"));
    let mut facts = plane_facts(spec, plane);
    facts.extend(environment_facts(spec));
    facts.extend(broker::fact(spec, plane));
    if spec.runs_a_service() {
        facts.extend(protection::facts(spec));
    }
    facts.extend(regions::facts(spec, linked));
    // A plane with an external identity service has no servers.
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
        if let Some(service) = plane.service(&declared.key) {
            facts.extend(service_facts(spec, &declared, service));
            if let Some(restore) = &service.restore {
                let why = "remove it once it has landed, or a later loss of the database would load this old data";
                facts.push(Fact {
                    service: Some(declared.key.clone()),
                    key: "restore".to_owned(),
                    value: json!(restore.id),
                    rule: Rule::Once,
                    place: spec.environment_document.at("spec.restore"),
                    why: why.to_owned(),
                });
            }
        }
        facts.extend(own_fields::facts(&declared));
    }
    facts
}

fn plane_facts(spec: &Spec, resolved: &Plane) -> Vec<Fact> {
    let (plane, mut facts) = (&spec.plane.spec, Vec::new());
    let mut add = |rule, key: &str, value: Value, why: &str| {
        let place = spec.plane_document.at(Field::from("spec").join(key));
        facts.push(Fact { service: None, key: key.to_owned(), value, rule, place, why: why.to_owned() });
    };
    add(Rule::Frozen, "region", json!(plane.region), "the catalog's endpoints are registered in it");
    let clouds = json!(plane.korc.admin_credential.cloud_credentials_ref.secret_name);
    add(Rule::Frozen, "korc.adminCredential.cloudCredentialsRef.secretName", clouds, "K-ORC's objects refer to it");
    let admin = &plane.korc.admin_credential;
    for (field, name) in
        [("userName", &admin.user_name), ("projectName", &admin.project_name), ("domainName", &admin.domain_name)]
    {
        let why =
            "the old administrator stays, with its password and all that it owns; disable it once this has landed";
        add(Rule::Warns, &format!("korc.adminCredential.{field}"), json!(name), why);
    }
    add(
        Rule::Warns,
        "secretStoreRef",
        json!(plane.secret_store_ref),
        "unless both stores read the same OpenBao, copy the secrets first",
    );
    if let Some(Broker::Managed(broker, _)) = &resolved.broker {
        add(
            Rule::Grows,
            "infrastructure.messaging.replicas",
            json!(broker.replicas),
            "RabbitMQ's operator refuses to remove a node",
        );
        let (size, class) = resolved.messaging.map_or((None, None), |settings| {
            (settings.storage_size.as_deref(), settings.storage_class_name.as_deref())
        });
        let size = size.unwrap_or(rabbitmq::DEFAULT_STORAGE_SIZE);
        add(Rule::Grows, "infrastructure.messaging.storageSize", json!(size), SHRINKS_VOLUME);
        add(Rule::Guarded, "infrastructure.messaging.storageClassName", json!(class), CHANGES_CLASS);
    }

    let mut add_server = |class: &str, rule, is_managed: Option<bool>, name: Value, why| {
        let mode = is_managed.map(|is_managed| if is_managed { "managed" } else { "brownfield" });
        add(rule, &format!("infrastructure.{class}"), json!(mode), why);
        if is_managed == Some(true) {
            add(Rule::Frozen, &format!("infrastructure.{class}.clusterRef.name"), name, why);
        }
    };
    let (database, cache) = (&plane.infrastructure.database, &plane.infrastructure.cache);
    let mariadb = json!(database.name(None));
    add_server("database", Rule::Frozen, Some(database.host.is_none()), mariadb, MOVES_DATA);
    let memcached = json!(cache.name(None));
    add_server("cache", Rule::Frozen, Some(cache.servers.is_empty()), memcached, "running pods would lose their cache");
    let broker = plane.infrastructure.messaging.as_ref();
    let rabbitmq = json!(broker.map(Messaging::name));
    let is_managed = broker.map(|broker| broker.secret_ref.is_none());
    add_server("messaging", Rule::FrozenOnceSet, is_managed, rabbitmq, "queued messages would be lost");
    let schema = json!(database.identity_schema());
    add(Rule::Frozen, "infrastructure.database.database", schema, "the tables would stay behind in the old schema");

    facts
}

fn environment_facts(spec: &Spec) -> Vec<Fact> {
    let (settings, mut facts) = (&spec.environment.spec, Vec::new());
    let mut add = |rule, key: &str, value: Value, why: &str| {
        let place = spec.environment_document.at(Field::from("spec").join(key));
        facts.push(Fact { service: None, key: key.to_owned(), value, rule, place, why: why.to_owned() });
    };
    let why = "Flux would delete the old Kustomizations, and with them every workload, unless you suspend them first";
    add(Rule::Guarded, "flux.namespace", json!(settings.flux.namespace), why);
    let why = "the plane's passwords and keys would stay behind in the old mount, unless you copy them first";
    add(Rule::Guarded, "openBao.kvMount", json!(settings.open_bao.kv_mount), why);
    let why = "unless this is the same server, copy the plane's passwords and keys to it first";
    add(Rule::Warns, "openBao.address", json!(settings.open_bao.address.trim_end_matches('/')), why);
    if spec.encryption().is_offered() {
        let why = "clients refuse the new certificates, unless `caBundleSecretRef` already holds both CAs";
        add(Rule::Guarded, "tls.issuerRef", json!(settings.tls.issuer_ref), why);
    }
    if let Some(platform) = settings.platform.as_ref().filter(|platform| platform.shared_from.is_none()) {
        add(
            Rule::Grows,
            "platform.openBaoReplicas",
            json!(platform.open_bao_replicas),
            "OpenBao would lose its quorum",
        );
    }
    let servers = &settings.images.servers;
    add(Rule::Version, "images.servers.messaging", json!(servers.messaging), OLDER_SERVER);
    add(Rule::Version, "images.servers.secretStore", json!(servers.secret_store), OLDER_SERVER);
    if let Some(backup) = &settings.backup {
        add(Rule::Retention, "backup.retentionDays", json!(backup.retention_days), "");
        let s3 = &backup.s3;
        for (field, value) in
            [("endpoint", json!(s3.endpoint)), ("bucket", json!(s3.bucket)), ("prefix", json!(s3.prefix))]
        {
            let why = "the dumps that exist stay where they are, and are no longer deleted or found by their time";
            add(Rule::Warns, &format!("backup.s3.{field}"), value, why);
        }
    }
    facts
}

fn service_facts(spec: &Spec, declared: &Declaration, service: &Service) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |rule, key: &str, value: Value, place: Place, why: &str| {
        let (service, key, why) = (Some(declared.key.clone()), key.to_owned(), why.to_owned());
        facts.push(Fact { service, key, value, rule, place, why });
    };
    if let Some(mariadb) = service.managed_database() {
        let own = declared.field.join("dedicatedBackingServices.database");
        let block = if declared.document.has(own.clone()) { own } else { "spec.infrastructure.database".into() };
        for (rule, field, value, why) in [
            (Rule::Frozen, "replicas", json!(mariadb.server.replicas), RESHAPES_DATABASE),
            (Rule::Grows, "storageSize", json!(mariadb.storage_size), SHRINKS_VOLUME),
            (Rule::Guarded, "storageClassName", json!(mariadb.storage_class), CHANGES_CLASS),
        ] {
            // Several fields can set this value. Point at the first of them that the user wrote.
            let sizing = Field::from("spec.sizing");
            let sized = sizing.join("database").join(field);
            let candidates = [block.join(field), sized, sizing.join("profile"), sizing.join("profileRef")];
            let source = candidates.into_iter().find(|candidate| spec.plane_document.has(candidate.clone()));
            let place = spec.plane_document.at(source.unwrap_or_else(|| block.join(field)));
            add(rule, &format!("database.{field}"), value, Place { field: block.join(field), ..place }, why);
        }
        if !mariadb.exists {
            let image = spec.environment.spec.images.servers.mariadb();
            let place = spec.environment_document.at("spec.images.servers.database");
            add(Rule::Version, "database.image", json!(image), place, OLDER_SERVER);
        }
    }
    if let Some(database @ DatabaseServer::Brownfield { .. }) = service.database_server() {
        let place = spec.plane_document.at(spec.database(service.key()).1.join("host"));
        add(
            Rule::Warns,
            "database.address",
            json!(database.address()),
            place,
            "unless this is the same server, move the schemas to it first",
        );
    }
    if let Some(external) = &service.spec.external {
        let why = "unless this is the same identity service, the accounts and catalog rows stay behind";
        add(Rule::Warns, "external.authURL", json!(external.auth_url), declared.at("external.authURL"), why);
    }
    if declared.is_in_plane() {
        facts.extend(location_facts(spec, declared, service));
    } else {
        let place = declared.document.at("metadata.namespace");
        add(Rule::Frozen, "metadata.namespace", json!(declared.namespace), place, MOVES_SERVICE);
    }
    facts
}

/// Where a service under `spec.services` runs, and which dedicated servers it has. None of this can change.
fn location_facts(spec: &Spec, declared: &Declaration, service: &Service) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut freeze = |key: &str, value: Value, why: &str| {
        facts.push(Fact {
            service: Some(declared.key.clone()),
            key: key.to_owned(),
            value,
            rule: Rule::Frozen,
            place: declared.at(key),
            why: why.to_owned(),
        });
    };
    freeze(
        "standalone",
        json!(spec.standalone.map(|standalone| &standalone.kind)),
        "every object would get another name",
    );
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
            freeze(
                &key,
                json!(is_managed.map(|is_managed| if is_managed { "managed" } else { "brownfield" })),
                MOVES_DATA,
            );
        }
        if is_managed == Some(true) {
            let (key, default) = (format!("{key}.clusterRef.name"), format!("{}-{suffix}", service.name));
            freeze(&key, json!(declared.text(&key).unwrap_or(&default)), MOVES_DATA);
        }
    }
    if declared.has(&format!("{dedicated}.database"))
        && let Some(schema) = service.descriptor.databases.first()
    {
        freeze(&format!("{dedicated}.database.database"), json!(schema.name), MOVES_DATA);
    }
    facts
}
