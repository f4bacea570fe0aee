//! One NetworkPolicy for each kind of pod, which allows its connections and no others.

use std::net::IpAddr;

use ipnet::IpNet;
use k8s_openapi::api::networking::v1::{
    IPBlock, NetworkPolicy, NetworkPolicyEgressRule, NetworkPolicyIngressRule, NetworkPolicyPeer, NetworkPolicyPort,
    NetworkPolicySpec,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use url::Url;

use super::builder::{ObjectBuilder, named};
use super::connections::{self, Connection};
use super::plan::{PlannedPod, ServicePlan};
use super::pods::endpoints;
use super::pods::registration::REGISTER;
use crate::compiler::resolve::{Broker, DatabaseServer, Plane, Server, Service};
use crate::kubernetes::labels::{COMPONENT, INSTANCE, NAME, selector, string_map};
use crate::kubernetes::network_policy::{namespace, namespace_in, network, pods, port, tcp};
use crate::kubernetes::non_empty;
use crate::model::Part;
use crate::model::descriptor::API;
use crate::model::managed::SERVICE;
use crate::model::{Condition, Egress, NetworkRules, Peer, Port, Selector};
use crate::platform::components::GATEWAY_NAMESPACE;
use crate::platform::rabbitmq::MANAGEMENT_PORT;
use crate::platform::{korc, memcached};

/// The API server's address is not known offline, and distributions differ in its port.
const API_SERVER_PORTS: [u16; 4] = [443, 6443, 8443, 16443];
/// If a URL leads to a Gateway in the same cluster, a policy sees the port of the Gateway's pod. Traefik and Envoy
/// Gateway use these.
const HTTPS_PORTS: [u16; 3] = [443, 8443, 10443];

pub fn policies(plan: &ServicePlan) -> Vec<ObjectBuilder> {
    let ServicePlan { plane, service, .. } = plan;
    let settings = &plane.settings.network_policies;
    let shared_rules = settings.enabled.then_some(&settings.rules);
    let users_rules: Vec<_> = shared_rules.into_iter().chain(&service.spec.network_policy).collect();
    // What a document declares runs on the nodes' network, or has peers that do.
    if users_rules.is_empty() || service.folder.header.document.is_some() {
        return Vec::new();
    }
    plan.pods().filter_map(|pod| policy(plane, service, pod, &users_rules)).collect()
}

fn policy(plane: &Plane, service: &Service, pod: PlannedPod, users_rules: &[&NetworkRules]) -> Option<ObjectBuilder> {
    let component = pod.component?;
    let api = api_ingress(plane, service, component, users_rules);
    // Prometheus may run anywhere.
    let metrics = pod.metrics_port().map(|port| NetworkPolicyIngressRule { from: None, ports: Some(tcp(&[port])) });
    let ingress = non_empty(api.into_iter().chain(metrics).collect());

    let connections = connections::of_pod(plane, service, component, pod);
    let derived = connections.iter().flat_map(|connection| egress_rules(service, connection));
    let mut egress = Vec::new();
    for rule in derived.chain(users_rules.iter().flat_map(|rules| &rules.additional_egress).map(users_rule)) {
        if !egress.contains(&rule) {
            egress.push(rule);
        }
    }
    let spec = NetworkPolicySpec {
        pod_selector: Some(selector(string_map([(SERVICE, service.name.as_str()), (COMPONENT, component)]))),
        policy_types: Some(vec!["Ingress".to_owned(), "Egress".to_owned()]),
        ingress,
        egress: Some(egress),
    };
    let name = format!("{}-{component}", service.name);
    Some(ObjectBuilder::new(NetworkPolicy { metadata: named(&name), spec: Some(spec) }))
}

fn api_ingress(
    plane: &Plane,
    service: &Service,
    component: &str,
    users_rules: &[&NetworkRules],
) -> Option<NetworkPolicyIngressRule> {
    let ports = Some(tcp(&non_empty(endpoints::pod_ports(service, component))?));
    if plane.settings.network_policies.open_apis && service.spec.network_policy.is_none() {
        return Some(NetworkPolicyIngressRule { from: None, ports });
    }
    let mut callers = callers(plane, service, component);
    callers.extend(users_rules.iter().flat_map(|rules| &rules.ingress).map(users_peer));
    // A rule without peers would admit everyone.
    Some(NetworkPolicyIngressRule { from: Some(non_empty(callers)?), ports })
}

fn callers(plane: &Plane, service: &Service, component: &str) -> Vec<NetworkPolicyPeer> {
    let mut peers = Vec::new();
    if let Some(gateway) = service.gateway_of(component) {
        let is_platforms = plane.platform.as_ref().is_some_and(|platform| platform.settings.has(Part::Traefik));
        let of_gateway = gateway.parent_ref.namespace.as_ref().unwrap_or(&service.namespace);
        peers.push(namespace(if is_platforms && service.cluster().is_none() { GATEWAY_NAMESPACE } else { of_gateway }));
    }
    if component != API {
        return peers;
    }
    if service.folder.is_identity() && service.cluster().is_none() {
        peers.push(namespace(korc::NAMESPACE));
        for namespace in [plane.namespace].into_iter().chain(plane.regions.iter().map(|region| &*region.namespace)) {
            peers.push(pods(namespace, string_map([(COMPONENT, REGISTER)])));
        }
    } else if plane.has_resources(service) && service.cluster().is_none() && !plane.is_region() {
        peers.push(namespace(korc::NAMESPACE));
    }
    for caller in plane.services.iter().filter(|other| other.cluster() == service.cluster()) {
        if connections::calls_api_of(plane, caller, service) {
            peers.push(pods(&caller.namespace, string_map([(SERVICE, caller.name.as_str())])));
        }
    }
    peers
}

fn egress_rules(service: &Service, connection: &Connection) -> Vec<NetworkPolicyEgressRule> {
    match connection {
        Connection::Dns => vec![to_any_host(vec![port("UDP", 53), port("TCP", 53)])],
        Connection::Database(DatabaseServer::Managed(mariadb)) => {
            vec![to_server(&mariadb.server, INSTANCE, &[mariadb.port])]
        }
        Connection::Database(existing) => to_url(&format!("mysql://{}", existing.address())),
        Connection::Broker(broker @ Broker::Managed(server, _)) => vec![to_server(server, NAME, &broker.ports())],
        Connection::Broker(existing) => vec![to_any_host(tcp(&existing.ports()))],
        Connection::BrokerManagement(server) => vec![to_server(server, NAME, &[MANAGEMENT_PORT])],
        Connection::Cache(cache) => match &cache.managed {
            Some(server) => vec![to_server(server, INSTANCE, &server.open_ports(memcached::PORT, memcached::TLS_PORT))],
            None => cache.servers.iter().flat_map(|address| to_url(&format!("memcached://{address}"))).collect(),
        },
        Connection::KubernetesApi => vec![to_any_host(tcp(&API_SERVER_PORTS))],
        Connection::Api(other) => to_api(service, other),
        Connection::Url(url) => to_url(url),
        Connection::Ports(first, last) => {
            let end_port = (last > first).then_some(i32::from(*last));
            vec![to_any_host(vec![NetworkPolicyPort { end_port, ..port("TCP", *first) }])]
        }
        Connection::Network(cidr) => {
            vec![NetworkPolicyEgressRule { to: Some(vec![network((*cidr).to_owned())]), ports: None }]
        }
    }
}

fn to_api(caller: &Service, callee: &Service) -> Vec<NetworkPolicyEgressRule> {
    let mut rules = Vec::new();
    let ports = endpoints::pod_ports(callee, API);
    if !ports.is_empty() && caller.cluster() == callee.cluster() {
        let api = pods(&callee.namespace, string_map([(SERVICE, callee.name.as_str()), (COMPONENT, API)]));
        rules.push(NetworkPolicyEgressRule { to: Some(vec![api]), ports: Some(tcp(&ports)) });
    }
    if caller.cluster().is_some() || callee.cluster().is_some() || !callee.spec.is_deployed() {
        rules.extend(to_url(&callee.api.url.public));
    }
    rules
}

/// The server's pods have its name in `label`.
fn to_server(server: &Server, label: &str, ports: &[u16]) -> NetworkPolicyEgressRule {
    let peer = pods(&server.namespace, string_map([(label, server.name.as_str())]));
    NetworkPolicyEgressRule { to: Some(vec![peer]), ports: Some(tcp(ports)) }
}

fn to_any_host(ports: Vec<NetworkPolicyPort>) -> NetworkPolicyEgressRule {
    NetworkPolicyEgressRule { to: None, ports: Some(ports) }
}

/// A policy sees the port behind a Service, which is not known offline. So a URL in the cluster opens its namespace too.
fn to_url(url: &str) -> Vec<NetworkPolicyEgressRule> {
    let to_namespace = |name: String| NetworkPolicyEgressRule { to: Some(vec![namespace(&name)]), ports: None };
    to_host(url).into_iter().chain(namespace_in(url).map(to_namespace)).collect()
}

/// A policy cannot name a host. So unless the URL has an IP address, its port is open to any host.
fn to_host(url: &str) -> Option<NetworkPolicyEgressRule> {
    let url = Url::parse(url).ok()?;
    let default_port = match url.scheme() {
        "ldap" => Some(389),
        "ldaps" => Some(636),
        "memcached" => Some(memcached::PORT),
        _ => None,
    };
    let address = url.host_str()?.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let port = url.port_or_known_default().or(default_port)?;
    Some(NetworkPolicyEgressRule {
        to: address.map(|address| vec![network(IpNet::from(address).to_string())]),
        ports: Some(if port == 443 && address.is_none() { tcp(&HTTPS_PORTS) } else { tcp(&[port]) }),
    })
}

fn users_rule(rule: &Egress) -> NetworkPolicyEgressRule {
    let users_port =
        |written: &Port| NetworkPolicyPort { protocol: written.protocol.clone(), ..port("", written.port) };
    NetworkPolicyEgressRule {
        to: rule.to.as_ref().map(|peers| peers.iter().map(users_peer).collect()),
        ports: rule.ports.as_ref().map(|ports| ports.iter().map(users_port).collect()),
    }
}

fn users_peer(peer: &Peer) -> NetworkPolicyPeer {
    NetworkPolicyPeer {
        namespace_selector: peer.namespace_selector.clone().map(users_selector),
        pod_selector: peer.pod_selector.clone().map(users_selector),
        ip_block: peer.ip_block.clone().map(|block| IPBlock { cidr: block.cidr, except: block.except }),
    }
}

fn users_selector(selector: Selector) -> LabelSelector {
    let requirement = |Condition { key, operator, values }| LabelSelectorRequirement { key, operator, values };
    LabelSelector {
        match_labels: non_empty(selector.match_labels),
        match_expressions: selector
            .match_expressions
            .map(|conditions| conditions.into_iter().map(requirement).collect()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_url_with_an_address_opens_its_port_to_that_address_only() {
        let ports = json!([{"protocol": "TCP", "port": 636}]);
        assert_eq!(
            json!(to_host("ldaps://[2001:db8::1]")),
            json!({"to": [{"ipBlock": {"cidr": "2001:db8::1/128"}}], "ports": ports})
        );
        assert_eq!(json!(to_host("ldaps://directory.test")), json!({"ports": ports}));
    }
}
