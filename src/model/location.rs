//! Settings that give a service its own namespace, servers or cluster.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cache, Database};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ServiceNamespace {
    /// The name of the namespace.
    #[schemars(extend("format" = "dns-label"))]
    pub name: String,
    /// With `Managed`, forgec renders the Namespace. With `External`, the namespace must already exist. The default is
    /// `Managed`.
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
    /// A database server that the service uses instead of the shared one. Its default name is `<plane>-<service>-db`.
    pub database: Option<Database>,
    /// A cache that the service uses instead of the shared one. Its default name is `<plane>-<service>-cache`.
    pub cache: Option<Cache>,
}

/// The settings of a cluster that a service names in `targetClusterRef`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetCluster {
    /// The URL at which pods in this cluster reach the plane's OpenBao. The default is `openBao.address`.
    #[schemars(extend("format" = "http-url"))]
    pub open_bao_address: Option<String>,
    /// The mount path of OpenBao's Kubernetes auth method for this cluster. The default is `kubernetes/<cluster>`.
    #[schemars(extend("format" = "relative-path"))]
    pub open_bao_auth_mount: Option<String>,
}
