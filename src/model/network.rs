//! The settings of the NetworkPolicies, and the rules that users add to those that forgec derives.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NetworkPolicies {
    /// With `false`, a service gets policies only if it sets `networkPolicy`.
    #[serde(default = "enabled")]
    pub enabled: bool,
    /// Lets any client connect to the APIs, except to those of a service that sets `networkPolicy`. Without it, list
    /// the hypervisors and the Gateway's pods in `ingress`.
    #[serde(default, rename = "openAPIs")]
    pub open_apis: bool,
    #[serde(flatten)]
    pub rules: NetworkRules,
}

fn enabled() -> bool {
    true
}

/// The addresses of the hypervisors and of the Gateway's pods are not known offline, so the APIs are open by default.
impl Default for NetworkPolicies {
    fn default() -> Self {
        Self { enabled: true, open_apis: true, rules: NetworkRules::default() }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkRules {
    /// Additional clients that may connect to the APIs. By default, only the plane's own services, K-ORC and the
    /// Gateway's namespace may connect.
    pub ingress: Vec<Peer>,
    /// Egress rules that are added to the policy of every pod. By default, a pod may open only the connections that
    /// forgec knows it needs.
    pub additional_egress: Vec<Egress>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Peer {
    /// Selects the namespaces of the pods. The default is the namespace of the NetworkPolicy.
    pub namespace_selector: Option<Selector>,
    /// Selects pods in those namespaces. The default is all pods.
    pub pod_selector: Option<Selector>,
    /// Selects a range of IP addresses. Use it instead of the two selectors.
    pub ip_block: Option<IpBlock>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    /// Labels that an object must have. All of them must match.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "super::labels_schema")]
    pub match_labels: BTreeMap<String, String>,
    /// Conditions on an object's labels. All of them must be true.
    pub match_expressions: Option<Vec<Condition>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Condition {
    /// The key of the label to test.
    #[schemars(extend("format" = "qualified-name"))]
    pub key: String,
    /// How the label is tested.
    #[schemars(extend("enum" = ["In", "NotIn", "Exists", "DoesNotExist"]))]
    pub operator: String,
    /// The values to compare the label with. Only `In` and `NotIn` take values.
    #[schemars(length(min = 1), extend("items" = {"type": "string", "format": "label-value"}))]
    pub values: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct IpBlock {
    /// The network in CIDR notation, such as `10.0.0.0/16`.
    pub cidr: String,
    /// Smaller networks inside `cidr` that are excluded. By default, nothing is excluded.
    pub except: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Egress {
    /// The destinations that the rule allows. By default, it allows all destinations.
    pub to: Option<Vec<Peer>>,
    /// The ports that the rule allows. By default, it allows all ports.
    pub ports: Option<Vec<Port>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Port {
    /// The port number.
    #[schemars(range(min = 1))]
    pub port: u16,
    /// The protocol. The default is `TCP`.
    #[schemars(extend("enum" = ["TCP", "UDP", "SCTP"]))]
    pub protocol: Option<String>,
}
