//! An identity service that someone else runs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::SecretRef;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalIdentity {
    /// The authentication URL of the external Keystone.
    #[serde(rename = "authURL")]
    #[schemars(length(max = 2048), extend("format" = "http-url"))]
    #[schemars(extend("x-warns" = "the accounts may stay behind"))]
    pub auth_url: String,
    /// The endpoint interface that K-ORC uses from the external Keystone's catalog. The default is `public`.
    #[schemars(extend("enum" = ["public", "internal", "admin"]))]
    #[schemars(extend("x-safe" = true))]
    pub endpoint_type: Option<String>,
    /// A Secret with the CA that signed the external Keystone's certificate. The default key is `ca.crt`.
    #[schemars(extend("x-safe" = true))]
    pub ca_bundle_secret_ref: Option<SecretRef>,
    /// Tells K-ORC how to find the external Keystone's own entry in the service catalog.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub catalog: ExternalCatalog,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalCatalog {
    /// The name of the catalog entry to use. Set it if the catalog has several services of type `identity`.
    #[schemars(extend("format" = "openstack-name"))]
    pub identity_service_name: Option<String>,
}
