use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Autoscaling, NameRef, Placement, Resources, Spread, VerticalAutoscaling};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Sizing {
    /// The values for whatever is not set here: three of everything (the default), or one. Those values are judged as if written out.
    #[schemars(extend("x-safe" = true))]
    pub profile: Option<Profile>,
    /// A `SizingProfile` of this environment, in place of `profile`.
    #[schemars(extend("x-safe" = true))]
    pub profile_ref: Option<NameRef>,
    /// The managed MariaDB.
    pub database: DatabaseSizing,
    /// The managed Memcached.
    #[schemars(extend("x-safe" = true))]
    pub cache: PlacedServerSizing,
    /// The managed RabbitMQ.
    pub messaging: PlacedServerSizing,
    /// No effect: openbao-operator takes no resources for its server.
    #[schemars(extend("x-safe" = true))]
    pub secret_store: Option<SecretStoreSizing>,
    /// For each component that does not set its own.
    #[serde(flatten)]
    pub placement: Placement,
    /// By service, then by component.
    #[serde(flatten)]
    #[schemars(skip)]
    pub services: BTreeMap<String, BTreeMap<String, Component>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SecretStoreSizing {
    /// Requests and limits.
    #[expect(dead_code, reason = "it has no effect")]
    pub resources: Option<Resources>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Profile {
    #[default]
    Standard,
    Minimal,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Component {
    /// How many pods run.
    #[schemars(range(min = 1, max = 10_000))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
    /// uWSGI processes in each pod.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub processes: Option<u32>,
    /// Threads in each process.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub threads: Option<u32>,
    /// Worker processes in each pod.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub workers: Option<u32>,
    /// Requests and limits, merged with the profile's by resource.
    pub resources: Resources,
    /// Replaces the default, which spreads pods over zones and nodes where it can.
    #[schemars(extend("x-safe" = true))]
    pub spread_constraints: Vec<Spread>,
    /// Renders a HorizontalPodAutoscaler, which then owns the number of pods.
    #[schemars(extend("x-safe" = true))]
    pub autoscaling: Option<Autoscaling>,
    /// Renders a VerticalPodAutoscaler.
    #[schemars(extend("x-safe" = true))]
    pub vertical_autoscaling: Option<VerticalAutoscaling>,
    /// Replaces the default: one pod must stay, unless there is only one.
    #[schemars(extend("x-safe" = true))]
    pub pod_disruption_budget: Option<Budget>,
    #[serde(flatten)]
    pub placement: Placement,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    /// A number of pods or a percentage. Give this or `maxUnavailable`.
    #[schemars(extend("format" = "count-or-percent"))]
    pub min_available: Option<String>,
    /// A number of pods or a percentage. Give this or `minAvailable`.
    #[schemars(extend("format" = "count-or-percent"))]
    pub max_unavailable: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DatabaseSizing {
    /// The size of each replica's volume.
    #[schemars(extend("format" = "storage-size"))]
    #[schemars(extend("x-grows" = "a volume cannot shrink"))]
    pub storage_size: Option<String>,
    /// Threads that apply Galera's write sets.
    #[schemars(range(min = 1, max = 512))]
    #[schemars(extend("x-safe" = true))]
    pub applier_threads: Option<u32>,
    #[serde(flatten)]
    pub placed: PlacedServerSizing,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct PlacedServerSizing {
    #[serde(flatten)]
    pub server: ServerSizing,
    #[serde(flatten)]
    pub placement: Placement,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerSizing {
    /// How many pods run.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-grows" = "this holds for the broker. The database's cannot change at all, and the cache's is free"))]
    pub replicas: Option<i32>,
    /// Requests and limits, merged with the profile's by resource.
    pub resources: Resources,
    /// Whether several replicas keep to different nodes. The default is `Preferred`.
    #[schemars(extend("x-safe" = true))]
    pub anti_affinity: Option<AntiAffinity>,
    /// How many of several replicas a drain may take.
    #[schemars(extend("x-safe" = true))]
    pub pod_disruption_budget: ServerBudget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum AntiAffinity {
    Required,
    Preferred,
    Off,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerBudget {
    /// The default is true.
    pub enabled: Option<bool>,
    /// The default is 1.
    #[schemars(range(min = 1, max = 64))]
    pub max_unavailable: Option<i32>,
}
