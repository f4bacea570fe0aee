use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// The minimum number of pods. The default is `replicas`.
    #[schemars(range(min = 1, max = 10_000))]
    pub min_replicas: Option<i32>,
    /// The maximum number of pods.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_replicas: i32,
    /// The target for the average CPU use, as a percentage of the CPU request. Set at least one of the two targets.
    #[serde(rename = "targetCPUUtilization")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub target_cpu_utilization: Option<i32>,
    /// The target for the average memory use, as a percentage of the memory request. Set at least one of the two
    /// targets.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub target_memory_utilization: Option<i32>,
    /// Limits how fast pods are added and removed, like `behavior` in `autoscaling/v2`. Kubernetes' defaults apply to
    /// every field that is not set.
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
    /// The number of seconds for which the autoscaler takes its past recommendations into account.
    #[schemars(range(min = 0, max = 3600))]
    pub stabilization_window_seconds: Option<i32>,
    /// Which of the `policies` applies. `Max` selects the one that allows the largest change, and `Min` the smallest.
    /// `Disabled` turns off scaling in this direction.
    #[schemars(extend("enum" = ["Max", "Min", "Disabled"]))]
    pub select_policy: Option<String>,
    /// Limits on how much the number of pods may change within a period.
    #[schemars(length(min = 1))]
    pub policies: Option<Vec<ScalingPolicy>>,
    /// How far the metric may differ from its target before the autoscaler reacts, as a fraction of the target.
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
    /// The largest change that is allowed within one period.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub value: i32,
    /// The length of the period, in seconds.
    #[schemars(range(min = 1, max = 1800))]
    pub period_seconds: i32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VerticalAutoscaling {
    /// When and how the VerticalPodAutoscaler applies its recommendations to the pods.
    #[schemars(extend("enum" = ["Off", "Initial", "Recreate", "InPlaceOrRecreate", "Auto"]))]
    pub update_mode: String,
    /// The minimum number of pods that must be running before the autoscaler may evict one. By default, the
    /// autoscaler's global setting applies.
    #[schemars(range(min = 1, max = 10_000))]
    pub min_replicas: Option<i32>,
    /// The lower limit for the recommended resources. By default, there is none.
    #[serde(default)]
    #[schemars(schema_with = "bounds_schema")]
    pub min_allowed: BTreeMap<String, String>,
    /// The upper limit for the recommended resources. By default, there is none.
    #[serde(default)]
    #[schemars(schema_with = "bounds_schema")]
    pub max_allowed: BTreeMap<String, String>,
}

fn bounds_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    super::quantities(&["cpu", "memory"])
}
