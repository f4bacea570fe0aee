//! The NetworkPolicies that close the managed servers to other pods. They are rendered whatever `networkPolicies` says.
//!
//! Whoever runs pods in a server's namespace can read its passwords, so MariaDB and RabbitMQ admit that whole namespace.
//! Memcached has no passwords, and admits only the services' pods.

use k8s_openapi::api::networking::v1::{NetworkPolicy, NetworkPolicyIngressRule, NetworkPolicyPeer, NetworkPolicySpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::resolve::{Broker, MariaDb, Plane, Server, Service};
use crate::kubernetes::labels::{INSTANCE, NAME, StringMap, requirement, selector, string_map};
use crate::kubernetes::network_policy::{namespace, namespace_in, pods, tcp};
use crate::model::BrokerLogins;
use crate::model::managed::SERVICE;
use crate::platform::rabbitmq::{MANAGEMENT_PORT, METRICS_PORT};
use crate::platform::{mariadb, memcached, rabbitmq, rabbitmq_topology};

pub fn memcached(plane: &Plane, server: &Server, labels: StringMap) -> ObjectBuilder {
    let service_pods =
        LabelSelector { match_expressions: Some(vec![requirement(SERVICE, "Exists")]), match_labels: None };
    let clients = NetworkPolicyPeer { pod_selector: Some(service_pods), ..Default::default() };
    let mut rules = vec![rule(Some(clients), &server.open_ports(memcached::PORT, memcached::TLS_PORT))];
    rules.extend(plane.settings.monitoring.as_ref().map(|_| rule(None, &[memcached::EXPORTER_PORT])));
    policy(server, "cache", labels, rules)
}

pub fn mariadb(plane: &Plane, database: &MariaDb) -> ObjectBuilder {
    let server = &database.server;
    let mut rules = vec![from_namespace_and_operator(mariadb::OPERATOR_POD_NAME)];
    // OpenBao creates the leased logins.
    let leases_here = |service: &Service| service.has_leased_logins() && service.namespace == server.namespace;
    if plane.services.iter().any(leases_here) {
        let address = plane.open_bao(plane.cluster_of(&server.namespace)).address;
        rules.push(rule(namespace_in(&address).map(|name| namespace(&name)), &[database.port]));
    }
    policy(server, "database", string_map([(NAME, mariadb::POD_NAME), (INSTANCE, &server.name)]), rules)
}

pub fn rabbitmq(plane: &Plane, server: &Server) -> ObjectBuilder {
    let labels = string_map([(NAME, server.name.as_str())]);
    let ports = plane.broker.as_ref().map(Broker::ports).unwrap_or_default();
    let with_management = [&ports[..], &[MANAGEMENT_PORT]].concat();
    let members = pods(&server.namespace, labels.clone());
    let mut rules = vec![
        NetworkPolicyIngressRule { from: Some(vec![members, operator(rabbitmq::OPERATOR_POD_NAME)]), ports: None },
        rule(Some(namespace(&server.namespace)), &with_management),
        rule(Some(operator(rabbitmq_topology::OPERATOR_POD_NAME)), &[MANAGEMENT_PORT]),
        rule(None, &[METRICS_PORT]),
    ];
    let is_moving = plane.broker.as_ref().is_some_and(|broker| broker.logins() == BrokerLogins::Moving);
    let clients: Vec<_> = plane.services.iter().filter(|service| service.backing.broker.is_some()).collect();
    for client in clients.iter().filter(|client| client.namespace != server.namespace) {
        let peer = pods(&client.namespace, string_map([(SERVICE, client.name.as_str())]));
        rules.push(rule(Some(peer), if is_moving { &with_management } else { &ports }));
    }
    // A policy cannot select a pod on its node's network or in another cluster, and their addresses are not known offline.
    if clients.iter().any(|client| client.descriptor.uses_host_network() || client.cluster().is_some()) {
        rules.push(rule(None, &ports));
    }
    policy(server, "broker", labels, rules)
}

fn policy(server: &Server, role: &str, labels: StringMap, ingress: Vec<NetworkPolicyIngressRule>) -> ObjectBuilder {
    let spec = NetworkPolicySpec {
        pod_selector: Some(selector(labels)),
        policy_types: Some(vec!["Ingress".to_owned()]),
        ingress: Some(ingress),
        egress: None,
    };
    ObjectBuilder::new(NetworkPolicy { metadata: named(&format!("{}-{role}-clients", server.name)), spec: Some(spec) })
}

/// Without a peer, the ports are open to everyone.
fn rule(peer: Option<NetworkPolicyPeer>, ports: &[u16]) -> NetworkPolicyIngressRule {
    NetworkPolicyIngressRule { from: peer.map(|peer| vec![peer]), ports: Some(tcp(ports)) }
}

/// Admits the server's own namespace, and the operator's pods in whichever namespace they are.
fn from_namespace_and_operator(pod_name: &str) -> NetworkPolicyIngressRule {
    let own_namespace = NetworkPolicyPeer { pod_selector: Some(LabelSelector::default()), ..Default::default() };
    NetworkPolicyIngressRule { from: Some(vec![own_namespace, operator(pod_name)]), ports: None }
}

fn operator(pod_name: &str) -> NetworkPolicyPeer {
    NetworkPolicyPeer {
        namespace_selector: Some(LabelSelector::default()),
        pod_selector: Some(selector(string_map([(NAME, pod_name)]))),
        ip_block: None,
    }
}
