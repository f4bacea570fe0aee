//! The runner's pod, and the rights that it has throughout the plane's namespaces.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::crd;
use crate::build::access;
use crate::build::draft::Draft;
use crate::build::pod::{self, NAME};
use crate::build::servers::filled;
use crate::descriptor::{Access, AccessRule};
use crate::managed::{GROUP, PLURAL, PORT, RUNNER};
use crate::object::{Lifecycle, Object, Unit};
use crate::resolve::Plane;
use crate::spec::Runner;

pub fn objects(plane: &Plane, runner: &Runner) -> Vec<Object> {
    let served = plane.services.iter().filter(|it| it.descriptor.runs_pods()).map(|it| it.namespace.as_str());
    let others: BTreeSet<_> = served.filter(|namespace| *namespace != plane.namespace).collect();
    let namespaces: Vec<_> = [plane.namespace].into_iter().chain(others).collect();

    let lease = Draft::custom("coordination.k8s.io/v1", "Lease", RUNNER, json!({})).lifecycle(Lifecycle::Placeholder);
    let holds_lease = rule("coordination.k8s.io", "leases", &["get", "update"], Some(RUNNER));
    let mut at_home = vec![crd::draft(), lease, deployment(plane, runner, &namespaces)];
    at_home.extend(access::drafts(RUNNER, &Access { kubernetes: vec![holds_lease], open_bao: Vec::new() }));
    at_home.extend(monitoring(plane));

    let labels = BTreeMap::from([(NAME, RUNNER)]);
    let roles = namespaces.iter().flat_map(|namespace| {
        let role = access::role(&format!("{RUNNER}-services"), &rights(), RUNNER, Some(plane.namespace));
        role.into_iter().map(move |draft| (*namespace, draft))
    });
    let all = at_home.into_iter().map(|draft| (plane.namespace, draft)).chain(roles);
    all.map(|(namespace, draft)| draft.into_object(Unit::Infra, namespace, &labels)).collect()
}

/// RBAC cannot limit these to names. Those that it can are in each service's own Role.
fn rights() -> Vec<AccessRule> {
    vec![
        rule(GROUP, PLURAL, &["get", "list", "watch"], None),
        rule(GROUP, &format!("{PLURAL}/status"), &["update"], None),
        rule("batch", "jobs", &["create", "delete", "list", "watch"], None),
        rule("batch", "cronjobs", &["list", "watch"], None),
        rule("apps", "deployments", &["get", "list", "watch"], None),
        rule("apps", "daemonsets", &["get", "list", "watch"], None),
        rule("", "pods", &["list"], None),
        rule("", "events", &["create"], None),
    ]
}

fn rule(group: &str, resource: &str, verbs: &[&str], name: Option<&str>) -> AccessRule {
    AccessRule { group: group.to_owned(), ..AccessRule::core(resource, verbs, name.map(|it| vec![it.to_owned()])) }
}

fn deployment(plane: &Plane, runner: &Runner, namespaces: &[&str]) -> Draft {
    let probe = |path| json!({"httpGet": {"path": path, "port": "http"}, "timeoutSeconds": 5});
    let container = json!({
        "name": RUNNER,
        "image": runner.image.reference(),
        "imagePullPolicy": runner.image.pull_policy.or(plane.pull_policy),
        "args": namespaces.iter().map(|name| format!("--namespace={name}")).collect::<Vec<_>>(),
        "ports": [{"name": "http", "containerPort": PORT}],
        "livenessProbe": probe("/healthz"),
        "readinessProbe": probe("/readyz"),
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "128Mi"}},
        "securityContext": pod::restricted(),
    });
    let pod = json!({
        "containers": [container],
        "nodeSelector": filled(&plane.placement.node_selector),
        "tolerations": filled(&plane.placement.tolerations),
        "priorityClassName": plane.placement.priority_class(),
        "serviceAccountName": RUNNER,
        "automountServiceAccountToken": true,
        "enableServiceLinks": false,
        "securityContext": pod::unprivileged(),
    });
    let spec = json!({
        "replicas": 1,
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": {NAME: RUNNER}},
        "template": {"metadata": {"labels": {NAME: RUNNER}}, "spec": pod},
    });
    Draft::custom("apps/v1", "Deployment", RUNNER, spec)
}

fn monitoring(plane: &Plane) -> Vec<Draft> {
    let Some(monitoring) = &plane.settings.monitoring else { return Vec::new() };
    let service = json!({"selector": {NAME: RUNNER}, "ports": [{"name": "http", "port": PORT}]});
    // Its metrics have a `namespace` and a `service` of their own.
    let monitor =
        json!({"selector": {"matchLabels": {NAME: RUNNER}}, "endpoints": [{"port": "http", "honorLabels": true}]});
    let available = format!(
        "kube_deployment_status_replicas_available{{namespace=\"{}\", deployment=\"{RUNNER}\"}}",
        plane.namespace
    );
    let has_leases = plane.services.iter().any(|service| service.database_lease.is_some());
    let alert = json!({
        "alert": "OpenStackRunnerDown",
        "expr": format!("{available} == 0"),
        "for": "5m",
        "labels": {"severity": if has_leases { "critical" } else { "warning" }, "namespace": plane.namespace},
        "annotations": {"summary": "The upgrade-runner is down. Upgrades and rotations wait, and leased logins run out."},
    });
    let for_prometheus =
        [("ServiceMonitor", monitor), ("PrometheusRule", json!({"groups": [{"name": RUNNER, "rules": [alert]}]}))];
    let for_prometheus = for_prometheus.map(|(kind, spec)| {
        let mut draft = Draft::custom("monitoring.coreos.com/v1", kind, RUNNER, spec);
        draft.body["metadata"]["labels"] = json!(monitoring.labels);
        draft
    });
    [Draft::custom("v1", "Service", RUNNER, service)].into_iter().chain(for_prometheus).collect()
}
