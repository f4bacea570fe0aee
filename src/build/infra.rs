//! What the services of a plane stand on: namespaces, secret stores, and the managed servers.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Namespace;

use super::draft::{Draft, named, texts};
use super::{memcached, messaging, servers, store};
use crate::object::{Object, Unit, items};
use crate::resolve::{Broker, DatabaseServer, Plane, Service};
use crate::spec::Owner;

/// `services` are the objects of all services.
pub fn objects(plane: &Plane, services: &[Object]) -> Vec<Object> {
    // By namespace, class and name, so that a thing is rendered once however many services use it.
    let mut groups = BTreeMap::from([((plane.namespace, "namespace", ""), vec![namespace(plane.namespace, services)])]);
    for service in &plane.services {
        if let Some(own) = service.given.namespace.as_ref().filter(|own| own.lifecycle == Owner::Managed) {
            groups.insert((&own.name, "namespace", ""), vec![namespace(&own.name, services)]);
        }
        if let Some(DatabaseServer::Managed(mariadb)) = &service.database
            && !mariadb.exists
        {
            let key = (service.namespace.as_str(), "database", mariadb.server.name.as_str());
            groups.entry(key).or_insert_with(|| servers::mariadb(plane, mariadb));
        }
        if let Some(server) = service.cache.as_ref().and_then(|cache| cache.managed.as_ref()) {
            let key = (server.namespace.as_str(), "cache", server.name.as_str());
            groups.entry(key).or_insert_with(|| memcached::drafts(plane, server));
        }
    }
    if let Some(Broker::Managed(server)) = &plane.broker {
        groups.insert((&server.namespace, "messaging", &server.name), servers::rabbitmq(plane, server));
    }

    let place = |namespace: &str, drafts: Vec<Draft>| -> Vec<Object> {
        let unit = Unit::infra(plane.cluster_of(namespace));
        drafts.into_iter().map(|draft| draft.into_object(unit.clone(), namespace, &BTreeMap::new())).collect()
    };
    let mut objects: Vec<_> = groups.into_iter().flat_map(|((namespace, ..), it)| place(namespace, it)).collect();
    let mut tenants = BTreeMap::<_, Vec<_>>::new();
    for object in objects.iter().chain(services) {
        tenants.entry(object.namespace()).or_default().push(object);
    }
    let stores = tenants.iter().flat_map(|(namespace, its)| place(namespace, store::openbao(plane, namespace, its)));
    objects.extend(stores.collect::<Vec<_>>());
    // On another cluster, the user provides the broker's Secrets.
    let is_apart =
        |it: &&Service| it.broker.is_some() && it.namespace != plane.namespace && it.given.cluster().is_none();
    let apart: BTreeSet<_> = plane.services.iter().filter(is_apart).map(|service| &service.namespace).collect();
    for namespace in apart {
        objects.extend(plane.broker.iter().flat_map(|broker| messaging::delivery(plane, broker, namespace)));
    }
    objects
}

fn namespace(name: &str, services: &[Object]) -> Draft {
    let mut metadata = named(name);
    // Many clusters enforce a stricter level by default, under which these pods would never be created.
    if services.iter().any(|object| object.namespace() == name && reaches_into_node(object)) {
        metadata.labels = Some(texts([("pod-security.kubernetes.io/enforce", "privileged")]));
    }
    Draft::new(Namespace { metadata, ..Default::default() }).cluster_scoped().kept()
}

fn reaches_into_node(object: &Object) -> bool {
    let Some(template) = object.pod_template() else { return false };
    template["spec"]["hostNetwork"] == true
        || items(&template["spec"]["volumes"]).iter().any(|volume| volume.get("hostPath").is_some())
        || object.containers().any(|container| container["securityContext"]["privileged"] == true)
}
