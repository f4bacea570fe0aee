//! An identity service that someone else runs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::SecretRef;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalIdentity {
    /// The URL to log in at.
    #[serde(rename = "authURL")]
    #[schemars(length(max = 2048), extend("format" = "http-url"))]
    #[schemars(extend("x-warns" = "the accounts may stay behind"))]
    pub auth_url: String,
    /// Which of its catalog's endpoints K-ORC uses. The default is `public`.
    #[schemars(extend("enum" = ["public", "internal", "admin"]))]
    #[schemars(extend("x-safe" = true))]
    pub endpoint_type: Option<String>,
    /// The CA of its certificate. The default key is `ca.crt`.
    #[schemars(extend("x-safe" = true))]
    pub ca_bundle_secret_ref: Option<SecretRef>,
    /// How to find its own row in its catalog.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub catalog: ExternalCatalog,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalCatalog {
    /// Picks one of several services of type `identity`.
    #[schemars(extend("format" = "openstack-name"))]
    pub identity_service_name: Option<String>,
}
