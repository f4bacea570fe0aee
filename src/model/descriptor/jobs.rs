//! The descriptor's fields for work that runs to completion: schema commands, recurring tasks and other Jobs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Pod;
use crate::kubernetes::object::Stage;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SchemaPlan {
    /// The commands that bring the database schema fully up to date before the pods roll out. They run for an install,
    /// for a patched image, and for an upgrade if there are no `phases`.
    pub before_rollout: Vec<Step>,
    /// The commands that upgrade the schema in phases, while the old release keeps using it. By default, an upgrade
    /// runs `beforeRollout`.
    pub phases: Option<Phases>,
    /// Work that follows the schema commands on every run, such as inserting initial rows. By default, there is none.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phases {
    /// The commands that add what the new release needs to the schema. They run first.
    #[schemars(length(min = 1))]
    pub expand: Vec<Step>,
    /// The commands that migrate data, after `expand` and before the rollout. By default, there are none.
    #[serde(default)]
    pub migrate: Vec<Step>,
    /// The commands that remove what only the old release needed. They run after its last pod is gone. By default,
    /// there are none.
    #[serde(default)]
    pub contract: Vec<Step>,
    /// The step from which the old release can no longer run, so that the upgrade cannot be aborted. The default is
    /// `contract`.
    #[serde(default, rename = "pointOfNoReturn")]
    pub point_of_no_return: PointOfNoReturn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PointOfNoReturn {
    // The new pods record their version, and the old pods refuse to run once it is recorded.
    Rollout,
    #[default]
    Contract,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    /// The command that writes the data to the file `$FORGEC_ARCHIVE`.
    #[schemars(length(min = 1))]
    pub save: Vec<String>,
    /// The command that restores the data from that file. It must store the ID in `$FORGEC_RESTORE` with the data, and
    /// do nothing if that ID is already stored.
    #[schemars(length(min = 1))]
    pub load: Vec<String>,
    /// The stage in which `load` runs. The server that holds the data must be running in this stage.
    pub stage: Stage,
    #[serde(flatten)]
    pub pod: Pod,
}

impl Archive {
    /// The CronJob that runs `save` has this name after the service's.
    pub const CRON_JOB: &str = "archive";
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The commands to run, in order.
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The program and its arguments. It must be safe to run more than once.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    /// The exit statuses that mean success. The default is 0.
    #[serde(default)]
    pub accept: Vec<u8>,
    /// The exit statuses that mean that work remains, so the command runs again. By default, there are none.
    #[serde(default)]
    pub repeat: Vec<u8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub struct Maintenance {
    /// The recurring tasks, by name. Each becomes a CronJob. Set either this or `none`.
    #[serde(default)]
    pub tasks: BTreeMap<String, Task>,
    /// The reason why the service needs no recurring tasks. Set either this or `tasks`.
    pub none: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// The cron schedule of the task, in UTC.
    #[schemars(extend("format" = "cron"))]
    pub schedule: String,
    /// Pauses the task. The default is `false`.
    #[serde(default)]
    pub suspend: bool,
    /// The number of seconds after which a run is stopped and counts as failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// Whether the task uses the database. If it does, it skips its run during an install or an upgrade. The default is
    /// `true`.
    pub database: Option<bool>,
    /// Makes `forgec status` show the task's last success as the service's last backup or rotation. By default, it is
    /// neither.
    pub purpose: Option<Purpose>,
    /// The commands to run, in order.
    #[schemars(length(min = 1))]
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Backup,
    Rotation,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The stage that applies the Job and waits for it to finish.
    pub stage: Stage,
    /// The number of seconds after which the Job is stopped and counts as failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// Whether the Job gets the service's database credentials. Unlike a task, it is not stopped by the release guard
    /// during an install or an upgrade. The default is `false`.
    #[serde(default)]
    pub database: bool,
    /// The program and its arguments. It must be safe to run more than once.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    #[serde(flatten)]
    pub pod: Pod,
}
