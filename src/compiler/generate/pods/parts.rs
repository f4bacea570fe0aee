//! The small pieces that every pod is made of: volumes, variables, resources and security contexts.

use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMapVolumeSource, ContainerPort, EnvVar, EnvVarSource, KeyToPath, PodSecurityContext, PodSpec,
    ProjectedVolumeSource, ResourceRequirements, SeccompProfile, SecretKeySelector, SecretProjection,
    SecretVolumeSource, SecurityContext, Toleration, Volume, VolumeMount, VolumeProjection,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use crate::kubernetes::labels::{StringMap, string_map};
use crate::kubernetes::non_empty;
use crate::model::descriptor::SecretKey;
use crate::model::{self, Placement, Resources};
use crate::platform::prometheus::METRICS_PORT_NAME;

/// The user `openstack` of every image.
const USER_ID: i64 = 42424;

/// A pod that has nothing yet but the nodes that it may run on.
pub fn placed(placement: &Placement) -> PodSpec {
    let toleration = |model::Toleration { key, operator, value, effect, toleration_seconds }| Toleration {
        key,
        operator,
        value,
        effect,
        toleration_seconds,
    };
    PodSpec {
        node_selector: non_empty(placement.node_selector.clone()),
        tolerations: non_empty(placement.tolerations.iter().cloned().map(toleration).collect()),
        priority_class_name: placement.priority_class(),
        ..Default::default()
    }
}

/// The same, without privileges, a Kubernetes token or variables for other Services.
pub fn isolated(placement: &Placement) -> PodSpec {
    PodSpec {
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        security_context: Some(unprivileged()),
        ..placed(placement)
    }
}

pub fn empty_dir() -> Volume {
    Volume { empty_dir: Some(Default::default()), ..Default::default() }
}

/// A volume with `keys` of a ConfigMap, or with all of them if none is named.
pub fn config_map(name: &str, keys: &[&str]) -> Volume {
    let item = |key: &&str| KeyToPath { key: (*key).to_owned(), path: (*key).to_owned(), mode: None };
    let items = non_empty(keys.iter().map(item).collect());
    let source = ConfigMapVolumeSource { name: name.to_owned(), items, ..Default::default() };
    Volume { config_map: Some(source), ..Default::default() }
}

/// A volume with a whole Secret, which only the pod's group can read.
pub fn secret(name: &str) -> Volume {
    let source =
        SecretVolumeSource { secret_name: Some(name.to_owned()), default_mode: Some(0o440), ..Default::default() };
    Volume { secret: Some(source), ..Default::default() }
}

/// A volume with the files of several sources, which only the pod's group can read.
pub fn projected(sources: Vec<VolumeProjection>) -> Volume {
    let source = ProjectedVolumeSource { default_mode: Some(0o440), sources: Some(sources) };
    Volume { projected: Some(source), ..Default::default() }
}

/// One key of a Secret, as the file `path`.
pub fn secret_file(key: &SecretKey, path: &str) -> VolumeProjection {
    secret_files(&key.secret, &[(&key.key, path)])
}

/// The certificate and the key that a Secret holds.
pub fn key_pair(secret: &str) -> VolumeProjection {
    secret_files(secret, &[("tls.crt", "tls.crt"), ("tls.key", "tls.key")])
}

fn secret_files(name: &str, files: &[(&str, &str)]) -> VolumeProjection {
    let item = |(key, path): &(&str, &str)| KeyToPath { key: (*key).to_owned(), path: (*path).to_owned(), mode: None };
    let secret =
        SecretProjection { name: name.to_owned(), items: Some(files.iter().map(item).collect()), optional: None };
    VolumeProjection { secret: Some(secret), ..Default::default() }
}

pub fn read_only_mount(volume: &str, path: &str) -> VolumeMount {
    VolumeMount { name: volume.to_owned(), mount_path: path.to_owned(), read_only: Some(true), ..Default::default() }
}

pub fn text_variable(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.to_owned(), value: Some(escape_dollars(value)), value_from: None }
}

pub fn secret_variable(name: &str, key: &SecretKey) -> EnvVar {
    let selector = SecretKeySelector { name: key.secret.clone(), key: key.key.clone(), optional: None };
    let value_from = Some(EnvVarSource { secret_key_ref: Some(selector), ..Default::default() });
    EnvVar { name: name.to_owned(), value: None, value_from }
}

pub fn escape_command(words: &[impl AsRef<str>]) -> Vec<String> {
    words.iter().map(|word| escape_dollars(word.as_ref())).collect()
}

/// In commands and in the values of variables, Kubernetes expands `$(NAME)` and reduces `$$` to `$`.
fn escape_dollars(text: &str) -> String {
    text.replace('$', "$$")
}

pub fn tcp_port(container_port: i32) -> ContainerPort {
    ContainerPort { container_port, protocol: Some("TCP".to_owned()), ..Default::default() }
}

pub fn metrics_port(port: u16) -> ContainerPort {
    ContainerPort { name: Some(METRICS_PORT_NAME.to_owned()), ..tcp_port(port.into()) }
}

pub fn requirements(resources: &Resources) -> ResourceRequirements {
    let quantities = |amounts: &StringMap| {
        non_empty(amounts.iter().map(|(name, amount)| (name.clone(), Quantity(amount.clone()))).collect())
    };
    ResourceRequirements {
        requests: quantities(&resources.requests),
        limits: quantities(&resources.limits),
        claims: None,
    }
}

/// This is enough for a small program that mostly waits.
pub fn small_requirements() -> ResourceRequirements {
    let requests = string_map([("cpu", "10m"), ("memory", "32Mi")]);
    requirements(&Resources { requests, limits: string_map([("memory", "128Mi")]) })
}

pub fn unprivileged() -> PodSecurityContext {
    PodSecurityContext {
        // Mounted Secrets belong to root, and are readable only through this group.
        fs_group: Some(USER_ID),
        run_as_user: Some(USER_ID),
        run_as_group: Some(USER_ID),
        run_as_non_root: Some(true),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".to_owned(), localhost_profile: None }),
        ..Default::default()
    }
}

pub fn restricted() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".to_owned()]), add: None }),
        ..Default::default()
    }
}
