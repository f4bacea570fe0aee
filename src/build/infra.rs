//! What the services of a plane share: namespaces, the secret store, and the managed servers.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Namespace;
use serde_json::json;

use super::database::MARIADB_API;
use super::draft::{Draft, named, unless_empty};
use super::{secrets, store};
use crate::descriptor::GeneratedSecret;
use crate::object::{Object, Unit};
use crate::resolve::{DatabaseServer, MariaDb, Memcached, Plane};
use crate::spec::Resources;

pub fn objects(plane: &Plane) -> Vec<Object> {
    // By namespace and name, so that a server is rendered once however many services use it.
    let mut groups = BTreeMap::from([((plane.namespace, ""), namespace(plane, plane.namespace))]);
    for service in &plane.services {
        if let Some(DatabaseServer::Managed(server)) = &service.database {
            groups.entry((&server.namespace, "database")).or_insert_with(|| mariadb(plane, server));
        }
        if let Some(server) = service.cache.as_ref().and_then(|cache| cache.managed.as_ref()) {
            groups.entry((&server.namespace, "cache")).or_insert_with(|| vec![memcached(server)]);
        }
    }
    let place = |((namespace, _), drafts): ((&str, _), Vec<Draft>)| {
        drafts.into_iter().map(|draft| draft.into_object(Unit::Infra, namespace, &BTreeMap::new())).collect::<Vec<_>>()
    };
    groups.into_iter().flat_map(place).collect()
}

fn namespace(plane: &Plane, name: &str) -> Vec<Draft> {
    let mut drafts =
        vec![Draft::new(Namespace { metadata: named(name), ..Default::default() }).cluster_scoped().kept()];
    if !plane.services.is_empty() {
        drafts.extend(store::openbao(plane, name));
    }
    drafts
}

fn mariadb(plane: &Plane, server: &MariaDb) -> Vec<Draft> {
    let MariaDb { name, namespace, replicas, .. } = server;
    // The volumes outlive the cluster's Secrets, and they only open with the password that they were made with.
    let root = GeneratedSecret::password(format!("{name}-root"), format!("infrastructure/{namespace}/{name}/root"));
    let spec = json!({
        "replicas": replicas,
        "port": server.port,
        "storage": {"size": server.storage_size},
        "rootPasswordSecretKeyRef": {"name": root.name, "key": root.key},
        "myCnf": format!("[mariadb]\nmax_connections = {}\n", plane.settings.database.max_connections),
        "galera": (*replicas > 1).then(|| json!({"enabled": true, "replicaThreads": server.applier_threads})),
        "resources": resources(&server.resources),
    });
    let mut drafts: Vec<_> = secrets::generated(&root).into_iter().map(Draft::kept).collect();
    drafts.push(Draft::custom(MARIADB_API, "MariaDB", name, spec).kept());
    drafts
}

fn memcached(server: &Memcached) -> Draft {
    let spec = json!({"replicas": server.replicas, "resources": resources(&server.resources)});
    Draft::custom("memcached.c5c3.io/v1beta1", "Memcached", &server.name, spec)
}

fn resources(resources: &Resources) -> Option<serde_json::Map<String, serde_json::Value>> {
    json!(resources).as_object().cloned().and_then(unless_empty)
}
