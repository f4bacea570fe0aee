//! RabbitMQ's cluster operator, which runs the message broker.

use k8s_openapi::api::core::v1::{Affinity, PodTemplateSpec};
use serde::Serialize;

use super::flux::{Health, condition_is_true};
use super::images::ImageField;
use super::{Kind, Operator, ServerNaming, custom_spec};
use crate::kubernetes::object::Stage;
use crate::model::{Resources, Toleration};

pub const AMQP_PORT: u16 = 5672;
pub const AMQP_TLS_PORT: u16 = 5671;
pub const MANAGEMENT_PORT: u16 = 15672;
pub const METRICS_PORT: u16 = 15692;
pub const METRICS_PORT_NAME: &str = "prometheus";
/// The size of the volumes that the operator claims by default.
pub const DEFAULT_STORAGE_SIZE: &str = "10Gi";
/// The name label of the operator's pods.
pub const OPERATOR_POD_NAME: &str = "rabbitmq-cluster-operator";
/// The container in which a node runs.
pub const CONTAINER: &str = "rabbitmq";
/// The keys of the Secret that [`login_secret`] names.
pub const LOGIN_KEYS: [&str; 4] = ["username", "password", "host", "port"];

pub const NAMING: ServerNaming =
    ServerNaming { kind: "RabbitmqCluster", max_length: 52 - "-server".len(), service_suffixes: &["", "-nodes"] };

pub const OPERATOR: Operator = Operator {
    kinds: &[Kind {
        images: &[ImageField { pointer: "/spec/image", setting: "messaging", only_with: None }],
        takes_pull_secrets: true,
        is_server: true,
        ..Kind::named("RabbitmqCluster")
    }],
    health,
    ..Operator::new("rabbitmq.com")
};

fn health(kind: &str, _: Option<Stage>) -> Option<Health> {
    if kind != "RabbitmqCluster" {
        return Some(Health::when(condition_is_true("Ready")));
    }
    Some(Health::when(["AllReplicasReady", "ReconcileSuccess"].map(condition_is_true).join(" && ")))
}

/// The Secret in which the operator publishes the broker's login.
pub fn login_secret(broker: &str) -> String {
    format!("{broker}-default-user")
}

/// The broker's volumes belong to this object, so deleting it destroys the queues.
///
/// `tls`, `rabbitmq` and `override` always have content. The operator writes those blocks too, so Flux cannot remove
/// them, and the API server refuses a server-side apply that takes the last field out of such a block.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RabbitmqCluster<'a> {
    pub replicas: i32,
    pub resources: Option<&'a Resources>,
    pub image: Option<&'a str>,
    pub persistence: Option<Persistence<'a>>,
    pub tolerations: Option<&'a [Toleration]>,
    pub affinity: Option<Affinity>,
    pub tls: Tls<'a>,
    pub rabbitmq: Settings,
    pub delay_start_seconds: Option<u32>,
    #[serde(rename = "override")]
    pub overrides: Overrides,
}
custom_spec!(RabbitmqCluster<'_>, "rabbitmq.com/v1beta1", "RabbitmqCluster");

/// RabbitMQ reads a renewed certificate without a restart.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tls<'a> {
    /// An empty name turns TLS off.
    pub secret_name: &'a str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    env_config: String,
}

impl Settings {
    /// The nodes and the command-line tools connect to each other with TLS. Erlang's cookie says who the client is.
    pub fn with_tls(ca_file: &str) -> Self {
        let options = [
            "server_certfile /etc/rabbitmq-tls/tls.crt",
            "server_keyfile /etc/rabbitmq-tls/tls.key",
            &format!("client_cacertfile {ca_file}"),
            "client_verify verify_peer",
        ];
        // RabbitMQ does not start if one flag has several options.
        let arguments = format!("-proto_dist inet_tls -ssl_dist_opt {}", options.join(" -ssl_dist_opt "));
        Self {
            env_config: format!("SERVER_ADDITIONAL_ERL_ARGS=\"{arguments}\"\nRABBITMQ_CTL_ERL_ARGS=\"{arguments}\"\n"),
        }
    }
}

pub fn pod_names(broker: &str, replicas: i32) -> impl Iterator<Item = String> {
    (0..replicas).map(move |number| format!("{broker}-server-{number}"))
}

/// The host name in each node's name.
pub fn node_hosts(broker: &str, namespace: &str, replicas: i32) -> impl Iterator<Item = String> {
    pod_names(broker, replicas).map(move |pod| format!("{pod}.{broker}-nodes.{namespace}"))
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Persistence<'a> {
    pub storage: Option<&'a str>,
    pub storage_class_name: Option<&'a str>,
}

/// What the operator has no field for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Overrides {
    StatefulSet { spec: StatefulSetOverride },
}

#[derive(Serialize)]
pub struct StatefulSetOverride {
    template: PodTemplateSpec,
}

impl Overrides {
    pub fn of_pod(template: PodTemplateSpec) -> Self {
        Self::StatefulSet { spec: StatefulSetOverride { template } }
    }
}
