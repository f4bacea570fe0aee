//! Generates the CustomResourceDefinition of `ManagedService` from its Rust types.

use serde_json::json;

use crate::compiler::generate::builder::ObjectBuilder;
use crate::kubernetes::object;
use crate::model::managed::{GROUP, KIND, PLURAL, READY, Spec, Status, VERSION};
use crate::syntax::schema;

pub fn object() -> ObjectBuilder {
    let mut properties = json!({"spec": schema::json_of::<Spec>(), "status": schema::json_of::<Status>()});
    // The API server would write each `default` into every resource. It also refuses `additionalProperties: false` next
    // to `properties`.
    object::walk_mut(&mut properties, &mut |_, schema| {
        if let Some(keywords) = schema.as_object_mut() {
            keywords.retain(|name, value| name != "default" && (name != "additionalProperties" || value.is_object()));
        }
    });
    // Flux treats a resource without a status as ready, so the status gets a default.
    properties["status"]["default"] = json!({"observedGeneration": -1, "conditions": []});
    let column = |name, path: &str| json!({"name": name, "type": "string", "jsonPath": format!(".status.{path}")});
    let spec = json!({
        "group": GROUP,
        "scope": "Namespaced",
        "names": {"kind": KIND, "plural": PLURAL, "singular": KIND.to_lowercase(), "shortNames": ["msvc"]},
        "versions": [{
            "name": VERSION,
            "served": true,
            "storage": true,
            "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": {"type": "object", "required": ["spec"], "properties": properties}},
            "additionalPrinterColumns": [
                column("Phase", "upgradePhase"),
                column("From", "installedRelease"),
                column("To", "targetRelease"),
                column("Ready", &format!("conditions[?(@.type==\"{READY}\")].status")),
            ],
        }],
    });
    let name = format!("{PLURAL}.{GROUP}");
    // All planes of a cluster share this definition, so removing one plane must not delete it.
    let body = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name},
        "spec": spec,
    });
    ObjectBuilder::from_json(body).cluster_scoped().kept()
}
