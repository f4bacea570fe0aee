//! The runner's pod, and the rights that it has throughout the plane's namespaces.

use std::collections::BTreeSet;

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy};
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::api::core::v1::{
    Container, ContainerPort, HTTPGetAction, PodSpec, PodTemplateSpec, Probe, Service, ServicePort, ServiceSpec,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::crd;
use crate::compiler::generate::builder::{ObjectBuilder, labelled, named};
use crate::compiler::generate::pods::parts;
use crate::compiler::generate::{access, monitoring};
use crate::compiler::resolve::{self, Plane};
use crate::kubernetes::labels::{NAME, StringMap, selector, string_map};
use crate::kubernetes::object::{Lifecycle, Object, Unit};
use crate::model::descriptor::{Access, AccessRule};
use crate::model::managed::{GROUP, PLURAL, PORT, RUNNER};
use crate::model::{Monitoring, PullPolicy, Runner};
use crate::platform::prometheus::{Alert, Endpoint, ServiceMonitor};

const PORT_NAME: &str = "http";

pub fn objects(plane: &Plane, runner: &Runner) -> Vec<Object> {
    let served = plane.services.iter().filter(|service| service.descriptor.runs_pods());
    let others: BTreeSet<_> =
        served.map(|service| service.namespace.as_str()).filter(|name| *name != plane.namespace).collect();
    let namespaces: Vec<_> = [plane.namespace].into_iter().chain(others).collect();

    let lease = ObjectBuilder::new(Lease { metadata: named(RUNNER), spec: Some(LeaseSpec::default()) });
    let hold_lease = AccessRule::for_names("coordination.k8s.io", "leases", &["get", "update"], [RUNNER]);
    let mut own = vec![crd::object(), lease.lifecycle(Lifecycle::Placeholder), deployment(plane, runner, &namespaces)];
    own.extend(access::service_account(
        RUNNER,
        &Access { kubernetes: Vec::from_iter(hold_lease), open_bao: Vec::new() },
    ));
    if let Some(settings) = &plane.settings.monitoring {
        own.extend(monitoring(plane, settings));
    }

    let build = |object: ObjectBuilder, namespace| object.label(NAME, RUNNER).build(Unit::Infra, namespace);
    let mut objects: Vec<_> = own.into_iter().map(|object| build(object, plane.namespace)).collect();
    for namespace in namespaces {
        let role = access::role(&format!("{RUNNER}-services"), &rights(), RUNNER, Some(plane.namespace));
        objects.extend(role.into_iter().map(|object| build(object, namespace)));
    }
    objects
}

/// RBAC cannot limit these rights to names. Those that it can limit are in each service's own Role.
fn rights() -> Vec<AccessRule> {
    let rule = |group: &str, resource: &str, verbs| AccessRule {
        group: group.to_owned(),
        ..AccessRule::core(resource, verbs, None)
    };
    vec![
        rule(GROUP, PLURAL, &["get", "list", "watch"][..]),
        rule(GROUP, &format!("{PLURAL}/status"), &["update"]),
        rule("batch", "jobs", &["create", "delete", "list", "watch"]),
        rule("batch", "cronjobs", &["list", "watch"]),
        rule("apps", "deployments", &["get", "list", "watch"]),
        rule("apps", "daemonsets", &["get", "list", "watch"]),
        rule("", "pods", &["list"]),
        rule("", "events", &["create"]),
    ]
}

fn labels() -> StringMap {
    string_map([(NAME, RUNNER)])
}

fn deployment(plane: &Plane, runner: &Runner, namespaces: &[&str]) -> ObjectBuilder {
    let probe = |path: &str| {
        let port = IntOrString::String(PORT_NAME.to_owned());
        let request = HTTPGetAction { path: Some(path.to_owned()), port, ..Default::default() };
        Probe { http_get: Some(request), timeout_seconds: Some(5), ..Default::default() }
    };
    let container = Container {
        name: RUNNER.to_owned(),
        image: Some(runner.image.reference()),
        image_pull_policy: runner.image.pull_policy.or(plane.pull_policy).map(PullPolicy::name),
        args: Some(namespaces.iter().map(|name| format!("--namespace={name}")).collect()),
        ports: Some(vec![ContainerPort {
            name: Some(PORT_NAME.to_owned()),
            container_port: PORT.into(),
            ..Default::default()
        }]),
        liveness_probe: Some(probe("/healthz")),
        readiness_probe: Some(probe("/readyz")),
        resources: Some(parts::small_requirements()),
        security_context: Some(parts::restricted()),
        ..Default::default()
    };
    let pod = PodSpec {
        containers: vec![container],
        service_account_name: Some(RUNNER.to_owned()),
        automount_service_account_token: Some(true),
        ..parts::isolated(plane.placement)
    };
    let spec = DeploymentSpec {
        replicas: Some(1),
        strategy: Some(DeploymentStrategy { type_: Some("Recreate".to_owned()), rolling_update: None }),
        selector: selector(labels()),
        template: PodTemplateSpec { metadata: Some(labelled(labels())), spec: Some(pod) },
        ..Default::default()
    };
    ObjectBuilder::new(Deployment { metadata: named(RUNNER), spec: Some(spec), status: None })
}

fn monitoring(plane: &Plane, settings: &Monitoring) -> Vec<ObjectBuilder> {
    let port = ServicePort { name: Some(PORT_NAME.to_owned()), port: PORT.into(), ..Default::default() };
    let service = ServiceSpec { selector: Some(labels()), ports: Some(vec![port]), ..Default::default() };
    // The runner's metrics have `namespace` and `service` labels of their own.
    let monitor =
        ServiceMonitor { selector: selector(labels()), endpoints: [Endpoint { port: PORT_NAME, honor_labels: true }] };

    let namespace = plane.namespace;
    let severity = if plane.services.iter().any(resolve::Service::has_leased_logins) { "critical" } else { "warning" };
    let is_down = Alert::warning(
        "OpenStackRunnerDown",
        format!("kube_deployment_status_replicas_available{{namespace=\"{namespace}\", deployment=\"{RUNNER}\"}} == 0"),
        "The upgrade-runner is down. Upgrades and rotations wait, and leased logins run out.".to_owned(),
    );
    let labels = string_map([("severity", severity), ("namespace", namespace)]);
    let mut objects = vec![
        ObjectBuilder::new(Service { metadata: named(RUNNER), spec: Some(service), status: None }),
        ObjectBuilder::custom(RUNNER, monitor).labels(&settings.labels),
    ];
    objects.extend(monitoring::rule(settings, RUNNER, &labels, vec![is_down.after("5m")]));
    objects
}
