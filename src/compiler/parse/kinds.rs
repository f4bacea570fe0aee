//! Every kind of document that an environment can hold, with its whole schema.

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

/// `None` if a service's folder is broken, which `report` then says.
pub fn kinds(catalog: &Catalog, report: &mut Report) -> Option<Vec<DocumentSchema>> {
    let folders: Vec<_> = catalog.names().map(|name| catalog.get(name, report)).collect::<Option<_>>()?;
    // The schemas are built for a document, so ask for those of one that names every service.
    let in_plane = folders.iter().filter(|folder| folder.header.document.is_none());
    let services: Map<_, _> = in_plane.map(|folder| (folder.name.clone(), Value::Null)).collect();
    let document = |spec: Value| Node::from_json(json!({"spec": spec}), &Source::new("services", "").span(0..0));
    let plane =
        plane_schema::for_document(&document(json!({"services": services, "sizing": services})), catalog, report)?
            .into_json();
    let mut profile = plane_schema::for_sizing_profile(&document(json!(services)), catalog, report)?.into_json();
    profile["description"] = "Sizes that a plane takes by naming them in `spec.sizing.profileRef`.".into();

    let kind = |(api_version, kind): (&str, &str), json| DocumentSchema {
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        json,
    };
    let standalone = folders.iter().filter_map(|folder| Some((folder, folder.header.standalone.as_ref()?)));
    let standalone: Vec<_> = standalone
        .map(|(folder, it)| kind((&it.api_version, &it.kind), standalone_schema(&folder.name, it, &plane)))
        .collect();
    let mut kinds =
        vec![kind(PLANE, plane), kind(ENVIRONMENT, schema::json_of::<Environment>()), kind(SIZING_PROFILE, profile)];
    kinds.extend(standalone);
    for folder in folders {
        let Some(own) = &folder.header.document else { continue };
        let mut json = plane_schema::document(plane_schema::service(folder));
        json["description"] = folder.header.summary.as_str().into();
        kinds.push(kind((&own.api_version, &own.kind), json));
    }
    Some(kinds)
}

/// Each field has the schema of the plane's field that it is moved to.
fn standalone_schema(service: &str, kind: &Standalone, plane: &Value) -> Value {
    let of_plane = |path: &str| path.split('.').fold(&plane["properties"]["spec"], |it, name| &it["properties"][name]);
    let moved = kind.moves.iter().map(|(from, to)| (from, of_plane(to).clone()));
    let refused = kind.refused.iter().map(|(path, refusal)| {
        let except = refusal.except.as_ref().map(|value| [value]);
        (path, json!({"x-unsupported": {"help": refusal.help, "except": except}}))
    });
    let mut spec = json!({});
    for (path, schema) in moved.chain(refused) {
        let mut block = &mut spec;
        for (end, _) in path.match_indices('.').chain([(path.len(), "")]) {
            let name = path[..end].rsplit('.').next().unwrap_or_default();
            let mut required = block["required"].as_array().cloned().unwrap_or_default();
            if kind.required.contains(path) && !required.contains(&json!(name)) {
                required.push(json!(name));
            }
            (block["type"], block["required"]) = (json!("object"), json!(required));
            block = &mut block["properties"][name];
        }
        *block = schema;
    }
    let mut json = plane_schema::document(spec);
    json["description"] = format!("A plane of {service} alone, whose servers exist already.").into();
    json
}
