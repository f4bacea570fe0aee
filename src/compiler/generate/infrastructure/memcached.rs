//! The managed Memcached. Each member has a Service of its own, so that all clients hash keys over the same list.

use k8s_openapi::api::apps::v1::{StatefulSet, StatefulSetSpec};
use k8s_openapi::api::core::v1::{
    ConfigMap, Container, PodSpec, PodTemplateSpec, Probe, Service, ServicePort, ServiceSpec, TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use super::{policies, scheduling};
use crate::compiler::generate::builder::{ObjectBuilder, labelled, named};
use crate::compiler::generate::monitoring;
use crate::compiler::generate::pods::{parts, proxy};
use crate::compiler::resolve::{Plane, Server};
use crate::kubernetes::labels::{COMPONENT, INSTANCE, NAME, selector, string_map};
use crate::platform::memcached::{self, IMAGE, PORT, TLS_PORT};
use crate::platform::traefik::Proxy;
use crate::syntax::scalar::quantity;

pub fn objects(plane: &Plane, server: &Server) -> Vec<ObjectBuilder> {
    let labels = string_map([(NAME, "memcached"), (INSTANCE, server.name.as_str()), (COMPONENT, "cache")]);
    let mut pod = pod(plane, server);
    let mut objects = Vec::new();
    if server.tls.mode.is_offered() {
        let mut proxy = Proxy::default();
        proxy.serve_tls(TLS_PORT, PORT);
        proxy::add_to(&mut pod, plane, &server.name, &proxy, Some(TLS_PORT));
        let (metadata, data) = (named(&proxy::config_map_name(&server.name)), Some(proxy::files(&proxy)));
        objects.push(ObjectBuilder::new(ConfigMap { metadata, data, ..Default::default() }));
    }
    let spec = StatefulSetSpec {
        replicas: Some(server.replicas),
        service_name: Some(server.name.clone()),
        pod_management_policy: Some("Parallel".to_owned()),
        selector: selector(labels.clone()),
        template: PodTemplateSpec { metadata: Some(labelled(labels.clone())), spec: Some(pod) },
        ..Default::default()
    };
    objects.push(ObjectBuilder::new(StatefulSet { metadata: named(&server.name), spec: Some(spec), status: None }));
    objects.extend(server.members().map(|member| member_service(server, &member)));
    objects.extend(scheduling::disruption_budget(&format!("{}-members", server.name), server, labels.clone()));
    objects.push(policies::memcached(plane, server, labels));
    objects.extend(monitoring::servers::memcached(plane, server));
    objects
}

fn pod(plane: &Plane, server: &Server) -> PodSpec {
    let resources = &server.footprint.resources;
    let memory_limit = resources.limits.get("memory").and_then(|limit| quantity::parse(limit).ok());
    let probe = |period| Probe {
        tcp_socket: Some(TCPSocketAction { port: Int(PORT.into()), host: None }),
        period_seconds: Some(period),
        timeout_seconds: Some(5),
        ..Default::default()
    };
    let container = Container {
        name: "memcached".to_owned(),
        image: Some(plane.settings.images.servers.cache.as_deref().unwrap_or(IMAGE).to_owned()),
        args: Some(memcached::arguments(memory_limit)),
        ports: Some(vec![parts::tcp_port(PORT.into())]),
        readiness_probe: Some(probe(2)),
        liveness_probe: Some(probe(20)),
        resources: Some(parts::requirements(resources)),
        security_context: Some(parts::restricted()),
        ..Default::default()
    };
    PodSpec {
        containers: [container].into_iter().chain(exporter(plane)).collect(),
        affinity: scheduling::anti_affinity(server, INSTANCE),
        ..parts::isolated(&server.footprint.placement)
    }
}

fn exporter(plane: &Plane) -> Option<Container> {
    plane.settings.monitoring.as_ref()?;
    let image = plane.settings.images.servers.cache_exporter.as_deref().unwrap_or(memcached::EXPORTER_IMAGE);
    Some(Container {
        name: "exporter".to_owned(),
        image: Some(image.to_owned()),
        args: Some(vec![format!("--memcached.address=127.0.0.1:{PORT}")]),
        ports: Some(vec![parts::metrics_port(memcached::EXPORTER_PORT)]),
        resources: Some(parts::small_requirements()),
        security_context: Some(parts::restricted()),
        ..Default::default()
    })
}

fn member_service(server: &Server, member: &str) -> ObjectBuilder {
    let port = |number: u16| ServicePort {
        name: server.tls.mode.is_offered().then(|| if number == PORT { "plain" } else { "tls" }.to_owned()),
        port: number.into(),
        protocol: Some("TCP".to_owned()),
        ..Default::default()
    };
    let spec = ServiceSpec {
        selector: Some(string_map([("statefulset.kubernetes.io/pod-name", member)])),
        ports: Some(server.open_ports(PORT, TLS_PORT).into_iter().map(port).collect()),
        ..Default::default()
    };
    ObjectBuilder::new(Service { metadata: named(member), spec: Some(spec), status: None })
}
