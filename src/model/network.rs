//! What the user adds to the derived NetworkPolicies.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkRules {
    /// Who may call the APIs, besides the plane's own services, K-ORC and the Gateway's namespace.
    pub ingress: Vec<Peer>,
    /// Further egress rules for every pod.
    pub additional_egress: Vec<Egress>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Peer {
    /// The namespaces of the pods. The default is the policy's own.
    pub namespace_selector: Option<Selector>,
    /// The pods. The default is all of them.
    pub pod_selector: Option<Selector>,
    /// Addresses, in place of the two selectors.
    pub ip_block: Option<IpBlock>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    /// Labels that must all match.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "super::labels_schema")]
    pub match_labels: BTreeMap<String, String>,
    /// Conditions that must all hold.
    pub match_expressions: Option<Vec<Condition>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Condition {
    /// The label's key.
    #[schemars(extend("format" = "qualified-name"))]
    pub key: String,
    /// How the label is tested.
    #[schemars(extend("enum" = ["In", "NotIn", "Exists", "DoesNotExist"]))]
    pub operator: String,
    /// The values, for `In` and `NotIn`.
    #[schemars(length(min = 1), extend("items" = {"type": "string", "format": "label-value"}))]
    pub values: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct IpBlock {
    /// The network, as in `10.0.0.0/16`.
    pub cidr: String,
    /// Parts of it that are left out.
    pub except: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Egress {
    /// The destinations. The default is any.
    pub to: Option<Vec<Peer>>,
    /// The ports. The default is any.
    pub ports: Option<Vec<Port>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Port {
    /// The port's number.
    #[schemars(range(min = 1))]
    pub port: u16,
    /// The default is TCP.
    #[schemars(extend("enum" = ["TCP", "UDP", "SCTP"]))]
    pub protocol: Option<String>,
}
