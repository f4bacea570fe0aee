//! Which backups take the place of the services' data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Restore {
    /// Restores the whole plane: each service gets its newest backup that is no later than this time.
    #[schemars(extend("format" = "utc-time"))]
    pub time: Option<String>,
    /// Restores these services, by their folders in `out/`. An entry wins over `time`.
    pub services: BTreeMap<String, ServiceRestore>,
    /// Raise this to restore from the same backups a second time.
    #[schemars(range(max = 1_000_000))]
    pub attempt: u32,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ServiceRestore {
    /// Its newest backups that are no later than this time, unless they are named.
    #[schemars(extend("format" = "utc-time"))]
    pub time: Option<String>,
    /// The key of a dump of its schemas, from the top of the bucket.
    #[schemars(extend("format" = "line"))]
    pub dump: Option<String>,
    /// The key of an archive of what it keeps outside the database.
    #[schemars(extend("format" = "line"))]
    pub archive: Option<String>,
}
