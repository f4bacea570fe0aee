//! The resources that a pod needs, and the nodes that it may run on.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = refuse_claims)]
#[schemars(extend("x-safe" = true))]
pub struct Resources {
    /// The resources that the scheduler reserves for the container.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities_schema")]
    pub requests: BTreeMap<String, String>,
    /// The maximum resources that the container may use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities_schema")]
    pub limits: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Placement {
    /// The labels that a node must have to run the pods.
    #[schemars(schema_with = "labels_schema")]
    #[schemars(extend("x-safe" = true))]
    pub node_selector: BTreeMap<String, String>,
    /// The node taints that the pods tolerate.
    #[schemars(extend("x-safe" = true))]
    pub tolerations: Vec<Toleration>,
    /// The PriorityClass of the pods. An empty string means no class, even if the pods would otherwise inherit one.
    #[schemars(extend("format" = "dns-subdomain-or-empty"))]
    #[schemars(extend("x-safe" = true))]
    pub priority_class_name: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Toleration {
    /// The key of the taint. Without a key, `operator` must be `Exists`.
    #[schemars(extend("format" = "qualified-name"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// How the taint's value is compared with `value`. The default is `Equal`. `Lt` and `Gt` need the feature gate
    /// TaintTolerationComparisonOperators.
    #[schemars(extend("enum" = ["Equal", "Exists", "Lt", "Gt"]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    /// The value of the taint.
    #[schemars(extend("format" = "label-value"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The effect of the taint. By default, all effects are tolerated.
    #[schemars(extend("enum" = ["NoSchedule", "PreferNoSchedule", "NoExecute"]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// With `NoExecute`, the number of seconds that a pod stays on a node after the taint is added. By default, the
    /// taint never evicts the pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spread {
    /// The largest allowed difference between the numbers of pods in two topology domains.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_skew: i32,
    /// The node label whose values define the topology domains, such as `topology.kubernetes.io/zone`.
    #[schemars(extend("format" = "qualified-name"))]
    pub topology_key: String,
    /// What the scheduler does with a pod that cannot satisfy the constraint.
    #[schemars(extend("enum" = ["DoNotSchedule", "ScheduleAnyway"]))]
    pub when_unsatisfiable: String,
}

impl Placement {
    /// Returns this placement, with each unset field taken from `fallback`.
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            node_selector: if self.node_selector.is_empty() { fallback } else { self }.node_selector.clone(),
            tolerations: if self.tolerations.is_empty() { fallback } else { self }.tolerations.clone(),
            priority_class_name: self.priority_class_name.clone().or_else(|| fallback.priority_class_name.clone()),
        }
    }

    pub fn priority_class(&self) -> Option<String> {
        self.priority_class_name.clone().filter(|name| !name.is_empty())
    }
}

fn refuse_claims(schema: &mut schemars::Schema) {
    let help = "a claim needs `resourceClaims` on the pod, which no field sets; add both with a patch";
    if let Some(properties) = schema.get_mut("properties") {
        properties["claims"] = serde_json::json!({"x-unsupported": {"help": help}});
    }
}

pub fn labels_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({
        "type": "object",
        "propertyNames": {"format": "qualified-name"},
        "additionalProperties": {"type": "string", "format": "label-value"},
    })
}

pub(super) fn quantities(names: &[&str]) -> schemars::Schema {
    let description = "A Kubernetes quantity, such as `250m` or `1Gi`.";
    let quantity = serde_json::json!({"description": description, "type": "string", "format": "quantity"});
    let properties: serde_json::Value = names.iter().map(|name| (*name, quantity.clone())).collect();
    schemars::json_schema!({"type": "object", "properties": properties})
}

fn quantities_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    quantities(&["cpu", "memory", "ephemeral-storage"])
}
