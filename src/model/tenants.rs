//! The namespaces that may register with a plane.

use schemars::JsonSchema;
use serde::Deserialize;

use super::NameRef;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamespaceAssignment {
    /// The tenant's namespace.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: String,
    /// The cluster that the namespace is in.
    pub target_cluster_ref: Option<NameRef>,
    /// The Keystone roles that the tenant may request.
    #[serde(default)]
    #[schemars(length(max = 16), extend("items" = {"type": "string", "format": "openstack-name"}))]
    pub allowed_roles: Vec<String>,
    /// Whether the tenant may request entries in the service catalog.
    #[expect(dead_code, reason = "the whole list has no effect")]
    pub allow_catalog_entries: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceRegistrations {
    /// Additional namespaces that may contain a `KeystoneService`. By default, only the namespaces of the plane and of
    /// its services may.
    #[schemars(length(max = 32), extend("items" = {"type": "string", "format": "dns-label"}))]
    pub allowed_namespaces: Vec<String>,
}
