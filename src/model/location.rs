//! Where a service runs, if not beside the rest of the plane.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cache, Database};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ServiceNamespace {
    /// The namespace's name.
    #[schemars(extend("format" = "dns-label"))]
    pub name: String,
    /// `Managed`, the default, renders the Namespace. `External` uses one that exists.
    #[serde(default)]
    pub lifecycle: Owner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Owner {
    #[default]
    Managed,
    External,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct DedicatedServers {
    /// In place of the shared database. The default name is `<plane>-<service>-db`.
    pub database: Option<Database>,
    /// In place of the shared cache. The default name is `<plane>-<service>-cache`.
    pub cache: Option<Cache>,
}

/// What differs on a cluster that a `targetClusterRef` names.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetCluster {
    /// The URL at which its pods reach the plane's OpenBao. The default is `openBao.address`.
    #[schemars(extend("format" = "http-url"))]
    pub open_bao_address: Option<String>,
    /// Its Kubernetes auth mount in OpenBao. The default is `kubernetes/<cluster>`.
    #[schemars(extend("format" = "relative-path"))]
    pub open_bao_auth_mount: Option<String>,
}
