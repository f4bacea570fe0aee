//! The container that stands in front of an API while the plane is monitored.

use k8s_openapi::api::core::v1::{Container, PodSpec, Volume, VolumeMount};

use super::parts;
use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::config;
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::labels::string_map;
use crate::model::Resources;
use crate::model::descriptor::{API, Workload};
use crate::platform::traefik;
use crate::syntax::yaml;

const NAME: &str = "api-proxy";
const DIRECTORY: &str = "/etc/api-proxy";
const FILE: &str = "routes.yaml";

/// Only a program that uWSGI serves can be moved to another address.
pub fn is_used(plane: &Plane, key: &str, workload: &Workload) -> bool {
    plane.settings.monitoring.is_some() && key == API && workload.wsgi.is_some()
}

pub fn config_map(service: &Service) -> Option<ObjectBuilder> {
    let routes = yaml::write(&traefik::routes(&service.name));
    config::mounted_config_map(&config_map_name(service), string_map([(FILE, routes.as_str())]))
}

pub fn add_to(pod: &mut PodSpec, plane: &Plane, service: &Service, workload: &Workload) {
    let arguments = traefik::arguments(&workload.address(), &format!("{DIRECTORY}/{FILE}"), workload.grace_seconds());
    let resources = Resources {
        requests: string_map([("cpu", "10m"), ("memory", "64Mi")]),
        limits: string_map([("memory", "256Mi")]),
    };
    let mount = VolumeMount {
        name: NAME.to_owned(),
        mount_path: DIRECTORY.to_owned(),
        read_only: Some(true),
        ..Default::default()
    };
    pod.init_containers.get_or_insert_default().push(Container {
        name: NAME.to_owned(),
        image: Some(plane.settings.images.servers.api_proxy.as_deref().unwrap_or(traefik::IMAGE).to_owned()),
        command: Some(vec!["traefik".to_owned()]),
        args: Some(arguments),
        ports: Some(vec![parts::metrics_port(traefik::METRICS_PORT)]),
        volume_mounts: Some(vec![mount]),
        resources: Some(parts::requirements(&resources)),
        security_context: Some(parts::restricted()),
        restart_policy: Some("Always".to_owned()),
        ..Default::default()
    });
    let volume = Volume { name: NAME.to_owned(), ..parts::config_map(&config_map_name(service), &[]) };
    pod.volumes.get_or_insert_default().push(volume);
}

fn config_map_name(service: &Service) -> String {
    format!("{}-{NAME}", service.name)
}
