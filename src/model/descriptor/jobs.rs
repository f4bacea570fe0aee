//! The words for work that ends: schema commands, recurring tasks and other Jobs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Pod;
use crate::kubernetes::object::Stage;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SchemaPlan {
    /// Brings the schema fully up to date: for an install, a patched image, and an upgrade that has no `phases`.
    pub before_rollout: Vec<Step>,
    /// Upgrades the schema while the old release keeps using it.
    pub phases: Option<Phases>,
    /// What follows the schema's commands on every run, such as seeding rows.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phases {
    /// Adds what the new release needs.
    #[schemars(length(min = 1))]
    pub expand: Vec<Step>,
    /// Copies data, before the rollout.
    #[serde(default)]
    pub migrate: Vec<Step>,
    /// Removes what only the old release needed, once its last pod is gone.
    #[serde(default)]
    pub contract: Vec<Step>,
    /// From when on the old release can no longer run.
    #[serde(default, rename = "pointOfNoReturn")]
    pub point_of_no_return: PointOfNoReturn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PointOfNoReturn {
    // New pods record a version that the old ones refuse to run beside.
    Rollout,
    #[default]
    Contract,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    /// Writes the data to the file `$FORGEC_ARCHIVE`.
    #[schemars(length(min = 1))]
    pub save: Vec<String>,
    /// Reads it back. It must keep `$FORGEC_RESTORE` with the data, and do nothing if that ID is there already.
    #[schemars(length(min = 1))]
    pub load: Vec<String>,
    /// The stage that loads it, in which its server runs.
    pub stage: Stage,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The commands.
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The program and its arguments. It must be safe to repeat.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    /// The exit statuses that mean success. The default is 0.
    #[serde(default)]
    pub accept: Vec<u8>,
    /// The exit statuses that mean "more to do": the command then runs again.
    #[serde(default)]
    pub repeat: Vec<u8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub struct Maintenance {
    /// The CronJobs, by name.
    #[serde(default)]
    pub tasks: BTreeMap<String, Task>,
    /// Why the service needs none.
    pub none: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// When it runs, in UTC.
    #[schemars(extend("format" = "cron"))]
    pub schedule: String,
    /// Pauses it.
    #[serde(default)]
    pub suspend: bool,
    /// The seconds after which a run has failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// Whether it uses the database, and so skips its run during an install or upgrade. The default is true.
    pub database: Option<bool>,
    /// The commands.
    #[schemars(length(min = 1))]
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The stage that applies it and waits for it.
    pub stage: Stage,
    /// The seconds after which it has failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// Whether it gets the service's logins. The release guard does not stop it.
    #[serde(default)]
    pub database: bool,
    /// The program and its arguments. It must be safe to repeat.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    #[serde(flatten)]
    pub pod: Pod,
}
