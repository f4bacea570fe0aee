//! The part of a descriptor that is read before any spec.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::Release;

/// The part of a descriptor that holds no expressions, and so is known before any spec is.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Header {
    #[schemars(extend("enum" = ["forgec.dev/v1alpha1"]))]
    #[expect(dead_code, reason = "the schema checks it, and there is only one version")]
    pub api_version: String,
    /// What the service does, in one sentence.
    pub summary: String,
    /// What the image holds in each OpenStack release.
    #[schemars(with = "BTreeMap<String, Package>", extend("propertyNames" = {"format": "release"}))]
    #[serde(default)]
    pub releases: BTreeMap<Release, Package>,
    /// The Debian packages that it needs at run time.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub system_packages: Vec<String>,
    /// The Debian packages that building its Python packages needs, beyond a C compiler.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub build_packages: Vec<String>,
    /// Services that must be declared too. An account or a catalog row implies the identity service.
    #[serde(default)]
    pub requires: Vec<String>,
    /// The service's row in the catalog.
    pub catalog: Option<CatalogRow>,
    /// The image's name under `ghcr.io/c5c3/`, if it is not the folder's. With a tag, it does not follow the release.
    pub image: Option<String>,
    /// The service is declared by documents of this kind, any number of them, and not under `spec.services`.
    pub document: Option<DocumentKind>,
    /// A document of this kind can stand in for the ControlPlane, and then declares this service alone.
    pub standalone: Option<Standalone>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Package {
    /// The Python package, as `name==version`.
    #[schemars(extend("pattern" = "^[A-Za-z0-9._-]+==[0-9][A-Za-z0-9.]*$"))]
    pub package: String,
    /// What the image needs besides.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub extra_packages: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogRow {
    /// The service type. `identity` makes this the service that all others log in to.
    #[serde(rename = "type")]
    pub service_type: String,
    /// What follows the host in its URLs.
    #[serde(default)]
    pub path: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DocumentKind {
    pub api_version: String,
    pub kind: String,
    /// What follows the document's name in the names of its objects.
    #[serde(default)]
    pub suffix: String,
    /// The service whose release it runs. It rolls out after that one, and before that one's contract.
    pub follows: Option<String>,
    /// The document may name any namespace, which must exist. The descriptor's rules say which are allowed.
    #[serde(default)]
    pub any_namespace: bool,
}

/// How a document is rewritten into a ControlPlane. Paths are below `spec`, and joined with dots.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Standalone {
    pub api_version: String,
    pub kind: String,
    /// The fields that it must have.
    pub required: Vec<String>,
    /// Where each field goes in the ControlPlane.
    pub moves: BTreeMap<String, String>,
    /// The fields that have no place there.
    pub refused: BTreeMap<String, Refusal>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    /// The one value that is accepted, since it is CobaltCore's default and so in every exported document.
    pub except: Option<serde_json::Value>,
    /// Why forgec does not do what that value says, if it does not. This draws a warning.
    pub unheeded: Option<String>,
    /// What to do instead.
    pub help: String,
}
