//! Rules for the databases, the caches and the broker, shared or dedicated.

use std::collections::BTreeSet;

use crate::compiler::parse::Spec;
use crate::model::{Cache, Database, TlsMode};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

const PASSWORDS_ARE_GENERATED: &str = "with a managed database, passwords are generated and this Secret is not read";

struct Rules<'a> {
    spec: &'a Spec<'a>,
    report: &'a mut Report,
}

pub fn check(spec: &Spec, report: &mut Report) {
    let mut rules = Rules { spec, report };
    let (shared, root) = (&spec.plane.spec.infrastructure, Field::from("spec.infrastructure"));
    rules.database(&shared.database, &root.join("database"));
    rules.cache(&shared.cache, &root.join("cache"));
    rules.messaging();
    rules.dedicated();
    if !spec.folders.is_empty() {
        rules.unused_server_settings();
        rules.unused_identity_settings();
    }
    rules.quorum(spec.plane.spec.sizing.database.placed.server.replicas, "spec.sizing.database.replicas".into());
}

impl Rules<'_> {
    fn refuse(&mut self, field: impl Into<Field>, message: &str, help: &str) {
        self.report.add(Code::Conflict, self.spec.plane_document.at(field), message, help);
    }

    /// Warns about each of the `paths` below `block` that the user has set.
    fn no_effect(&mut self, block: &Field, paths: &[&str], why: &str) {
        let document = &self.spec.plane_document;
        for field in paths.iter().map(|path| block.join(path)).filter(|field| document.has(field.clone())) {
            self.report.add(Code::NoEffect, document.at(field), why, "remove it");
        }
    }

    fn quorum(&mut self, replicas: Option<i32>, field: Field) {
        if replicas == Some(2) {
            let message = "two Galera nodes lose their quorum when either fails";
            self.report.add(Code::InvalidValue, self.spec.plane_document.at(field), message, "use 1, or 3 or more");
        }
    }

    fn database(&mut self, database: &Database, field: &Field) {
        if database.host.is_some() && database.cluster_ref.is_some() {
            let help = "keep `clusterRef` to have a MariaDB rendered, or `host` to use an existing server";
            self.refuse(field.clone(), "both `clusterRef` and `host` are set", help);
        }
        self.quorum(database.replicas, field.join("replicas"));
        if database.host.is_some() || self.spec.standalone.is_some() {
            self.no_effect(
                field,
                &["replicas", "storageSize", "storageClassName"],
                "forgec does not size a database server that exists already",
            );
            self.no_effect(field, &["secretRef.key"], "the Secret's keys are always `username` and `password`");
        } else if !self.spec.plane_document.is_refused(&field.join("host")) {
            self.no_effect(field, &["secretRef"], PASSWORDS_ARE_GENERATED);
        }
        if database.tls.as_ref().is_some_and(|tls| tls.mode == TlsMode::Disabled) {
            self.no_effect(field, &["tls"], "with `mode: disabled`, this block has no effect");
        }
        self.no_effect(field, &["tls.clientCertSecretRef.key"], "the Secret's keys are always `tls.crt` and `tls.key`");
    }

    fn cache(&mut self, cache: &Cache, field: &Field) {
        if !cache.servers.is_empty() && cache.cluster_ref.is_some() {
            let help = "keep `clusterRef` to have a Memcached rendered, or `servers` to use existing ones";
            self.refuse(field.clone(), "both `clusterRef` and `servers` are set", help);
        }
        if !cache.servers.is_empty() {
            self.no_effect(field, &["replicas"], "forgec does not size servers that exist already");
        }
        if cache.backend.as_deref() == Some("dogpile.cache.pymemcache") {
            let place = self.spec.plane_document.at(field.join("backend"));
            let message = "with this backend, requests fail for two minutes after a Memcached server was unreachable";
            self.report.add(Code::ServiceAdvice, place, message, "remove it, to use `oslo_cache.memcache_pool`");
        }
    }

    fn messaging(&mut self) {
        let (infrastructure, root) = (&self.spec.plane.spec.infrastructure, Field::from("spec"));
        if let Some(messaging) = &infrastructure.messaging {
            if messaging.secret_ref.is_some() && messaging.cluster_ref.is_some() {
                let help = "keep `clusterRef` to have a RabbitMQ rendered, or `secretRef` to use an existing one";
                self.refuse("spec.infrastructure.messaging", "both `clusterRef` and `secretRef` are set", help);
            }
            if messaging.secret_ref.is_none() && messaging.tls.is_some() {
                let help = "remove it, or name an existing broker in `secretRef`";
                self.refuse(
                    "spec.infrastructure.messaging.tls",
                    "a managed broker follows the Environment's `tls`",
                    help,
                );
            }
        }
        if infrastructure.messaging.as_ref().is_none_or(|messaging| messaging.secret_ref.is_some()) {
            self.no_effect(
                &root,
                &[
                    "infrastructure.messaging.logins",
                    "infrastructure.messaging.replicas",
                    "infrastructure.messaging.storageSize",
                    "infrastructure.messaging.storageClassName",
                    "sizing.messaging",
                ],
                "the plane has no managed broker",
            );
        }
        let is_used = self.spec.folders.values().any(|folder| folder.has("messaging"))
            || self.spec.documents.iter().any(|own| own.folder.has("messaging"));
        if !is_used {
            self.no_effect(
                &root,
                &["infrastructure.messaging.secretRef", "infrastructure.messaging.tls"],
                "no service uses the broker",
            );
        }
        let published = [
            ("infrastructure.publishedDatabaseEndpoint", &infrastructure.published_database_endpoint),
            ("infrastructure.publishedMessagingEndpoint", &infrastructure.published_messaging_endpoint),
        ];
        for (path, _) in published.into_iter().filter(|(_, endpoint)| endpoint.is_some()) {
            self.no_effect(
                &root,
                &[path],
                "only CobaltCore's self-service kinds for tenants use this, and they need a live controller",
            );
        }
    }

    fn dedicated(&mut self) {
        let spec = self.spec;
        let shared = &spec.plane.spec.infrastructure;
        let mut used_names = BTreeSet::new();
        if shared.database.host.is_none() {
            used_names.insert(("database", shared.database.name(None)));
        }
        if shared.cache.servers.is_empty() {
            used_names.insert(("cache", shared.cache.name(None)));
        }
        for (key, service) in super::services_identity_first(spec) {
            let Some(servers) = &service.dedicated_backing_services else { continue };
            let field = Field::from("spec.services").property(key).property("dedicatedBackingServices");
            let owner = format!("{}-{key}", spec.plane.metadata.name);
            let mut managed = Vec::new();
            if let Some(database) = &servers.database {
                self.database(database, &field.join("database"));
                if database.host.is_none() {
                    managed.push(("database", database.name(Some(&owner))));
                }
            }
            if let Some(cache) = &servers.cache {
                self.cache(cache, &field.join("cache"));
                if spec.folders.get(key).is_some_and(|folder| !folder.mentions("cache.backend")) {
                    self.no_effect(&field, &["cache.backend"], &format!("{key} does not use oslo.cache"));
                }
                if cache.servers.is_empty() {
                    managed.push(("cache", cache.name(Some(&owner))));
                }
            }
            if servers.database.is_none() && servers.cache.is_none() {
                self.refuse(field.clone(), "this names no server", "add `database: {}` or `cache: {}`, or remove it");
            }
            if spec.identity().is_none_or(|(identity, _)| identity != key) {
                self.no_effect(&field, &["database.database"], "this service's schemas are named after it");
            }
            for (class, name) in managed {
                if !used_names.insert((class, name.clone())) {
                    let message = format!("another {class} of the plane is named `{name}`");
                    self.refuse(field.join(class).join("clusterRef.name"), &message, "give each a name of its own");
                }
            }
        }
    }

    /// Warns about the settings of servers that no service uses, and about sizes that another field overrides.
    fn unused_server_settings(&mut self) {
        let (spec, root) = (self.spec, Field::from("spec"));
        let users = |words: &'static [&str]| {
            spec.folders.iter().filter(move |(_, folder)| words.iter().any(|word| folder.has(word))).map(|(key, _)| key)
        };
        // Each item says whether forgec manages the server, and which field describes it.
        let databases = users(&["databases"]).map(|key| spec.database(key));
        let databases = databases.map(|(database, field)| (database.host.is_none(), field));
        let caches = users(&["cache", "account"]).map(|key| spec.cache(key));
        let caches = caches.map(|(cache, field)| (cache.servers.is_empty(), field));
        let broker = vec![(true, root.join("infrastructure.messaging"))];
        for (class, used) in [("database", databases.collect()), ("cache", caches.collect()), ("messaging", broker)] {
            let (shared, sizing) = (root.join("infrastructure").join(class), root.join("sizing").join(class));
            if !used.iter().any(|(_, field)| field.overlaps(&shared)) {
                self.no_effect(&shared, &[""], &format!("no service uses the shared {class}"));
            }
            let managed: Vec<_> = used.into_iter().filter(|(managed, _)| *managed).map(|(_, field)| field).collect();
            let Some(first) = managed.first() else {
                self.no_effect(&sizing, &[""], "forgec does not size servers that exist already");
                continue;
            };
            for size in ["replicas", "storageSize"] {
                if managed.iter().all(|field| spec.plane_document.has(field.join(size))) {
                    self.no_effect(&sizing, &[size], &format!("`{}` is set too, and wins", first.join(size)));
                }
            }
        }
    }

    /// Warns about the fields that have no effect because of the database that the identity service uses.
    fn unused_identity_settings(&mut self) {
        let (spec, root) = (self.spec, Field::from("spec"));
        let Some((identity, _)) = spec.identity() else { return };
        if !spec.admin_password_is_user_provided()
            && !spec.plane_document.is_refused(&spec.database(identity).1.join("host"))
        {
            self.no_effect(&root, &["korc.adminCredential.passwordSecretRef"], PASSWORDS_ARE_GENERATED);
        }
        if spec.dedicated_servers(identity).is_some_and(|servers| servers.database.is_some()) {
            self.no_effect(
                &root,
                &["infrastructure.database.database"],
                "the identity service has a database of its own",
            );
        }
    }
}
