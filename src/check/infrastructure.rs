//! Rules for the database, the cache and the broker.

use crate::diagnostic::{Code, Report};
use crate::parse::Spec;

const BROWNFIELD_IGNORES: [&str; 3] =
    ["spec.infrastructure.database.replicas", "spec.infrastructure.database.storageSize", "spec.sizing.database"];
const MANAGED_IGNORES: [&str; 2] =
    ["spec.infrastructure.database.secretRef", "spec.korc.adminCredential.passwordSecretRef"];

pub fn check(spec: &Spec, report: &mut Report) {
    let document = &spec.plane_document;
    let plane = &spec.plane.spec;
    let (database, cache) = (&plane.infrastructure.database, &plane.infrastructure.cache);

    if database.host.is_some() && database.cluster_ref.is_some() {
        let help = "keep `clusterRef` to have a MariaDB rendered, or `host` to use an existing server";
        report.add(
            Code::Conflict,
            document.at("spec.infrastructure.database"),
            "both `clusterRef` and `host` are set",
            help,
        );
    }
    if !cache.servers.is_empty() && cache.cluster_ref.is_some() {
        let help = "keep `clusterRef` to have a Memcached rendered, or `servers` to use existing ones";
        report.add(
            Code::Conflict,
            document.at("spec.infrastructure.cache"),
            "both `clusterRef` and `servers` are set",
            help,
        );
    }
    if let Some(messaging) = &plane.infrastructure.messaging {
        if messaging.secret_ref.is_some() && messaging.cluster_ref.is_some() {
            let help = "keep `clusterRef` to have a RabbitMQ rendered, or `secretRef` to use an existing one";
            report.add(
                Code::Conflict,
                document.at("spec.infrastructure.messaging"),
                "both `clusterRef` and `secretRef` are set",
                help,
            );
        }
        if messaging.secret_ref.is_none() && messaging.tls.is_some() {
            let help = "remove it, or name an existing broker in `secretRef`";
            report.add(
                Code::Conflict,
                document.at("spec.infrastructure.messaging.tls"),
                "a managed broker speaks no TLS",
                help,
            );
        }
    }
    let counts = [
        ("spec.infrastructure.database.replicas", database.replicas),
        ("spec.sizing.database.replicas", plane.sizing.database.placed.server.replicas),
    ];
    for (field, _) in counts.into_iter().filter(|(_, replicas)| *replicas == Some(2)) {
        let message = "two Galera nodes lose their quorum when either fails";
        report.add(Code::InvalidValue, document.at(field), message, "use 1, or 3 or more");
    }

    let mut idle = |fields: &[&str], why: &str| {
        for field in fields.iter().filter(|field| document.has(**field)) {
            report.add(Code::NoEffect, document.at(*field), why, "remove it");
        }
    };
    if database.host.is_some() {
        idle(&BROWNFIELD_IGNORES, "forgec does not size a database server that exists already");
        idle(&["spec.infrastructure.database.secretRef.key"], "the Secret's keys are always `username` and `password`");
    } else if !document.is_refused(&"spec.infrastructure.database.host".into()) {
        idle(&MANAGED_IGNORES, "with a managed database, passwords are generated and this Secret is not read");
    }
    if !cache.servers.is_empty() {
        idle(
            &["spec.infrastructure.cache.replicas", "spec.sizing.cache"],
            "forgec does not size servers that exist already",
        );
    }
    if plane.infrastructure.messaging.as_ref().is_none_or(|messaging| messaging.secret_ref.is_some()) {
        idle(&["spec.infrastructure.messaging.replicas", "spec.sizing.messaging"], "the plane has no managed broker");
    }
    for field in ["database.replicas", "database.storageSize", "cache.replicas", "messaging.replicas"] {
        let winner = format!("spec.infrastructure.{field}");
        if document.has(winner.as_str()) {
            idle(&[&format!("spec.sizing.{field}")], &format!("`{winner}` is set too, and wins"));
        }
    }
}
