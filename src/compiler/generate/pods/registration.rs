//! The Job that sets what K-ORC cannot: the region of a service's endpoints, and its users' exemption from lockout.

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::{ConfigMap, Container, PodSpec, PodTemplateSpec, Volume};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use super::jobs::rerun_annotation;
use super::parts;
use crate::compiler::generate::builder::{ObjectBuilder, labelled, named};
use crate::compiler::generate::identity;
use crate::compiler::generate::plan::{Controller, ServicePlan};
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::labels::{COMPONENT, NAME, string_map};
use crate::kubernetes::object::{Stage, text};
use crate::model::scripts::{self, RegistrationCommand};
use crate::platform::korc;

/// The component of the Job's pods.
pub const REGISTER: &str = "register";
const LOGIN_DIRECTORY: &str = "/etc/keystone-admin";

/// The Job runs in the cluster of `provider`, which is the plane that has the administrator's login.
pub fn add(plan: &mut ServicePlan, provider: &Plane) {
    let (plane, service) = (plan.plane, plan.service);
    let (Some(identity), Some(script)) = (provider.identity(), service.folder.scripts.get(RegistrationCommand::SCRIPT))
    else {
        return;
    };
    let Some(command) = command(plane, provider, identity, &plan.objects) else { return };

    // Another region's images and placement do not apply in the provider's cluster.
    let (owner, python_source) = if plane.is_region() {
        (identity, identity)
    } else {
        (service, plane.python_image_source(service).unwrap_or(identity))
    };
    let name = format!("{}-{REGISTER}", service.name);
    let labels = string_map([(NAME, service.folder.name.as_str()), (COMPONENT, REGISTER)]);
    let spec = JobSpec {
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta { annotations: rerun_annotation(service), ..labelled(labels) }),
            spec: Some(pod(provider, owner, python_source, &name, &command)),
        },
        // The script waits for K-ORC for as long as that takes, so the Job has no deadline.
        backoff_limit: Some(20),
        ..Default::default()
    };
    let job = Job { metadata: named(&name), spec: Some(spec), status: None };
    plan.controllers.push(Controller::Job(Stage::Identity, job.into()));
    let data = Some(string_map([(RegistrationCommand::SCRIPT, script.text())]));
    plan.add([
        ObjectBuilder::new(ConfigMap { metadata: named(&name), data, ..Default::default() }).stage(Stage::Identity)
    ]);
}

/// The command for the endpoints and users that K-ORC creates from `objects`, if there are any. Those in a descriptor's
/// `manifests` count too, which is why this reads JSON.
fn command(plane: &Plane, provider: &Plane, identity: &Service, objects: &[ObjectBuilder]) -> Option<Vec<String>> {
    let of_kind = |kind: &'static str| {
        let bodies = objects.iter().map(|object| &object.body);
        bodies.filter(move |body| body["apiVersion"] == korc::API_VERSION && body["kind"] == kind)
    };
    let created_rows = |kind| of_kind(kind).filter_map(|body| body["spec"].get("resource"));
    let domain_name = |reference: &Value| {
        korc::row_name(&of_kind("Domain").find(|domain| domain["metadata"]["name"] == *reference)?["spec"])
    };
    let endpoint: Vec<_> =
        created_rows("Endpoint").map(|row| format!("{}={}", text(&row["interface"]), text(&row["url"]))).collect();
    let (user, user_domain): (Vec<_>, Vec<_>) =
        created_rows("User").filter_map(|row| Some((text(&row["name"]), domain_name(&row["domainRef"])?))).unzip();
    if endpoint.is_empty() && user.is_empty() {
        return None;
    }
    let command = RegistrationCommand {
        auth_url: identity::url_for_korc(provider, identity, plane),
        login_directory: LOGIN_DIRECTORY,
        admin: plane.admin.user,
        project: plane.admin.project,
        domain: plane.admin.domain,
        region: plane.region,
        endpoint,
        user,
        user_domain,
    };
    Some(command.words())
}

fn pod(plane: &Plane, service: &Service, python_source: &Service, config_map: &str, command: &[String]) -> PodSpec {
    let container = Container {
        name: REGISTER.to_owned(),
        image: Some(python_source.software.image.clone()),
        image_pull_policy: Some(python_source.software.pull_policy.name()),
        command: Some(parts::escape_command(command)),
        volume_mounts: Some(vec![
            parts::read_only_mount("login", LOGIN_DIRECTORY),
            parts::read_only_mount("scripts", scripts::DIRECTORY),
        ]),
        resources: Some(parts::requirements(&service.sizing.jobs.resources)),
        security_context: Some(parts::restricted()),
        ..Default::default()
    };
    // The Job runs in the plane's cluster, so the placement of a service on another cluster does not apply.
    let placement = if service.cluster().is_some() { plane.placement } else { &service.sizing.jobs.placement };
    PodSpec {
        containers: vec![container],
        volumes: Some(vec![
            Volume { name: "login".to_owned(), ..parts::secret(&plane.admin.clouds.secret_name) },
            Volume { name: "scripts".to_owned(), ..parts::config_map(config_map, &[]) },
        ]),
        restart_policy: Some("Never".to_owned()),
        termination_grace_period_seconds: Some(1),
        ..parts::isolated(placement)
    }
}
