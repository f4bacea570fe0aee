//! RabbitMQ's messaging topology operator, which manages a broker's virtual hosts, users and policies. It shares its API
//! group with the cluster operator.
//!
//! Its webhook refuses a User whose Secret does not exist yet, or lacks [`SECRET_LABEL`].

use serde::Serialize;

use super::custom_spec;
use crate::kubernetes::references::NameRef;

const API_VERSION: &str = "rabbitmq.com/v1beta1";
/// The name label of the operator's pods.
pub const OPERATOR_POD_NAME: &str = "messaging-topology-operator";
pub const SECRET_LABEL: (&str, &str) = ("rabbitmq.com/topology-operator", "true");
/// This annotation of a RabbitmqCluster lists the other namespaces whose objects may refer to it.
pub const ALLOWED_NAMESPACES: &str = "rabbitmq.com/topology-allowed-namespaces";
/// This annotation of a RabbitmqCluster is the URL at which the operator calls it. Without it, the operator would use
/// TLS as soon as the broker has it, and would refuse a CA that is not mounted in the operator's pod.
pub const CONNECTION_URL: &str = "rabbitmq.com/operator-connection-uri";

#[derive(Clone, Copy, Serialize)]
pub struct ClusterReference<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
}

/// Deleting this object destroys the virtual host's queues.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Vhost<'a> {
    pub name: &'a str,
    pub rabbitmq_cluster_reference: ClusterReference<'a>,
}
custom_spec!(Vhost<'_>, API_VERSION, "Vhost");

/// A user without tags, who therefore cannot use the management API.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct User<'a> {
    pub import_credentials_secret: NameRef<'a>,
    pub rabbitmq_cluster_reference: ClusterReference<'a>,
}
custom_spec!(User<'_>, API_VERSION, "User");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Permission<'a> {
    pub user: &'a str,
    pub vhost: &'a str,
    pub permissions: Rights,
    pub rabbitmq_cluster_reference: ClusterReference<'a>,
}
custom_spec!(Permission<'_>, API_VERSION, "Permission");

/// Each right is a regular expression for the names of queues and exchanges.
#[derive(Serialize)]
pub struct Rights {
    configure: &'static str,
    read: &'static str,
    write: &'static str,
}

impl Rights {
    pub const ALL: Self = Self { configure: ".*", read: ".*", write: ".*" };
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy<'a> {
    pub name: &'a str,
    pub vhost: &'a str,
    pub pattern: &'a str,
    pub apply_to: &'a str,
    pub definition: Expiry,
    pub rabbitmq_cluster_reference: ClusterReference<'a>,
}
custom_spec!(Policy<'_>, API_VERSION, "Policy");

#[derive(Serialize)]
pub struct Expiry {
    /// The milliseconds after which a queue without a consumer is deleted.
    pub expires: u32,
}
