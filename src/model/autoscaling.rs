use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// The fewest pods. The default is `replicas`.
    #[schemars(range(min = 1, max = 10_000))]
    pub min_replicas: Option<i32>,
    /// The most pods.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_replicas: i32,
    /// The CPU use to aim for, in percent of the request.
    #[serde(rename = "targetCPUUtilization")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub target_cpu_utilization: Option<i32>,
    /// The memory use to aim for, in percent of the request.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub target_memory_utilization: Option<i32>,
    /// How fast it scales, as in `autoscaling/v2`.
    pub behavior: Option<Behavior>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Behavior {
    /// The rules for adding pods.
    pub scale_up: Option<ScalingRules>,
    /// The rules for removing pods.
    pub scale_down: Option<ScalingRules>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScalingRules {
    /// How long past recommendations count.
    #[schemars(range(min = 0, max = 3600))]
    pub stabilization_window_seconds: Option<i32>,
    /// Which policy wins.
    #[schemars(extend("enum" = ["Max", "Min", "Disabled"]))]
    pub select_policy: Option<String>,
    /// Limits on the change in a period.
    #[schemars(length(min = 1))]
    pub policies: Option<Vec<ScalingPolicy>>,
    /// The deviation from the target that causes no scaling.
    #[schemars(extend("format" = "quantity"))]
    pub tolerance: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScalingPolicy {
    /// The unit of `value`.
    #[serde(rename = "type")]
    #[schemars(extend("enum" = ["Pods", "Percent"]))]
    pub unit: String,
    /// The largest change.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub value: i32,
    /// The period.
    #[schemars(range(min = 1, max = 1800))]
    pub period_seconds: i32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VerticalAutoscaling {
    /// When recommendations are applied.
    #[schemars(extend("enum" = ["Off", "Initial", "Recreate", "InPlaceOrRecreate", "Auto"]))]
    pub update_mode: String,
    /// The fewest live pods with which one may be evicted.
    #[schemars(range(min = 1, max = 10_000))]
    pub min_replicas: Option<i32>,
    /// The least that is recommended.
    #[serde(default)]
    #[schemars(schema_with = "bounds_schema")]
    pub min_allowed: BTreeMap<String, String>,
    /// The most that is recommended.
    #[serde(default)]
    #[schemars(schema_with = "bounds_schema")]
    pub max_allowed: BTreeMap<String, String>,
}

fn bounds_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    super::quantities(&["cpu", "memory"])
}
