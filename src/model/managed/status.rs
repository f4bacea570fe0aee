//! What the runner reports, which is also all that it remembers.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The condition that lets Flux roll the service out.
pub const SCHEMA_READY: &str = "SchemaReady";
pub const READY: &str = "Ready";
/// Why a service is not ready while its upgrade waits before the contract.
pub const HELD: &str = "Held";

/// A view of the release guard's record, which stays the truth.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    /// The generation that the runner has last seen.
    pub observed_generation: i64,
    /// The release whose schema the database has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub installed_release: Option<String>,
    /// During an upgrade, where it goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_release: Option<String>,
    /// During an upgrade: `Expanding`, `Migrating`, `Syncing`, `RollingUpdate` or `Contracting`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upgrade_phase: Option<String>,
    pub conditions: Vec<Condition>,
    pub progress: Progress,
    /// A salted digest of each value that pods read once, by `secret/key`.
    pub secrets: BTreeMap<String, String>,
    /// The newest finished run of each CronJob.
    pub tasks: BTreeMap<String, Run>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: Truth,
    pub reason: String,
    pub message: String,
    pub last_transition_time: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Truth {
    True,
    False,
    Unknown,
}

/// Where the schema Jobs stand.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    /// A digest of the first Job and the Secrets that it reads. When it changes, the steps start over.
    pub inputs: String,
    pub step: Step,
    /// Counts steps and retries. Only the Job that carries this number says how the step went.
    pub attempt: i64,
    /// The record, as the last Job reported it.
    pub record: Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    #[default]
    Sync,
    Expand,
    Migrate,
    Rollout,
    Contract,
    Done,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Record {
    pub state: State,
    pub installed: String,
    pub target: String,
    pub phase: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Unknown,
    Installing,
    Idle,
    Upgrading,
    Aborted,
    Restoring,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub reason: String,
    pub message: String,
    /// How often the step has failed in a row.
    pub count: i32,
    /// When it runs again, in seconds since 1970. A refusal does not, until the spec changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub job: String,
    pub outcome: Outcome,
    /// In seconds since 1970.
    pub finished_at: i64,
    pub seconds: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Outcome {
    Succeeded,
    // The Job said that a retry cannot help: a task skips its run, and a schema Job refuses.
    Skipped,
    Failed,
}
