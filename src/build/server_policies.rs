//! The NetworkPolicies that close the managed servers to strangers. They are rendered whatever `networkPolicies` says.
//!
//! Whoever runs pods in a server's namespace can read its passwords, so that namespace is no stranger to MariaDB or
//! RabbitMQ. Memcached has no passwords, and admits only the services' pods.

use serde_json::{Value, json};
use url::Url;

use super::draft::Draft;
use super::memcached;
use super::network::{namespace, pods, tcp};
use super::pod::{INSTANCE, NAME};
use crate::managed::SERVICE;
use crate::resolve::{CACHE_PORT, MariaDb, Plane, Server, Service};

const AMQP_PORT: u16 = 5672;
const MANAGEMENT_PORT: u16 = 15672;
const METRICS_PORT: u16 = 15692;

pub fn memcached(server: &Server) -> Draft {
    let clients = json!({"podSelector": service_pods()});
    policy(
        server,
        "cache",
        json!(memcached::labels(server)),
        vec![json!({"from": [clients], "ports": tcp(&[CACHE_PORT])})],
    )
}

pub fn mariadb(plane: &Plane, mariadb: &MariaDb) -> Draft {
    let server = &mariadb.server;
    let mut rules = vec![json!({"from": [own_namespace(), operator("mariadb-operator")]})];
    // OpenBao creates the leased logins.
    let leases = |service: &Service| service.database_lease.is_some() && service.namespace == server.namespace;
    if plane.services.iter().any(leases) {
        let address = plane.open_bao(plane.cluster_of(&server.namespace)).address;
        let from = namespace_in(&address).map(|name| [namespace(&name)]);
        rules.push(json!({"from": from, "ports": tcp(&[mariadb.port])}));
    }
    policy(server, "database", json!({NAME: "mariadb", INSTANCE: server.name}), rules)
}

pub fn rabbitmq(plane: &Plane, server: &Server) -> Draft {
    let mut rules = vec![
        json!({"from": [own_namespace(), operator("rabbitmq-cluster-operator")]}),
        json!({"ports": tcp(&[METRICS_PORT])}),
    ];
    let clients: Vec<_> = plane.services.iter().filter(|service| service.broker.is_some()).collect();
    for client in clients.iter().filter(|client| client.namespace != server.namespace) {
        let peer = pods(&client.namespace, json!({SERVICE: client.name}));
        rules.push(json!({"from": [peer], "ports": tcp(&[AMQP_PORT, MANAGEMENT_PORT])}));
    }
    // A policy cannot select a pod on its node's network or in another cluster, whose addresses are not known offline.
    if clients.iter().any(|client| client.descriptor.uses_host_network() || client.given.cluster().is_some()) {
        rules.push(json!({"ports": tcp(&[AMQP_PORT])}));
    }
    policy(server, "broker", json!({NAME: server.name}), rules)
}

fn policy(server: &Server, role: &str, labels: Value, ingress: Vec<Value>) -> Draft {
    let spec = json!({"podSelector": {"matchLabels": labels}, "policyTypes": ["Ingress"], "ingress": ingress});
    Draft::custom("networking.k8s.io/v1", "NetworkPolicy", &format!("{}-{role}-clients", server.name), spec)
}

fn own_namespace() -> Value {
    json!({"podSelector": {}})
}

fn service_pods() -> Value {
    json!({"matchExpressions": [{"key": SERVICE, "operator": "Exists"}]})
}

/// An operator's pods, in whichever namespace it was installed.
fn operator(name: &str) -> Value {
    json!({"namespaceSelector": {}, "podSelector": {"matchLabels": {NAME: name}}})
}

/// The namespace in an address such as `https://openbao.shared-services.svc:8200`. Other hosts could be anywhere.
fn namespace_in(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    match url.host_str()?.split('.').collect::<Vec<_>>()[..] {
        [_, namespace, "svc", ..] => Some(namespace.to_owned()),
        _ => None,
    }
}
