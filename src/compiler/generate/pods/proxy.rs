//! The Traefik beside a program. It counts an API's requests, serves them with TLS, and reaches Memcached with TLS.

use k8s_openapi::api::core::v1::{
    ConfigMapProjection, Container, PodSpec, Probe, TCPSocketAction, Volume, VolumeProjection,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use super::parts;
use crate::compiler::resolve::{Plane, Service, tls_name};
use crate::kubernetes::labels::{StringMap, string_map};
use crate::model::Resources;
use crate::model::descriptor::{API, Workload};
use crate::platform::memcached;
use crate::platform::traefik::{self, Proxy, Requests};
use crate::syntax::yaml;

pub const NAME: &str = "api-proxy";

/// The proxy that a workload needs. It is empty if the workload needs none.
pub fn of_workload(plane: &Plane, service: &Service, key: &str, workload: &Workload) -> Proxy {
    let mut proxy = Proxy::default();
    // A program that uWSGI does not serve may use WebSockets, whose connections must stay open.
    let requests = Requests { grace_seconds: workload.grace_seconds(), closes_connections: workload.wsgi.is_some() };
    if counts_requests(plane, key, workload) {
        proxy.count_requests(&service.name, &workload.address(), requests);
    }
    if let Some(port) = service.http_port(key).filter(|_| plane.tls.mode.is_offered()) {
        proxy.serve_https(&service.tls_host(key), port, requests);
    }
    if let Some(cache) = service.managed_cache().filter(|_| plane.tls.mode.is_used() && service.uses_cache(key)) {
        for (index, (host, address)) in cache.member_hosts().zip(cache.tunnel_addresses()).enumerate() {
            proxy.tunnel(&format!("cache{index}"), &address, &host, memcached::TLS_PORT);
        }
    }
    proxy
}

/// Only a program that uWSGI serves can be moved to another address.
pub fn counts_requests(plane: &Plane, key: &str, workload: &Workload) -> bool {
    plane.settings.monitoring.is_some() && key == API && workload.wsgi.is_some()
}

/// `owner` is the name of the workload or the server that the proxy is in.
pub fn config_map_name(owner: &str) -> String {
    format!("{owner}-{NAME}")
}

pub fn files(proxy: &Proxy) -> StringMap {
    string_map([(traefik::ROUTES_FILE, yaml::write(&proxy.routes).as_str())])
}

/// The pod is ready only once the proxy listens on `probed_port`.
pub fn add_to(pod: &mut PodSpec, plane: &Plane, owner: &str, proxy: &Proxy, probed_port: Option<u16>) {
    let resources = Resources {
        requests: string_map([("cpu", "10m"), ("memory", "64Mi")]),
        limits: string_map([("memory", "256Mi")]),
    };
    let listens = |port: u16| Probe {
        tcp_socket: Some(TCPSocketAction { port: Int(port.into()), host: None }),
        period_seconds: Some(2),
        timeout_seconds: Some(10),
        ..Default::default()
    };
    pod.init_containers.get_or_insert_default().push(Container {
        name: NAME.to_owned(),
        image: Some(plane.settings.images.servers.api_proxy.as_deref().unwrap_or(traefik::IMAGE).to_owned()),
        command: Some(vec!["traefik".to_owned()]),
        args: Some(proxy.arguments()),
        ports: proxy.has_metrics.then(|| vec![parts::metrics_port(traefik::METRICS_PORT)]),
        readiness_probe: probed_port.map(listens),
        volume_mounts: Some(vec![parts::read_only_mount(NAME, traefik::DIRECTORY)]),
        resources: Some(parts::requirements(&resources)),
        security_context: Some(parts::restricted()),
        restart_policy: Some("Always".to_owned()),
        ..Default::default()
    });
    pod.volumes.get_or_insert_default().push(Volume { name: NAME.to_owned(), ..volume(plane, owner, proxy) });
}

/// The certificates are in one volume with the routes, so that Traefik notices when they are renewed.
fn volume(plane: &Plane, owner: &str, proxy: &Proxy) -> Volume {
    let routes = ConfigMapProjection { name: config_map_name(owner), ..Default::default() };
    let mut sources = vec![VolumeProjection { config_map: Some(routes), ..Default::default() }];
    if proxy.needs_certificate {
        sources.push(parts::key_pair(&tls_name(owner)));
    }
    if proxy.needs_ca {
        sources.push(parts::secret_file(&plane.tls.ca, traefik::CA_FILE));
    }
    parts::projected(sources)
}
