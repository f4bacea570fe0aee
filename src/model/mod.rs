//! The types of everything that users write. This module has the documents of a spec, and `descriptor` has the service
//! folders. `managed` defines the compiler's interface to the upgrade-runner, and `scripts` its interface to the
//! scripts that run in Jobs.
//!
//! The doc comments of the input types become the descriptions in their JSON Schema. This layer does not know what is
//! generated from the types.

mod autoscaling;
mod config;
mod control_plane;
pub mod descriptor;
mod environment;
mod external;
mod images;
mod infrastructure;
mod location;
pub mod managed;
mod monitoring;
mod network;
mod platform;
mod release;
mod restore;
mod scheduling;
pub mod scripts;
mod service;
mod sizing;
mod tenants;
mod tls;

pub use autoscaling::*;
pub use config::*;
pub use control_plane::*;
pub use environment::*;
pub use external::*;
pub use images::*;
pub use infrastructure::*;
pub use location::*;
pub use monitoring::*;
pub use network::*;
pub use platform::*;
pub use release::Release;
pub use restore::*;
pub use scheduling::*;
pub use service::*;
pub use sizing::*;
pub use tenants::*;
pub use tls::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A reference to an object by name.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct NameRef {
    /// The name of the object.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
}

/// A reference to a Secret that you create. It must be in the namespace where it is used.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct SecretRef {
    /// The name of the Secret.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The key in the Secret. The default depends on the field that holds this reference.
    #[schemars(extend("format" = "secret-key"))]
    pub key: Option<String>,
}

impl SecretRef {
    pub fn key_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.key.as_deref().unwrap_or(default)
    }
}

/// Makes a schema accept the fields that `kubectl get -o yaml` adds to a document. Those fields describe the document,
/// not the plane.
pub fn allow_exported_metadata(schema: &mut schemars::Schema) {
    const EXPORTED: [&str; 9] = [
        "annotations",
        "creationTimestamp",
        "finalizers",
        "generation",
        "labels",
        "managedFields",
        "ownerReferences",
        "resourceVersion",
        "uid",
    ];
    let anything = serde_json::json!({});
    if let Some(properties) = schema.get_mut("properties") {
        for name in ["apiVersion", "kind", "status"] {
            properties[name] = anything.clone();
        }
        for name in EXPORTED {
            properties["metadata"]["properties"][name] = anything.clone();
        }
    }
}
