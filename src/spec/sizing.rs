use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::unsupported;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = unsupported(&[
    "profileRef", "nodeSelector", "tolerations", "priorityClassName", "messaging", "secretStore",
]))]
pub struct Sizing {
    /// The values for whatever is not set here: three of everything (the default), or one.
    pub profile: Option<Profile>,
    /// The managed MariaDB.
    pub database: DatabaseSizing,
    /// The managed Memcached.
    pub cache: CacheSizing,
    /// By service, then by component.
    #[serde(flatten)]
    #[schemars(skip)]
    pub services: BTreeMap<String, BTreeMap<String, Component>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Profile {
    #[default]
    Standard,
    Minimal,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = unsupported(&[
    "nodeSelector", "tolerations", "priorityClassName", "spreadConstraints", "verticalAutoscaling",
    "podDisruptionBudget",
]))]
pub struct Component {
    /// How many pods run.
    #[schemars(range(min = 1, max = 10_000))]
    pub replicas: Option<i32>,
    /// uWSGI processes in each pod.
    #[schemars(range(min = 1, max = 1000))]
    pub processes: Option<u32>,
    /// Threads in each process.
    #[schemars(range(min = 1, max = 1000))]
    pub threads: Option<u32>,
    /// Requests and limits, merged with the profile's by resource.
    pub resources: Resources,
    /// Renders a HorizontalPodAutoscaler, which then owns the number of pods.
    pub autoscaling: Option<Autoscaling>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = unsupported(&[
    "nodeSelector", "tolerations", "priorityClassName", "antiAffinity", "podDisruptionBudget",
]))]
pub struct DatabaseSizing {
    /// 1, or at least 3 for Galera.
    #[schemars(range(min = 1, max = 99))]
    pub replicas: Option<i32>,
    /// The size of each replica's volume.
    #[schemars(extend("format" = "storage-size"))]
    pub storage_size: Option<String>,
    /// Threads that apply Galera's write sets.
    #[schemars(range(min = 1, max = 512))]
    pub applier_threads: Option<u32>,
    /// Requests and limits, merged with the profile's by resource.
    pub resources: Resources,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = unsupported(&["antiAffinity", "podDisruptionBudget"]))]
pub struct CacheSizing {
    /// How many pods run.
    #[schemars(range(min = 1, max = 64))]
    pub replicas: Option<i32>,
    /// Requests and limits, merged with the profile's by resource.
    pub resources: Resources,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = unsupported(&["claims"]))]
pub struct Resources {
    /// What the scheduler reserves.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities_schema")]
    pub requests: BTreeMap<String, String>,
    /// What the container may use at most.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities_schema")]
    pub limits: BTreeMap<String, String>,
}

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

fn quantities_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let quantity = |what| serde_json::json!({"description": what, "type": "string", "format": "quantity"});
    schemars::json_schema!({
        "type": "object",
        "properties": {
            "cpu": quantity("Cores, as in `250m`."),
            "memory": quantity("Bytes, as in `1Gi`."),
            "ephemeral-storage": quantity("Bytes of the node's disk."),
        },
    })
}
