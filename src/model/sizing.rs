use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Autoscaling, NameRef, Placement, Resources, Spread, VerticalAutoscaling};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Sizing {
    /// The built-in profile that provides the values that you do not set here. `Standard`, the default, runs three
    /// replicas of each API and server. `Minimal` runs one. The profile's values are checked as if you had written
    /// them.
    #[schemars(extend("x-safe" = true))]
    pub profile: Option<Profile>,
    /// A `SizingProfile` document of this environment, to use instead of `profile`.
    #[schemars(extend("x-safe" = true))]
    pub profile_ref: Option<NameRef>,
    /// The size of the MariaDB that forgec manages.
    pub database: DatabaseSizing,
    /// The size of the Memcached that forgec manages.
    #[schemars(extend("x-safe" = true))]
    pub cache: PlacedServerSizing,
    /// The size of the RabbitMQ that forgec manages.
    pub messaging: PlacedServerSizing,
    /// Has no effect, because openbao-operator has no setting for the resources of its server.
    #[schemars(extend("x-safe" = true))]
    pub secret_store: Option<SecretStoreSizing>,
    /// The placement of each component that does not set its own.
    #[serde(flatten)]
    pub placement: Placement,
    /// The sizes of the services, by service name and then by component name.
    #[serde(flatten)]
    #[schemars(skip)]
    pub services: BTreeMap<String, BTreeMap<String, Component>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SecretStoreSizing {
    /// Resource requests and limits. They have no effect.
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
    /// The number of pods. The default depends on the profile and on the component.
    #[schemars(range(min = 1, max = 10_000))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
    /// The number of uWSGI processes in each pod. For most services, the default is 2 in the `Standard` profile and 1
    /// in `Minimal`.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub processes: Option<u32>,
    /// The number of threads in each uWSGI process. For most services, the default is 1.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub threads: Option<u32>,
    /// The number of worker processes in each pod. For most services, the default is 2 in the `Standard` profile and 1
    /// in `Minimal`.
    #[schemars(range(min = 1, max = 1000))]
    #[schemars(extend("x-safe" = true))]
    pub workers: Option<u32>,
    /// Resource requests and limits. Each resource that you set overrides the profile's value for that resource.
    pub resources: Resources,
    /// Topology spread constraints for the pods. They replace the default, which spreads the pods over zones and nodes
    /// where possible.
    #[schemars(extend("x-safe" = true))]
    pub spread_constraints: Vec<Spread>,
    /// Renders a HorizontalPodAutoscaler, which then controls the number of pods. By default, the number is fixed.
    #[schemars(extend("x-safe" = true))]
    pub autoscaling: Option<Autoscaling>,
    /// Renders a VerticalPodAutoscaler. It cannot be combined with `autoscaling`. By default, there is none.
    #[schemars(extend("x-safe" = true))]
    pub vertical_autoscaling: Option<VerticalAutoscaling>,
    /// Replaces the default PodDisruptionBudget. With two or more replicas, the default keeps at least one pod running.
    /// With one replica, it allows eviction.
    #[schemars(extend("x-safe" = true))]
    pub pod_disruption_budget: Option<Budget>,
    #[serde(flatten)]
    pub placement: Placement,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    /// The number or percentage of pods that must stay available. Set either this or `maxUnavailable`.
    #[schemars(extend("format" = "count-or-percent"))]
    pub min_available: Option<String>,
    /// The number or percentage of pods that may be unavailable. Set either this or `minAvailable`.
    #[schemars(extend("format" = "count-or-percent"))]
    pub max_unavailable: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DatabaseSizing {
    /// The size of each replica's volume. The default is `100Gi` in the `Standard` profile and `512Mi` in `Minimal`.
    #[schemars(extend("format" = "storage-size"))]
    #[schemars(extend("x-grows" = "a volume cannot shrink"))]
    pub storage_size: Option<String>,
    /// The number of threads that apply Galera's write sets. The default is 4 in the `Standard` profile and 1 in
    /// `Minimal`.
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
    /// The number of pods. The default is 3 in the `Standard` profile and 1 in `Minimal`.
    #[schemars(range(min = 1, max = 64))]
    #[schemars(extend("x-grows" = "this applies to the broker; a database cannot change it at all, and a cache can"))]
    pub replicas: Option<i32>,
    /// Resource requests and limits. Each resource that you set overrides the profile's value for that resource.
    pub resources: Resources,
    /// Whether the replicas must run on different nodes (`Required`), do so where possible (`Preferred`), or may run
    /// anywhere (`Off`). The default is `Preferred`.
    #[schemars(extend("x-safe" = true))]
    pub anti_affinity: Option<AntiAffinity>,
    /// Limits how many replicas a node drain may evict at the same time. It applies only with two or more replicas.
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
    /// Whether the server has a PodDisruptionBudget. The default is `true`.
    pub enabled: Option<bool>,
    /// The number of replicas that may be unavailable at the same time. The default is 1.
    #[schemars(range(min = 1, max = 64))]
    pub max_unavailable: Option<i32>,
}
