//! The Job that adds what K-ORC cannot set: the region of a service's endpoints, and its users' exemption from lockout.

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::{
    ConfigMap, Container, PodSpec, PodTemplateSpec, SecretVolumeSource, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::draft::{Draft, named, texts};
use super::identity::{self, KORC_API};
use super::jobs::rerun_annotation;
use super::pod::{self, COMPONENT, NAME, SCRIPTS};
use crate::object::{Lifecycle, Stage, text};
use crate::resolve::{Plane, Service};

/// The component of the Job's pods.
pub const REGISTER: &str = "register";
const SCRIPT: &str = "complete_registration.py";
const LOGIN_DIRECTORY: &str = "/etc/keystone-admin";

/// `drafts` are the service's other objects. A descriptor's own K-ORC objects count as much as the derived ones.
pub fn drafts(plane: &Plane, service: &Service, drafts: &[Draft]) -> Vec<Draft> {
    let rows = rows(drafts);
    let (Some(identity), Some(script)) = (plane.identity(), service.folder.scripts.get(SCRIPT)) else {
        return Vec::new();
    };
    if rows.is_empty() {
        return Vec::new();
    }
    let name = format!("{}-{REGISTER}", service.name);
    let scripts =
        ConfigMap { metadata: named(&name), data: Some(texts([(SCRIPT, script.text())])), ..Default::default() };
    let labels = texts([(NAME, service.folder.name.as_str()), (COMPONENT, REGISTER)]);
    let spec = JobSpec {
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta {
                labels: Some(labels),
                annotations: rerun_annotation(service),
                ..Default::default()
            }),
            spec: Some(pod(plane, service, identity, &name, rows)),
        },
        // The script waits for K-ORC for as long as that takes, so the Job has no deadline.
        backoff_limit: Some(20),
        ..Default::default()
    };
    let job = Draft::new(Job { metadata: named(&name), spec: Some(spec), status: None });
    vec![Draft::new(scripts).stage(Stage::Identity), job.stage(Stage::Identity).lifecycle(Lifecycle::Immutable)]
}

/// The script's options for each endpoint and user that K-ORC creates.
fn rows(drafts: &[Draft]) -> Vec<String> {
    let of_kind = |kind: &'static str| {
        let bodies = drafts.iter().map(|draft| &draft.body);
        bodies.filter(move |body| body["apiVersion"] == KORC_API && body["kind"] == kind)
    };
    let created = |kind| of_kind(kind).filter_map(|body| body["spec"].get("resource"));
    let domain_name = |reference: &Value| {
        let spec = &of_kind("Domain").find(|domain| domain["metadata"]["name"] == *reference)?["spec"];
        spec.pointer("/resource/name").or(spec.pointer("/import/filter/name"))?.as_str()
    };
    let mut options = Vec::new();
    for endpoint in created("Endpoint") {
        options.push(format!("--endpoint={}={}", text(&endpoint["interface"]), text(&endpoint["url"])));
    }
    for user in created("User") {
        if let Some(domain) = domain_name(&user["domainRef"]) {
            options.extend([format!("--user={}", text(&user["name"])), format!("--user-domain={domain}")]);
        }
    }
    options
}

fn pod(plane: &Plane, service: &Service, identity: &Service, name: &str, rows: Vec<String>) -> PodSpec {
    let admin = &plane.admin;
    let login = [
        "python3".to_owned(),
        format!("{SCRIPTS}/{SCRIPT}"),
        format!("--auth-url={}", identity::url_from_plane(identity)),
        format!("--login-directory={LOGIN_DIRECTORY}"),
        format!("--admin={}", admin.user),
        format!("--project={}", admin.project),
        format!("--domain={}", admin.domain),
        format!("--region={}", plane.region),
    ];
    let lender = plane.python_for(service).unwrap_or(identity);
    let mount = |name: &str, path: &str| VolumeMount {
        name: name.to_owned(),
        mount_path: path.to_owned(),
        read_only: Some(true),
        ..Default::default()
    };
    let container = Container {
        name: REGISTER.to_owned(),
        image: Some(lender.image.clone()),
        image_pull_policy: json!(lender.pull_policy).as_str().map(str::to_owned),
        command: Some(login.iter().chain(&rows).map(|word| pod::unexpanded(word)).collect()),
        volume_mounts: Some(vec![mount("login", LOGIN_DIRECTORY), mount("scripts", SCRIPTS)]),
        resources: Some(pod::requirements(&service.jobs.resources)),
        security_context: Some(pod::restricted()),
        ..Default::default()
    };
    let secret = SecretVolumeSource {
        secret_name: Some(admin.clouds.secret_name.clone()),
        default_mode: Some(0o440),
        ..Default::default()
    };
    PodSpec {
        containers: vec![container],
        volumes: Some(vec![
            Volume { name: "login".to_owned(), secret: Some(secret), ..Default::default() },
            Volume { name: "scripts".to_owned(), ..pod::config_map(name, &[]) },
        ]),
        restart_policy: Some("Never".to_owned()),
        termination_grace_period_seconds: Some(1),
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        security_context: Some(pod::unprivileged()),
        // The Job runs in the plane's cluster, whose nodes a service on another cluster knows nothing of.
        ..pod::placed(if service.given.cluster().is_some() { plane.placement } else { &service.jobs.placement })
    }
}
