//! The words for a long-running pod.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ConfigFiles, Pod};
use crate::model::{Gateway, Placement, PullPolicy, Resources};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["wsgi", "port", "health"]}, {"required": ["command"]}]))]
pub struct Workload {
    /// The WSGI application that uWSGI serves, as `module:name`. It needs `port` and `health`.
    pub wsgi: Option<String>,
    /// Further arguments for uWSGI.
    #[serde(default)]
    pub uwsgi: Vec<String>,
    /// The program and its arguments. With `wsgi` there is none.
    #[serde(default)]
    pub command: Vec<String>,
    /// A program that prepares the environment and then runs the rest of its arguments.
    #[serde(default)]
    pub launcher: Vec<String>,
    /// The container's name. The default is `<service>-<workload>`.
    pub container: Option<String>,
    /// The port of the container and its Service.
    pub port: Option<u16>,
    /// Where uWSGI listens, when a sidecar takes `port` and passes requests on.
    pub bind: Option<String>,
    /// Further containers, by name.
    #[serde(default)]
    pub sidecars: BTreeMap<String, Sidecar>,
    /// A path that answers 200 without a login.
    pub health: Option<String>,
    /// The `Host` header of the probes.
    pub health_host: Option<String>,
    /// A command that succeeds once the program has started. It takes the place of `health`, and of a check of `port`.
    pub started: Option<Vec<String>>,
    /// The route of a workload other than `api`.
    pub gateway: Option<Gateway>,
    /// How long a request may take, at the Gateway and in uWSGI. `0s` is for ever. The default is `5m`.
    pub request_timeout: Option<String>,
    /// The seconds that the program gets to stop. The default is 30.
    pub grace: Option<u32>,
    /// Files that only this workload gets, in directories of their own.
    #[serde(default)]
    pub config: ConfigFiles,
    /// Its key under `sizing.<service>`, if that is not its name.
    pub sizing: Option<String>,
    /// The number of pods in the Standard profile. The default is 3 for `api` and 1 for the others.
    pub replicas: Option<i32>,
    /// Exactly one pod runs, and it stops before its successor starts.
    #[serde(default)]
    pub singleton: bool,
    /// One pod runs on each of these nodes, as a DaemonSet.
    pub nodes: Option<Nodes>,
    /// The number of uWSGI processes in every profile.
    pub processes: Option<u32>,
    /// The threads of each uWSGI process. The default is 1.
    #[schemars(range(min = 1))]
    pub threads: Option<u32>,
    /// The variable that tells the program how many workers to start.
    pub workers: Option<String>,
    /// The memory that each process needs, in MiB. The default is 352.
    pub memory_per_process: Option<u32>,
    /// Requests and limits, over the computed ones.
    #[serde(default)]
    pub resources: Resources,
    /// The database connections that a process may hold beyond two for each thread.
    #[serde(default)]
    pub extra_connections: u32,
    /// The pods restart once more when an upgrade ends, to drop the RPC version that they agreed with the old ones.
    #[serde(default)]
    pub restart_after_upgrade: bool,
    #[serde(flatten)]
    pub pod: Pod,
}

impl Workload {
    pub fn grace_seconds(&self) -> u32 {
        self.grace.unwrap_or(30)
    }

    pub fn request_timeout(&self) -> &str {
        self.request_timeout.as_deref().unwrap_or("5m")
    }
}

/// A container that starts before the workload's own, and stops after it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sidecar {
    /// The program and its arguments.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// It runs to its end before any other container starts.
    #[serde(default)]
    pub init: bool,
    /// An image of its own. It then gets none of the pod's environment.
    pub image: Option<String>,
    /// When that image is pulled. The default is the service's policy.
    #[serde(rename = "pullPolicy")]
    pub pull_policy: Option<PullPolicy>,
    /// The only volumes that it gets. The default is all of the pod's.
    pub mounts: Option<Vec<String>>,
    /// Requests and limits.
    pub resources: Resources,
    /// The key under `sizing.<service>` whose `resources` go over these.
    pub sizing: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nodes {
    /// How the pods are replaced.
    #[serde(default)]
    pub update_strategy: UpdateStrategy,
    #[serde(flatten)]
    pub placement: Placement,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    /// With `OnDelete`, an upgrade waits until someone has deleted every old pod. The default is `RollingUpdate`.
    #[serde(rename = "type")]
    #[schemars(extend("enum" = ["RollingUpdate", "OnDelete"]))]
    pub kind: Option<String>,
    /// How many nodes roll at once, as a number or a percentage. The default is 1.
    #[schemars(extend("format" = "count-or-percent"))]
    pub max_unavailable: Option<String>,
}
