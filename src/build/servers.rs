//! The managed MariaDB, Memcached and RabbitMQ, as their operators' resources.

use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;
use serde::Serialize;
use serde_json::{Value, json};

use super::database::MARIADB_API;
use super::draft::{Draft, named, texts};
use super::pod::{INSTANCE, NAME};
use super::secrets;
use crate::descriptor::GeneratedSecret;
use crate::resolve::{MariaDb, Plane, Server};
use crate::spec::{AntiAffinity, TlsMode};

pub fn mariadb(plane: &Plane, mariadb: &MariaDb) -> Vec<Draft> {
    let server @ Server { name, replicas, footprint, .. } = &mariadb.server;
    let root = root_password(server);
    let images = &plane.settings.images.servers;
    let agent = images.database_agent.as_ref().map(|image| json!({"image": image}));
    let issuer = json!({"kind": "ClusterIssuer", "name": plane.settings.database.cluster_issuer});
    let tls = mariadb.tls.as_ref().map(|tls| {
        let required = tls.mode != TlsMode::Prefer;
        json!({"enabled": true, "required": required, "serverCertIssuerRef": issuer, "clientCertIssuerRef": issuer})
    });
    let spec = json!({
        "image": images.database,
        "tls": tls,
        "replicas": replicas,
        "port": mariadb.port,
        "storage": {"size": mariadb.storage_size},
        "rootPasswordSecretKeyRef": {"name": root.name, "key": root.key},
        "myCnf": format!("[mariadb]\nmax_connections = {}\n", plane.settings.database.max_connections),
        "galera": (*replicas > 1).then(|| json!({"enabled": true, "replicaThreads": mariadb.applier_threads, "agent": agent, "initContainer": agent})),
        "resources": filled(&footprint.resources),
        "nodeSelector": filled(&footprint.placement.node_selector),
        "tolerations": filled(&footprint.placement.tolerations),
        "priorityClassName": footprint.placement.priority_class(),
        "affinity": affinity(server, INSTANCE),
        // Without a budget of ours the operator makes its own, so "none" has to allow everything.
        "podDisruptionBudget": (*replicas > 1).then(|| json!({"maxUnavailable": server.max_unavailable.unwrap_or(*replicas)})),
    });
    let mut drafts: Vec<_> = secrets::generated(&root).into_iter().map(Draft::kept).collect();
    drafts.push(Draft::custom(MARIADB_API, "MariaDB", name, spec).kept());
    drafts
}

/// The volumes outlive the cluster's Secrets, and they only open with the password that they were made with.
pub fn root_password(Server { name, namespace, .. }: &Server) -> GeneratedSecret {
    GeneratedSecret::password(format!("{name}-root"), format!("infrastructure/{namespace}/{name}/root"))
}

pub fn memcached(plane: &Plane, server: &Server) -> Draft {
    let preset = match server.anti_affinity {
        AntiAffinity::Required => Some("hard"),
        AntiAffinity::Preferred => Some("soft"),
        AntiAffinity::Off => None,
    };
    let budget = server.max_unavailable.map(|most| json!({"enabled": true, "maxUnavailable": most}));
    let availability = json!({"antiAffinityPreset": preset, "podDisruptionBudget": budget});
    let spec = json!({
        "image": plane.settings.images.servers.cache,
        "replicas": server.replicas,
        "resources": filled(&server.footprint.resources),
        "highAvailability": (preset.is_some() || budget.is_some()).then_some(availability),
    });
    Draft::custom("memcached.c5c3.io/v1beta1", "Memcached", &server.name, spec)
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
    let budget = server.max_unavailable.map(|most| {
        let selector =
            LabelSelector { match_labels: Some(texts([(NAME, server.name.as_str())])), match_expressions: None };
        let spec = PodDisruptionBudgetSpec {
            selector: Some(selector),
            max_unavailable: Some(Int(most)),
            ..Default::default()
        };
        Draft::new(PodDisruptionBudget { metadata: named(&server.name), spec: Some(spec), status: None })
    });
    // The volumes belong to the cluster object, so pruning it would destroy the queues.
    [Draft::custom("rabbitmq.com/v1beta1", "RabbitmqCluster", &server.name, spec).kept()]
        .into_iter()
        .chain(budget)
        .collect()
}

/// Keeps apart the pods whose `label` is the server's name.
fn affinity(server: &Server, label: &str) -> Option<Value> {
    let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {label: server.name}}});
    let rule = match server.anti_affinity {
        AntiAffinity::Required => json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]}),
        AntiAffinity::Preferred => {
            json!({"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": term}]})
        }
        AntiAffinity::Off => return None,
    };
    Some(json!({"podAntiAffinity": rule}))
}

fn filled(value: &impl Serialize) -> Option<Value> {
    Some(json!(value)).filter(|value| *value != json!({}) && *value != json!([]))
}
