//! The descriptor's fields for long-running pods.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{ConfigFiles, Pod};
use crate::model::{Gateway, Placement, PullPolicy, Resources};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["wsgi", "port", "health"]}, {"required": ["command"]}]))]
pub struct Workload {
    /// The WSGI application that uWSGI serves, as `module:name`. It requires `port` and `health`. Set either this or
    /// `command`.
    pub wsgi: Option<String>,
    /// Additional arguments for uWSGI. By default, there are none.
    #[serde(default)]
    pub uwsgi: Vec<String>,
    /// The program and its arguments. Set either this or `wsgi`.
    #[serde(default)]
    pub command: Vec<String>,
    /// A wrapper command that is put before the workload's command. It must prepare the environment and then run its
    /// remaining arguments. By default, the program is started directly.
    #[serde(default)]
    pub launcher: Vec<String>,
    /// The name of the main container. The default is `<service>-<workload>`.
    pub container: Option<String>,
    /// The port of the container and of its Service. By default, the workload has no port and no Service.
    pub port: Option<u16>,
    /// The address that uWSGI listens on. Set it if a sidecar listens on `port` and forwards the requests. By default,
    /// uWSGI listens on `port`.
    pub bind: Option<String>,
    /// Additional containers, by name. By default, there are none.
    #[serde(default)]
    pub sidecars: BTreeMap<String, Sidecar>,
    /// The HTTP path of the startup probe. It must answer with 200 without authentication. Set at most one of `health`
    /// and `started`.
    pub health: Option<String>,
    /// The `Host` header of the requests to `health`. By default, the kubelet sends the pod's address.
    pub health_host: Option<String>,
    /// The command of the startup probe, which must succeed once the program has started. By default, the probe
    /// requests `health`, or else connects to `port`.
    pub started: Option<Vec<String>>,
    /// The route that publishes a workload other than `api`. By default, such a workload has no route.
    pub gateway: Option<Gateway>,
    /// How long a request may take, at the Gateway and in uWSGI. `0s` turns the timeout off at the Gateway, and means
    /// one day in uWSGI. The default is `5m`.
    pub request_timeout: Option<String>,
    /// The number of seconds that the program gets to shut down. With `wsgi` the default is 90, because a request may
    /// be waiting for a database or a broker that restarts. Otherwise it is 30.
    pub grace: Option<u32>,
    /// Config files that only this workload gets, by path. They need directories of their own. By default, there are
    /// none.
    #[serde(default)]
    pub config: ConfigFiles,
    /// The key under `sizing.<service>` with which users size this workload. The default is the name of the workload.
    pub sizing: Option<String>,
    /// The number of pods in the `Standard` profile. The default is 3 for `api` and 1 for other workloads.
    pub replicas: Option<i32>,
    /// Runs exactly one pod, and stops the old pod before a new one starts. The default is `false`.
    #[serde(default)]
    pub singleton: bool,
    /// Makes the workload a DaemonSet, with one pod on each of the selected nodes. By default, it is a Deployment.
    pub nodes: Option<Nodes>,
    /// The number of processes in each pod, in every profile. With `wsgi` or `workers`, the default is 2 in the
    /// `Standard` profile. Otherwise it is 1.
    pub processes: Option<u32>,
    /// The number of threads in each uWSGI process. The default is 1.
    #[schemars(range(min = 1))]
    pub threads: Option<u32>,
    /// The name of the environment variable that tells the program how many worker processes to start. Without it,
    /// users cannot set `workers` under `sizing`.
    pub workers: Option<String>,
    /// The memory that each process needs, in MiB. The default is 352.
    pub memory_per_process: Option<u32>,
    /// Resource requests and limits. By default, forgec computes them, and derives the memory from `memoryPerProcess`
    /// and the numbers of processes and threads.
    #[serde(default)]
    pub resources: Resources,
    /// The number of database connections that each process may hold in addition to two for each thread. By default,
    /// there are none.
    #[serde(default)]
    pub extra_connections: u32,
    /// Restarts the pods once more when an upgrade ends, so that they stop using the RPC version that they negotiated
    /// with the old pods. The default is `false`.
    #[serde(default)]
    pub restart_after_upgrade: bool,
    #[serde(flatten)]
    pub pod: Pod,
}

impl Workload {
    pub fn grace_seconds(&self) -> u32 {
        self.grace.unwrap_or(if self.wsgi.is_some() { 90 } else { 30 })
    }

    /// The address at which requests for uWSGI arrive.
    pub fn address(&self) -> String {
        self.bind.clone().unwrap_or_else(|| format!(":{}", self.port.unwrap_or_default()))
    }

    pub fn request_timeout(&self) -> &str {
        self.request_timeout.as_deref().unwrap_or("5m")
    }
}

/// A container that starts before the workload's main container, and stops after it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sidecar {
    /// The program and its arguments.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// Makes this an init container, which runs to completion before the main container starts. By default, it keeps
    /// running beside the main container.
    #[serde(default)]
    pub init: bool,
    /// The image of the container. If it is set, the container gets none of the pod's environment variables. The
    /// default is the image of the main container.
    pub image: Option<String>,
    /// The pull policy of the image. The default is the service's pull policy.
    #[serde(rename = "pullPolicy")]
    pub pull_policy: Option<PullPolicy>,
    /// The names of the volumes that the container mounts. By default, it has the same mounts as the main container.
    pub mounts: Option<Vec<String>>,
    /// The resource requests and limits of the container.
    pub resources: Resources,
    /// The key under `sizing.<service>` with which users override `resources`. By default, the container has no such
    /// key.
    pub sizing: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nodes {
    /// How the DaemonSet replaces its pods. The default is a rolling update of one node at a time.
    #[serde(default)]
    pub update_strategy: UpdateStrategy,
    #[serde(flatten)]
    pub placement: Placement,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    /// With `RollingUpdate`, Kubernetes replaces the pods. With `OnDelete`, an upgrade waits until someone has deleted
    /// every old pod. The default is `RollingUpdate`.
    #[serde(rename = "type")]
    #[schemars(extend("enum" = ["RollingUpdate", "OnDelete"]))]
    pub kind: Option<String>,
    /// The number or percentage of nodes whose pods are replaced at the same time. The default is 1.
    #[schemars(extend("format" = "count-or-percent"))]
    pub max_unavailable: Option<String>,
}
