//! Lists every kind of document that an environment can contain, with its complete schema.

use serde_json::{Map, Value, json};

use super::documents::{ENVIRONMENT, PLANE, SIZING_PROFILE};
use super::plane_schema;
use crate::model::Environment;
use crate::model::descriptor::{Catalog, Standalone};
use crate::syntax::diagnostic::Report;
use crate::syntax::schema;
use crate::syntax::source::Source;
use crate::syntax::yaml::Node;

pub struct DocumentSchema {
    pub api_version: String,
    pub kind: String,
    pub json: Value,
}

/// Returns `None` if a service's folder is invalid. Its errors are then added to `report`.
pub fn kinds(catalog: &Catalog, report: &mut Report) -> Option<Vec<DocumentSchema>> {
    let folders: Vec<_> = catalog.names().map(|name| catalog.get(name, report)).collect::<Option<_>>()?;
    // A schema covers only the services that a document mentions, so use a document that mentions all of them.
    let in_plane = folders.iter().filter(|folder| folder.header.document.is_none());
    let services: Map<_, _> = in_plane.map(|folder| (folder.name.clone(), Value::Null)).collect();
    let document = |spec: Value| Node::from_json(json!({"spec": spec}), &Source::new("services", "").span(0..0));
    let plane =
        plane_schema::for_document(&document(json!({"services": services, "sizing": services})), catalog, report)?
            .into_json();
    let mut profile = plane_schema::for_sizing_profile(&document(json!(services)), catalog, report)?.into_json();
    profile["description"] = "A named set of sizes, which a plane selects in `spec.sizing.profileRef`.".into();

    let kind = |(api_version, kind): (&str, &str), json| DocumentSchema {
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        json,
    };
    let mut standalone_kinds = Vec::new();
    for folder in &folders {
        let Some(standalone) = &folder.header.standalone else { continue };
        let json = standalone_schema(&folder.name, standalone, &plane);
        standalone_kinds.push(kind((&standalone.api_version, &standalone.kind), json));
    }
    let mut kinds =
        vec![kind(PLANE, plane), kind(ENVIRONMENT, schema::json_of::<Environment>()), kind(SIZING_PROFILE, profile)];
    kinds.extend(standalone_kinds);
    for folder in folders {
        let Some(own) = &folder.header.document else { continue };
        let mut json = plane_schema::document(plane_schema::service(folder));
        json["description"] = folder.header.summary.as_str().into();
        kinds.push(kind((&own.api_version, &own.kind), json));
    }
    Some(kinds)
}

/// The schema of a standalone kind. Each field gets the schema of the ControlPlane field that it is moved to.
fn standalone_schema(service: &str, kind: &Standalone, plane: &Value) -> Value {
    let schema_in_plane =
        |path: &str| path.split('.').fold(&plane["properties"]["spec"], |block, name| &block["properties"][name]);
    let moved = kind.moves.iter().map(|(from, to)| (from, schema_in_plane(to).clone()));
    let refused = kind.refused.iter().map(|(path, refusal)| {
        let except = refusal.except.as_ref().map(|value| [value]);
        (path, json!({"x-unsupported": {"help": refusal.help, "except": except}}))
    });
    let mut spec = json!({});
    for (path, schema) in moved.chain(refused) {
        let mut block = &mut spec;
        for name in path.split('.') {
            let mut required = block["required"].as_array().cloned().unwrap_or_default();
            if kind.required.contains(path) && !required.contains(&json!(name)) {
                required.push(json!(name));
            }
            block["type"] = json!("object");
            block["required"] = json!(required);
            block = &mut block["properties"][name];
        }
        *block = schema;
    }
    let mut json = plane_schema::document(spec);
    json["description"] = format!("A plane that runs only {service} and uses existing servers.").into();
    json
}
