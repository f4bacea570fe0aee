//! What users write, as types: the spec's documents here, and the service folders in `descriptor`. `managed` and
//! `scripts` are the compiler's contracts with the upgrade-runner and with the scripts that run in Jobs.
//!
//! The doc comments of the input types are the descriptions in their JSON Schema. This layer does not know what is
//! generated from them.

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
mod network;
mod release;
mod restore;
mod scheduling;
pub mod scripts;
mod service;
mod sizing;
mod tenants;

pub use autoscaling::*;
pub use config::*;
pub use control_plane::*;
pub use environment::*;
pub use external::*;
pub use images::*;
pub use infrastructure::*;
pub use location::*;
pub use network::*;
pub use release::Release;
pub use restore::*;
pub use scheduling::*;
pub use service::*;
pub use sizing::*;
pub use tenants::*;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A reference to an object by name.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct NameRef {
    /// The object's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
}

/// A Secret of yours, in the namespace where it is used.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct SecretRef {
    /// The Secret's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The key in that Secret.
    #[schemars(extend("format" = "secret-key"))]
    pub key: Option<String>,
}

impl SecretRef {
    pub fn key_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.key.as_deref().unwrap_or(default)
    }
}

/// Lets a document keep what `kubectl get -o yaml` adds to it. Those fields describe the document, not the plane.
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
