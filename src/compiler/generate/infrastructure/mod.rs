//! What the services of a plane share: namespaces, secret stores, and the managed servers.

mod mariadb;
mod mariadb_jobs;
mod memcached;
mod node_switch;
mod policies;
mod rabbitmq;
mod scheduling;

pub use mariadb::{pod_settings as mariadb_pod_settings, root_password};

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Namespace;

use super::builder::{ObjectBuilder, named};
use super::{messaging, store};
use crate::compiler::resolve::{Broker, Plane};
use crate::kubernetes::object::{Object, Unit, items};
use crate::model::{BrokerLogins, Owner};

/// `service_objects` are those of all services, and the user's own.
pub fn objects(plane: &Plane, service_objects: &[Object]) -> Vec<Object> {
    let build = |namespace: &str, builders: Vec<ObjectBuilder>| -> Vec<Object> {
        let unit = Unit::infra(plane.cluster_of(namespace));
        builders.into_iter().map(|builder| builder.build(unit.clone(), namespace)).collect()
    };
    let mut objects = Vec::new();
    for ((namespace, ..), builders) in namespaces_and_servers(plane, service_objects) {
        objects.extend(build(namespace, builders));
    }

    let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
    for object in objects.iter().chain(service_objects) {
        by_namespace.entry(object.namespace()).or_default().push(object);
    }
    let mut stores = Vec::new();
    for (namespace, users) in by_namespace {
        stores.extend(build(namespace, store::openbao_store(plane, namespace, &users)));
    }
    objects.extend(stores);

    if let Some(broker) = plane.broker.as_ref().filter(|broker| broker.logins() != BrokerLogins::PerService) {
        // On another cluster, the user provides the broker's Secrets.
        let clients =
            plane.services.iter().filter(|service| service.backing.broker.is_some() && service.cluster().is_none());
        let namespaces: BTreeSet<_> = clients.map(|service| service.namespace.as_str()).collect();
        for namespace in namespaces.into_iter().filter(|namespace| *namespace != plane.namespace) {
            objects.extend(messaging::copy_secrets_to(plane, broker, namespace));
        }
    }
    objects
}

/// The key is a namespace, a class and a name, so that each thing is rendered once however many services use it.
fn namespaces_and_servers<'a>(
    plane: &'a Plane,
    service_objects: &[Object],
) -> BTreeMap<(&'a str, &'a str, &'a str), Vec<ObjectBuilder>> {
    let mut groups =
        BTreeMap::from([((plane.namespace, "namespace", ""), vec![namespace(plane.namespace, service_objects)])]);
    for service in &plane.services {
        if let Some(own) = &service.spec.namespace
            && own.lifecycle == Owner::Managed
        {
            groups.insert((&own.name, "namespace", ""), vec![namespace(&own.name, service_objects)]);
        }
        if let Some(database) = service.managed_database()
            && !database.exists
        {
            let key = (service.namespace.as_str(), "database", database.server.name.as_str());
            groups.entry(key).or_insert_with(|| mariadb::objects(plane, database));
        }
        if let Some(server) = service.managed_cache() {
            let key = (server.namespace.as_str(), "cache", server.name.as_str());
            groups.entry(key).or_insert_with(|| memcached::objects(plane, server));
        }
    }
    if let Some(Broker::Managed(server, _)) = &plane.broker {
        groups.insert((&server.namespace, "messaging", &server.name), rabbitmq::objects(plane, server));
    }
    groups
}

fn namespace(name: &str, service_objects: &[Object]) -> ObjectBuilder {
    let namespace =
        ObjectBuilder::new(Namespace { metadata: named(name), ..Default::default() }).cluster_scoped().kept();
    // Many clusters enforce a stricter level by default, under which these pods would never be created.
    if service_objects.iter().any(|object| object.namespace() == name && needs_privileges(object)) {
        return namespace.label("pod-security.kubernetes.io/enforce", "privileged");
    }
    namespace
}

/// The object may be the user's own, which is why this reads JSON.
fn needs_privileges(object: &Object) -> bool {
    let Some(template) = object.pod_template() else { return false };
    template["spec"]["hostNetwork"] == true
        || items(&template["spec"]["volumes"]).iter().any(|volume| volume.get("hostPath").is_some())
        || object.containers().any(|container| container["securityContext"]["privileged"] == true)
}
