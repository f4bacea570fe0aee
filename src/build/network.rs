//! One NetworkPolicy for each kind of pod. What it may call is read off the logins that the pod is given.

use std::net::IpAddr;

use serde_json::{Value, json};
use url::Url;

use super::archive::{LOAD, SAVE};
use super::draft::Draft;
use super::jobs::SYNC;
use super::pod::{COMPONENT, INSTANCE, NAME};
use super::registration::REGISTER;
use crate::descriptor::{API, Call};
use crate::managed::SERVICE;
use crate::object::{items, text};
use crate::resolve::{Broker, CACHE_PORT, DatabaseServer, Plane, Server, Service};

/// Where K-ORC's manifests install it.
const KORC_NAMESPACE: &str = "orc-system";

pub fn drafts(plane: &Plane, service: &Service, drafts: &[Draft]) -> Vec<Draft> {
    let given: Vec<_> = plane.settings.network_policies.iter().chain(&service.given.network_policy).collect();
    // What a document declares runs on the nodes' network, or has peers that do.
    if given.is_empty() || service.folder.header.document.is_some() {
        return Vec::new();
    }
    let policy = |draft: &Draft| {
        let template = &draft.body["spec"].get("jobTemplate").unwrap_or(&draft.body)["spec"]["template"];
        let component = template["metadata"]["labels"][COMPONENT].as_str()?;
        let port = service.descriptor.workloads.get(component).and_then(|workload| workload.port);
        let mut callers = callers(plane, service, component);
        callers.extend(given.iter().flat_map(|rules| &rules.ingress).map(|peer| json!(peer)));
        let mut egress = egress(plane, service, component, &template["spec"]);
        egress.extend(given.iter().flat_map(|rules| &rules.additional_egress).map(|rule| json!(rule)));
        let spec = json!({
            "podSelector": {"matchLabels": {SERVICE: service.name, COMPONENT: component}},
            "policyTypes": ["Ingress", "Egress"],
            // A rule without peers would admit everyone.
            "ingress": port.filter(|_| !callers.is_empty()).map(|port| json!([{"from": callers, "ports": tcp(&[port])}])),
            "egress": distinct(egress),
        });
        Some(Draft::custom("networking.k8s.io/v1", "NetworkPolicy", &format!("{}-{component}", service.name), spec))
    };
    drafts.iter().filter_map(policy).collect()
}

fn callers(plane: &Plane, service: &Service, component: &str) -> Vec<Value> {
    let workload = service.descriptor.workloads.get(component);
    let gateway = if component == API { service.gateway } else { workload.and_then(|it| it.gateway.as_ref()) };
    let mut peers: Vec<_> =
        gateway.iter().map(|it| namespace(it.parent_ref.namespace.as_ref().unwrap_or(&service.namespace))).collect();
    if component != API {
        return peers;
    }
    if service.folder.is_identity() && service.given.cluster().is_none() {
        peers.push(namespace(KORC_NAMESPACE));
        peers.push(pods(plane.namespace, json!({COMPONENT: REGISTER})));
    }
    for other in plane.services.iter().filter(|other| other.given.cluster() == service.given.cluster()) {
        let components = other.descriptor.workloads.keys().chain(other.descriptor.maintenance.tasks.keys());
        let mut components = components.chain(other.descriptor.jobs.keys()).map(String::as_str).chain([SYNC]);
        if components.any(|component| called(plane, other, component).iter().any(|it| it.key() == service.key())) {
            peers.push(pods(&other.namespace, json!({SERVICE: other.name})));
        }
    }
    peers
}

/// What the descriptor says that a kind of pod calls.
fn calls<'a>(service: &'a Service, component: &str) -> Vec<&'a Call> {
    let descriptor = &service.descriptor;
    let workload = descriptor.workloads.get(component).map(|workload| &workload.pod);
    let pod = workload
        .or(descriptor.maintenance.tasks.get(component).map(|task| &task.pod))
        .or(descriptor.jobs.get(component).map(|job| &job.pod))
        .or(descriptor.archive.as_ref().filter(|_| [SAVE, LOAD].contains(&component)).map(|archive| &archive.pod))
        .or(descriptor.schema.as_ref().filter(|_| component == SYNC).map(|plan| &plan.setup.pod));
    pod.iter().flat_map(|pod| &pod.calls).chain(descriptor.calls.iter().filter(|_| workload.is_some())).collect()
}

/// The services whose API a kind of pod calls.
fn called<'a>(plane: &'a Plane, service: &Service, component: &str) -> Vec<&'a Service<'a>> {
    let (calls, is_workload) = (calls(service, component), service.descriptor.workloads.contains_key(component));
    let is_called = |other: &&Service| {
        let logs_in = other.folder.is_identity() && !service.accounts.is_empty();
        (is_workload && (logs_in || service.folder.header.requires.iter().any(|key| key == other.key())))
            || calls.iter().any(|call| matches!(call, Call::Service(key) if key == other.key()))
    };
    plane.services.iter().filter(is_called).collect()
}

fn egress(plane: &Plane, service: &Service, component: &str, pod: &Value) -> Vec<Value> {
    let containers = items(&pod["initContainers"]).iter().chain(items(&pod["containers"]));
    let env: Vec<_> = containers.flat_map(|container| items(&container["env"])).collect();
    let mut secrets = env.iter().map(|it| text(&it["valueFrom"]["secretKeyRef"]["name"]));
    let server = |it: &Server, label: &str, port| json!({"to": [pods(&it.namespace, json!({label: it.name}))], "ports": tcp(&[port])});
    let mut rules = vec![json!({"ports": [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]})];

    match service.database.as_ref().filter(|_| secrets.clone().any(|name| service.is_connection(name))) {
        Some(DatabaseServer::Managed(mariadb)) => rules.push(server(&mariadb.server, INSTANCE, mariadb.port)),
        Some(existing) => rules.extend(to_url(&format!("mysql://{}", existing.address()))),
        None => {}
    }
    match service.broker.as_ref().filter(|_| secrets.any(|name| name == Broker::url_key(&service.name).secret)) {
        Some(Broker::Managed(broker)) => rules.push(server(broker, NAME, 5672)),
        // The real port is in the user's Secret.
        Some(Broker::Brownfield { .. }) => rules.push(json!({"ports": tcp(&[5671, 5672])})),
        None => {}
    }
    match service.cache.as_ref().map(|cache| (&cache.managed, &cache.servers)) {
        Some((Some(memcached), _)) => rules.push(server(memcached, INSTANCE, CACHE_PORT)),
        Some((None, servers)) => rules.extend(servers.iter().filter_map(|it| to_url(&format!("memcached://{it}")))),
        None => {}
    }
    if pod["automountServiceAccountToken"] == true {
        // The API server's addresses are not known offline.
        rules.push(json!({"ports": tcp(&[443, 6443])}));
    }
    let addresses = env.iter().filter(|variable| matches!(text(&variable["name"]), "BAO_ADDR" | "BUCKET_URL"));
    rules.extend(addresses.filter_map(|variable| to_url(text(&variable["value"]))));
    for other in called(plane, service, component) {
        let (ours, theirs) = (service.given.cluster(), other.given.cluster());
        if let Some(port) = other.api_port.filter(|_| ours == theirs) {
            let api = pods(&other.namespace, json!({SERVICE: other.name, COMPONENT: API}));
            rules.push(json!({"to": [api], "ports": tcp(&[port])}));
        }
        rules.extend(to_url(&other.url.public).filter(|_| ours.or(theirs).is_some()));
    }
    rules.extend(calls(service, component).into_iter().filter_map(|call| match call {
        Call::Service(_) => None,
        Call::Url(url) => to_url(url),
        Call::Ports([first, last]) => {
            Some(json!({"ports": [{"protocol": "TCP", "port": first, "endPort": (last > first).then_some(last)}]}))
        }
        Call::Network(cidr) => Some(json!({"to": [{"ipBlock": {"cidr": cidr}}]})),
    }));
    rules
}

/// A policy cannot name a host, so unless that is an address the port is open to any.
fn to_url(url: &str) -> Option<Value> {
    let url = Url::parse(url).ok()?;
    let defaults = [("ldap", 389), ("ldaps", 636), ("memcached", CACHE_PORT)];
    let default = defaults.into_iter().find(|(scheme, _)| *scheme == url.scheme()).map(|(_, port)| port);
    let address = url.host_str()?.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let to = address.map(|it| json!([{"ipBlock": {"cidr": format!("{it}/{}", if it.is_ipv4() { 32 } else { 128 })}}]));
    Some(json!({"to": to, "ports": tcp(&[url.port_or_known_default().or(default)?])}))
}

/// All pods of a namespace, as a policy's peer.
pub fn namespace(name: &str) -> Value {
    json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}})
}

pub fn pods(in_namespace: &str, labels: Value) -> Value {
    let mut peer = namespace(in_namespace);
    peer["podSelector"] = json!({"matchLabels": labels});
    peer
}

pub fn tcp(ports: &[u16]) -> Value {
    ports.iter().map(|port| json!({"protocol": "TCP", "port": port})).collect()
}

fn distinct(rules: Vec<Value>) -> Vec<Value> {
    rules.iter().enumerate().filter(|(index, rule)| !rules[..*index].contains(rule)).map(|(_, it)| it.clone()).collect()
}
