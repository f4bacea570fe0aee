//! The managed MariaDB and RabbitMQ, as their operators' resources, and what all managed servers share.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, PodAffinityTerm, PodAntiAffinity, PodSecurityContext, PodSpec, SecurityContext, WeightedPodAffinityTerm,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;
use serde::Serialize;
use serde_json::{Value, json};

use super::database::MARIADB_API;
use super::draft::{Draft, named, texts};
use super::pod::{self, INSTANCE, NAME};
use super::{secrets, server_policies};
use crate::descriptor::GeneratedSecret;
use crate::object::Lifecycle;
use crate::resolve::{MariaDb, Plane, Server};
use crate::spec::{AntiAffinity, TlsMode};

/// The operator's own image, which runs beside each Galera member.
const AGENT_IMAGE: &str = "ghcr.io/mariadb-operator/mariadb-operator:26.6.0";
/// The owner of the files in MariaDB's image.
const MARIADB_USER: i64 = 999;
/// The server would not start with an option that it lacks, as an older image may, unless the option is `loose`.
const MARIADB_OPTIONS: &str = "\
# OpenStack does not retry the errors that snapshot isolation raises.
loose-innodb_snapshot_isolation = OFF
# A new table must have the collation of the old ones, or no foreign key can join them.
collation_server = utf8mb4_general_ci
character_set_server = utf8mb4
loose-character_set_collations = utf8mb3=utf8mb3_general_ci,utf8mb4=utf8mb4_general_ci
";
const GALERA_OPTIONS: &str = "\
# After a change of primary, a read waits for the writes that the old one took.
wsrep_sync_wait = 1
";

pub fn mariadb(plane: &Plane, mariadb: &MariaDb) -> Vec<Draft> {
    let server @ Server { name, replicas, footprint, .. } = &mariadb.server;
    let root = root_password(server);
    let images = &plane.settings.images.servers;
    let (pod_security, container_security) = mariadb_security();
    let agent_image = images.database_agent.as_deref().unwrap_or(AGENT_IMAGE);
    let agent = json!({"image": agent_image, "securityContext": container_security});
    let galera = json!({
        "enabled": true,
        "replicaThreads": mariadb.applier_threads,
        "agent": agent,
        "initContainer": agent,
        // The operator stops every member for a recovery once its check has had no answer for this long. With its own
        // 30 s, one member that hangs is enough, since that one is not yet unready.
        "recovery": {"enabled": true, "clusterHealthyTimeout": "2m0s"},
    });
    let issuer = json!({"kind": "ClusterIssuer", "name": plane.settings.database.cluster_issuer});
    let tls = mariadb.tls.as_ref().map(|tls| {
        let required = tls.mode != TlsMode::Prefer;
        json!({"enabled": true, "required": required, "serverCertIssuerRef": issuer, "clientCertIssuerRef": issuer})
    });
    let connections = plane.settings.database.max_connections;
    let galera_options = if *replicas > 1 { GALERA_OPTIONS } else { "" };
    let spec = json!({
        "image": images.mariadb(),
        // The image then brings the system tables of an older version up to date.
        "env": [{"name": "MARIADB_AUTO_UPGRADE", "value": "1"}],
        "tls": tls,
        "replicas": replicas,
        "port": mariadb.port,
        "storage": {"size": mariadb.storage_size},
        "rootPasswordSecretKeyRef": {"name": root.name, "key": root.key},
        "myCnf": format!("[mariadb]\nmax_connections = {connections}\n{MARIADB_OPTIONS}{galera_options}"),
        "galera": (*replicas > 1).then_some(galera),
        "podSecurityContext": pod_security,
        "securityContext": container_security,
        "resources": filled(&footprint.resources),
        "nodeSelector": filled(&footprint.placement.node_selector),
        "tolerations": filled(&footprint.placement.tolerations),
        "priorityClassName": footprint.placement.priority_class(),
        "affinity": affinity(server, INSTANCE),
        // Without a budget of ours the operator makes its own, so "none" has to allow everything.
        "podDisruptionBudget": (*replicas > 1).then(|| json!({"maxUnavailable": server.max_unavailable.unwrap_or(*replicas)})),
    });
    let mut drafts = secrets::seed(&root);
    drafts.extend([
        root_secret(&root),
        Draft::custom(MARIADB_API, "MariaDB", name, spec),
        server_policies::mariadb(plane, mariadb),
    ]);
    drafts.into_iter().map(Draft::kept).chain([root_check(plane, mariadb, &root)]).collect()
}

/// A server whose volumes hold data never gets ready with a new root password. This Job says so, and no stage that
/// generates a key starts before it has passed.
fn root_check(plane: &Plane, MariaDb { server, port, .. }: &MariaDb, root: &GeneratedSecret) -> Draft {
    let (pod_security, container_security) = mariadb_security();
    let host = format!("{}-internal.{}.svc", server.name, server.namespace);
    let command = ["bash", "-c", include_str!("root_check.sh"), "root_check.sh", &host, &port.to_string(), &root.path];
    let container = json!({
        "name": "check",
        "image": plane.settings.images.servers.mariadb(),
        "command": command.map(pod::unexpanded),
        "env": [{"name": "MYSQL_PWD", "valueFrom": {"secretKeyRef": {"name": root.name, "key": root.key}}}],
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "128Mi"}},
        "securityContext": SecurityContext { read_only_root_filesystem: Some(true), ..container_security },
    });
    let mut pod = json!(PodSpec {
        // Each restart reads the Secret anew.
        restart_policy: Some("OnFailure".to_owned()),
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        termination_grace_period_seconds: Some(1),
        security_context: Some(pod_security),
        ..pod::placed(&server.footprint.placement)
    });
    pod["containers"] = json!([container]);
    let spec = json!({"backoffLimit": 1_000_000, "template": {"spec": pod}});
    Draft::custom("batch/v1", "Job", &format!("{}-root-check", server.name), spec).lifecycle(Lifecycle::Immutable)
}

/// With its own defaults, the operator's pods are refused in a namespace at Pod Security's `restricted` level.
pub fn mariadb_security() -> (PodSecurityContext, SecurityContext) {
    let user = Some(MARIADB_USER);
    (
        PodSecurityContext { fs_group: user, run_as_user: user, run_as_group: user, ..pod::unprivileged() },
        SecurityContext { read_only_root_filesystem: None, ..pod::restricted() },
    )
}

/// The operator pastes root's password into shell commands, SQL and a config file, and no one spelling suits all three.
fn root_secret(root: &GeneratedSecret) -> Draft {
    let refusal = format!("the password at {} must hold no space, quote or backslash; store another", root.path);
    let guard =
        format!(r#"{{{{ if regexMatch `[\s'"\\]` .password }}}}{{{{ fail {} }}}}{{{{ end }}}}"#, json!(refusal));
    let mut secret = secrets::reader(root);
    secret.body["spec"]["target"]["template"]["data"][&root.key] = format!("{guard}{{{{ .password }}}}").into();
    secret
}

/// The volumes outlive the cluster's Secrets, and they only open with the password that they were made with.
pub fn root_password(Server { name, namespace, .. }: &Server) -> GeneratedSecret {
    GeneratedSecret::password(format!("{name}-root"), format!("infrastructure/{namespace}/{name}/root"))
}

pub fn rabbitmq(plane: &Plane, server: &Server) -> Vec<Draft> {
    let placement = &server.footprint.placement;
    let (nodes, priority) = (filled(&placement.node_selector), placement.priority_class());
    let pod = json!({"containers": [], "nodeSelector": nodes, "priorityClassName": priority});
    let spec = json!({
        "replicas": server.replicas,
        "resources": filled(&server.footprint.resources),
        "image": plane.settings.images.servers.messaging,
        "tolerations": filled(&placement.tolerations),
        "affinity": affinity(server, NAME),
        "override": (nodes.is_some() || priority.is_some()).then(|| json!({"statefulSet": {"spec": {"template": {"spec": pod}}}})),
    });
    // The volumes belong to the cluster object, so pruning it would destroy the queues.
    let mut drafts = vec![
        Draft::custom("rabbitmq.com/v1beta1", "RabbitmqCluster", &server.name, spec).kept(),
        server_policies::rabbitmq(plane, server).kept(),
    ];
    drafts.extend(budget(&server.name, server, texts([(NAME, server.name.as_str())])));
    drafts
}

/// The disruption budget of the server's pods, which have these labels.
pub fn budget(name: &str, server: &Server, labels: BTreeMap<String, String>) -> Option<Draft> {
    let spec = PodDisruptionBudgetSpec {
        selector: Some(LabelSelector { match_labels: Some(labels), match_expressions: None }),
        max_unavailable: Some(Int(server.max_unavailable?)),
        ..Default::default()
    };
    Some(Draft::new(PodDisruptionBudget { metadata: named(name), spec: Some(spec), status: None }))
}

/// Keeps apart the pods whose `label` is the server's name.
pub fn affinity(server: &Server, label: &str) -> Option<Affinity> {
    let labels = texts([(label, server.name.as_str())]);
    let term = PodAffinityTerm {
        topology_key: "kubernetes.io/hostname".to_owned(),
        label_selector: Some(LabelSelector { match_labels: Some(labels), match_expressions: None }),
        ..Default::default()
    };
    let mut rule = PodAntiAffinity::default();
    match server.anti_affinity {
        AntiAffinity::Required => rule.required_during_scheduling_ignored_during_execution = Some(vec![term]),
        AntiAffinity::Preferred => {
            let weighted = WeightedPodAffinityTerm { weight: 100, pod_affinity_term: term };
            rule.preferred_during_scheduling_ignored_during_execution = Some(vec![weighted]);
        }
        AntiAffinity::Off => return None,
    }
    Some(Affinity { pod_anti_affinity: Some(rule), ..Default::default() })
}

pub fn filled(value: &impl Serialize) -> Option<Value> {
    Some(json!(value)).filter(|value| *value != json!({}) && *value != json!([]))
}
