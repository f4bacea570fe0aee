//! The header of a descriptor, which is read before any spec.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::Release;

/// The settings of the Environment that can add a service to a plane.
pub const ADDING_SETTINGS: [&str; 1] = ["monitoring"];

/// The part of a descriptor that contains no expressions, so it can be read without a spec.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Header {
    /// The version of the descriptor format.
    #[schemars(extend("enum" = ["forgec.dev/v1alpha1"]))]
    #[expect(dead_code, reason = "the schema checks it, and there is only one version")]
    pub api_version: String,
    /// What the service does, in one sentence.
    pub summary: String,
    /// The Python packages in the service's image, for each OpenStack release. Leave it out if the service is not a
    /// Python package.
    #[schemars(with = "BTreeMap<String, Package>", extend("propertyNames" = {"format": "release"}))]
    #[serde(default)]
    pub releases: BTreeMap<Release, Package>,
    /// The Debian packages that the image needs at run time. By default, no extra packages are installed.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub system_packages: Vec<String>,
    /// The Debian packages that are needed to build the Python packages. A C compiler is always installed.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub build_packages: Vec<String>,
    /// The services that the plane must also declare. A service with an `account` or a `catalog` entry always requires
    /// the identity service.
    #[serde(default)]
    pub requires: Vec<String>,
    /// The service's entry in Keystone's service catalog. By default, it has no entry.
    pub catalog: Option<CatalogRow>,
    /// The kinds of K-ORC whose resources this service's API serves, such as `Flavor`. An environment can then have
    /// documents of these kinds. By default, there are none.
    #[serde(default)]
    pub resources: Vec<String>,
    /// The name of the image under `ghcr.io/c5c3/`. The default is the name of the service's folder. If the name
    /// includes a tag, the image does not follow the OpenStack release.
    pub image: Option<String>,
    /// The setting of the Environment that adds this service to a plane, so that the spec need not declare it. Such a
    /// service keeps no data, and runs on the identity service's image. By default, the spec declares the service.
    #[schemars(extend("enum" = ADDING_SETTINGS))]
    pub added_by: Option<String>,
    /// The kind of document that declares this service. An environment may have any number of such documents. By
    /// default, the service is declared under the ControlPlane's `spec.services`.
    pub document: Option<DocumentKind>,
    /// A kind of document that can be used instead of a ControlPlane, and that declares only this service. By default,
    /// there is no such kind.
    pub standalone: Option<Standalone>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Package {
    /// The Python package, as `name==version`.
    #[schemars(extend("pattern" = "^[A-Za-z0-9._-]+==[0-9][A-Za-z0-9.]*$"))]
    pub package: String,
    /// Additional Python packages that the image needs. By default, there are none.
    #[serde(default)]
    #[schemars(extend("items" = {"type": "string", "format": "line"}))]
    pub extra_packages: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogRow {
    /// The service type, such as `image`. The type `identity` marks the service that all other services authenticate
    /// with.
    #[serde(rename = "type")]
    pub service_type: String,
    /// The path that follows the host in the service's endpoint URLs, such as `/v3`. By default, there is no path.
    #[serde(default)]
    pub path: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DocumentKind {
    /// The `apiVersion` of the documents.
    pub api_version: String,
    /// The `kind` of the documents.
    pub kind: String,
    /// The text that is appended to the document's name to form the names of its objects. By default, nothing is
    /// appended.
    #[serde(default)]
    pub suffix: String,
    /// The service whose release the document's pods run. They roll out after that service's rollout and before its
    /// contract phase. By default, they follow no service.
    pub follows: Option<String>,
    /// Allows the document to name any namespace, which must already exist. The descriptor's `rules` can restrict the
    /// choice. By default, only the plane's namespace is allowed.
    #[serde(default)]
    pub any_namespace: bool,
}

/// How a standalone document is converted into a ControlPlane. Field paths are relative to `spec`, and their parts are
/// separated by dots.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Standalone {
    /// The `apiVersion` of the document.
    pub api_version: String,
    /// The `kind` of the document.
    pub kind: String,
    /// The paths of the fields that the document must set.
    pub required: Vec<String>,
    /// Maps the path of each field in the document to its path in the ControlPlane.
    pub moves: BTreeMap<String, String>,
    /// The fields that forgec refuses because the ControlPlane has no equivalent, by path.
    pub refused: BTreeMap<String, Refusal>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    /// The only value that is accepted. Use it for CobaltCore's default, which appears in every exported document. By
    /// default, every value is refused.
    pub except: Option<serde_json::Value>,
    /// If forgec accepts the value in `except` but does not act on it, the reason. It is shown as a warning. By
    /// default, the value is accepted without a warning.
    pub unheeded: Option<String>,
    /// Tells the user what to do instead of setting the field.
    pub help: String,
}
