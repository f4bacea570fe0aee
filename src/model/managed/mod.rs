//! `ManagedService`, the resource by which the compiler hands one service to the upgrade-runner.

mod status;

pub use status::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const GROUP: &str = "forgec.dev";
pub const VERSION: &str = "v1alpha1";
pub const API_VERSION: &str = "forgec.dev/v1alpha1";
pub const KIND: &str = "ManagedService";
pub const PLURAL: &str = "managedservices";

/// The name of the runner's Deployment, account and Lease.
pub const RUNNER: &str = "upgrade-runner";
/// The label that names the service on a pod, and on a Job that the runner watches.
pub const SERVICE: &str = "forgec.dev/service";
/// A label of a schema Job's pod, by which the runner tells the script which part to do.
pub const STEP: &str = "forgec.dev/step";
/// The release that a pod runs. It is a label of the pod, and with the runner also an annotation of its workload.
pub const RELEASE: &str = "forgec.dev/release";
pub const PORT: u16 = 8080;

/// What the runner does for one service.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
// The compiler writes the CRD from these types itself, so that it does not have to be built with `kube`.
#[cfg_attr(feature = "runner", derive(kube::CustomResource))]
#[cfg_attr(feature = "runner", kube(group = "forgec.dev", version = "v1alpha1", kind = "ManagedService", namespaced))]
#[cfg_attr(feature = "runner", kube(status = "Status", schema = "disabled"))]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    /// How its schema is installed and upgraded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Schema>,
    /// The workloads to restart when a Secret that they read once has changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restarts: Vec<Reader>,
    /// The key sets whose rotations it validates and publishes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub staged_keys: Vec<StagedKeys>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    /// The release that the Jobs run.
    pub release: String,
    /// The Job that installs, syncs, expands, migrates or aborts.
    #[schemars(extend("type" = "object", "x-kubernetes-preserve-unknown-fields" = true))]
    pub before_rollout: Value,
    /// The Job that contracts. Without it, an upgrade is held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = "object", "x-kubernetes-preserve-unknown-fields" = true))]
    pub after_rollout: Option<Value>,
    /// What must have rolled out before the contract.
    pub rollouts: Vec<Rollout>,
    /// The Secrets whose change makes the first Job run again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<SecretKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct Workload {
    pub kind: WorkloadKind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum WorkloadKind {
    Deployment,
    DaemonSet,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Rollout {
    #[serde(flatten)]
    pub workload: Workload,
    /// The release that all of its pods must run.
    pub release: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Reader {
    #[serde(flatten)]
    pub workload: Workload,
    /// What its containers get as environment variables.
    pub reads: Vec<SecretKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
pub struct SecretKey {
    pub secret: String,
    pub key: String,
}

/// Numbered Fernet keys, which a Job rotates into one Secret and the runner publishes in another.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StagedKeys {
    /// The runner starts the reasons of its events for this key set with this name, such as `FernetKeys`.
    pub name: String,
    /// The Secret that the Job writes.
    pub staging: String,
    /// The Secret that the pods mount.
    pub production: String,
}

impl Spec {
    pub fn reads(&self) -> impl Iterator<Item = &SecretKey> {
        self.schema.iter().flat_map(|schema| &schema.reads).chain(self.restarts.iter().flat_map(|reader| &reader.reads))
    }

    /// Every Secret that the runner reads.
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        let staged = self.staged_keys.iter().flat_map(|keys| [&keys.staging, &keys.production]);
        self.reads().map(|read| &read.secret).chain(staged)
    }
}

impl WorkloadKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deployment => "Deployment",
            Self::DaemonSet => "DaemonSet",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Deployment => "deployments",
            Self::DaemonSet => "daemonsets",
        }
    }
}
