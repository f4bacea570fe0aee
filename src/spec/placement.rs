//! Where a service runs, if not beside the rest of the plane.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Cache, Database, NameRef, SecretRef};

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

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalIdentity {
    /// The URL to log in at.
    #[serde(rename = "authURL")]
    #[schemars(length(max = 2048), extend("format" = "http-url"))]
    pub auth_url: String,
    /// Which of its catalog's endpoints K-ORC uses. The default is `public`.
    #[schemars(extend("enum" = ["public", "internal", "admin"]))]
    pub endpoint_type: Option<String>,
    /// The CA of its certificate. The default key is `ca.crt`.
    pub ca_bundle_secret_ref: Option<SecretRef>,
    /// How to find its own row in its catalog.
    #[serde(default)]
    pub catalog: ExternalCatalog,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalCatalog {
    /// Picks one of several services of type `identity`.
    #[schemars(extend("format" = "openstack-name"))]
    pub identity_service_name: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamespaceAssignment {
    /// The tenant's namespace.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: String,
    /// Its cluster.
    pub target_cluster_ref: Option<NameRef>,
    /// The roles that the tenant may order.
    #[serde(default)]
    #[schemars(length(max = 16), extend("items" = {"type": "string", "format": "openstack-name"}))]
    pub allowed_roles: Vec<String>,
    /// Whether the tenant may order catalog rows.
    #[expect(dead_code, reason = "the whole list has no effect")]
    pub allow_catalog_entries: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceRegistrations {
    /// Where a `KeystoneService` may be, besides the namespaces of the plane and its services.
    #[schemars(length(max = 32), extend("items" = {"type": "string", "format": "dns-label"}))]
    pub allowed_namespaces: Vec<String>,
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
