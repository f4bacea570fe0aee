//! What the services of a plane share: namespaces, the secret store, and the managed servers.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Namespace;

use super::draft::{Draft, named};
use super::{servers, store};
use crate::object::{Object, Unit};
use crate::resolve::{Broker, DatabaseServer, Plane};

pub fn objects(plane: &Plane) -> Vec<Object> {
    // By namespace and name, so that a server is rendered once however many services use it.
    let mut groups = BTreeMap::from([((plane.namespace, ""), namespace(plane, plane.namespace))]);
    for service in &plane.services {
        if let Some(DatabaseServer::Managed(server)) = &service.database {
            groups.entry((&server.server.namespace, "database")).or_insert_with(|| servers::mariadb(plane, server));
        }
        if let Some(server) = service.cache.as_ref().and_then(|cache| cache.managed.as_ref()) {
            groups.entry((&server.namespace, "cache")).or_insert_with(|| vec![servers::memcached(server)]);
        }
    }
    if let Some(Broker::Managed(server)) = &plane.broker {
        groups.insert((&server.namespace, "messaging"), servers::rabbitmq(server));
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
