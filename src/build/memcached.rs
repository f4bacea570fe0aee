//! The managed Memcached.
//!
//! Clients hash each key over a list of servers, so all of them must see the same list. Each member therefore has a
//! Service of its own. Its operator would put all members behind one name, and is not used.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{StatefulSet, StatefulSetSpec};
use k8s_openapi::api::core::v1::{
    Container, ContainerPort, PodSpec, PodTemplateSpec, Probe, Service, ServicePort, ServiceSpec, TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use super::draft::{Draft, named, texts};
use super::pod::{self, COMPONENT, INSTANCE, NAME};
use super::{server_policies, servers};
use crate::resolve::{CACHE_PORT, Plane, Server};
use crate::scalar::quantity;

const IMAGE: &str = "docker.io/library/memcached:1.6.39";
/// The memory for items, in MiB, where the pod has no limit to derive it from.
const DEFAULT_MEGABYTES: f64 = 256.0;
/// Each thread of each API process holds a connection. Memcached's default of 1024 is too few for a large plane.
const CONNECTIONS: u32 = 8192;

pub fn drafts(plane: &Plane, server: &Server) -> Vec<Draft> {
    let members = StatefulSetSpec {
        replicas: Some(server.replicas),
        service_name: Some(server.name.clone()),
        pod_management_policy: Some("Parallel".to_owned()),
        selector: LabelSelector { match_labels: Some(labels(server)), match_expressions: None },
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta { labels: Some(labels(server)), ..Default::default() }),
            spec: Some(pod(plane, server)),
        },
        ..Default::default()
    };
    let mut drafts = vec![Draft::new(StatefulSet { metadata: named(&server.name), spec: Some(members), status: None })];
    drafts.extend(server.members().map(|member| service(&member)));
    drafts.extend(servers::budget(&format!("{}-members", server.name), server, labels(server)));
    drafts.push(server_policies::memcached(server));
    drafts
}

pub fn labels(server: &Server) -> BTreeMap<String, String> {
    texts([(NAME, "memcached"), (INSTANCE, server.name.as_str()), (COMPONENT, "cache")])
}

fn pod(plane: &Plane, server: &Server) -> PodSpec {
    let port = i32::from(CACHE_PORT);
    let listens = |period| Probe {
        tcp_socket: Some(TCPSocketAction { port: Int(port), host: None }),
        period_seconds: Some(period),
        timeout_seconds: Some(5),
        ..Default::default()
    };
    let container = Container {
        name: "memcached".to_owned(),
        image: Some(plane.settings.images.servers.cache.as_deref().unwrap_or(IMAGE).to_owned()),
        args: Some(vec![format!("--memory-limit={}", megabytes(server)), format!("--conn-limit={CONNECTIONS}")]),
        ports: Some(vec![ContainerPort {
            container_port: port,
            protocol: Some("TCP".to_owned()),
            ..Default::default()
        }]),
        readiness_probe: Some(listens(2)),
        liveness_probe: Some(listens(20)),
        resources: Some(pod::requirements(&server.footprint.resources)),
        security_context: Some(pod::restricted()),
        ..Default::default()
    };
    PodSpec {
        containers: vec![container],
        affinity: servers::affinity(server, INSTANCE),
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        security_context: Some(pod::unprivileged()),
        ..pod::placed(&server.footprint.placement)
    }
}

/// Items get two thirds of the pod's limit. The rest is for connections and the hash table.
fn megabytes(server: &Server) -> f64 {
    let limit = server.footprint.resources.limits.get("memory").and_then(|limit| quantity::parse(limit).ok());
    limit.map_or(DEFAULT_MEGABYTES, |bytes| (bytes * 2.0 / 3.0 / 1_048_576.0).floor())
}

fn service(member: &str) -> Draft {
    let port = ServicePort { port: CACHE_PORT.into(), protocol: Some("TCP".to_owned()), ..Default::default() };
    let spec = ServiceSpec {
        selector: Some(texts([("statefulset.kubernetes.io/pod-name", member)])),
        ports: Some(vec![port]),
        ..Default::default()
    };
    Draft::new(Service { metadata: named(member), spec: Some(spec), status: None })
}
