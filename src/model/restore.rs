//! Selects the backups that replace the services' data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Restore {
    /// Restores the whole plane. Each service gets its newest backup from this time or earlier. Without it, only the
    /// services listed in `services` are restored.
    #[schemars(extend("format" = "utc-time"))]
    pub time: Option<String>,
    /// Restores individual services. Each key is the name of the service's folder in `out/`. An entry overrides `time`
    /// for its service.
    pub services: BTreeMap<String, ServiceRestore>,
    /// Increase this number to restore from the same backups again.
    #[schemars(range(max = 1_000_000))]
    pub attempt: u32,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ServiceRestore {
    /// Restores the service's newest backups from this time or earlier. `dump` and `archive` override it.
    #[schemars(extend("format" = "utc-time"))]
    pub time: Option<String>,
    /// The S3 key of the database dump to restore, relative to the root of the bucket. By default, `time` selects the
    /// dump.
    #[schemars(extend("format" = "line"))]
    pub dump: Option<String>,
    /// The S3 key of the archive to restore. An archive holds the data that the service keeps outside the database. By
    /// default, `time` selects the archive.
    #[schemars(extend("format" = "line"))]
    pub archive: Option<String>,
}
