//! What a plane tells its operators: metrics, alerts and logs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The file in an environment's output that says what to do about each alert.
pub const RUNBOOKS: &str = "RUNBOOKS.md";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Monitoring {
    /// Labels for the alert rules and the monitors. Set the labels by which your Prometheus selects them.
    #[schemars(schema_with = "super::labels_schema")]
    pub labels: BTreeMap<String, String>,
    /// The URL at which a browser shows the generated `RUNBOOKS.md`, such as its page in your git host. Each alert's
    /// `runbook_url` points into it.
    #[serde(rename = "runbookURL")]
    #[schemars(extend("pattern" = "^[^#{}\\s]+$"))]
    pub runbook_url: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Logs {
    /// Makes the OpenStack services write each log record as one line of JSON, with its request ID.
    pub json: bool,
    /// Makes each API write a CADF audit event to its log for each request.
    pub audit: bool,
}

impl Default for Monitoring {
    fn default() -> Self {
        Self { labels: BTreeMap::new(), runbook_url: RUNBOOKS.to_owned() }
    }
}
