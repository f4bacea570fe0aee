//! A service's `fields.yaml`: the JSON Schema of the fields that only it has.

use serde_json::{Value, json};

use super::UpdateStrategy;
use crate::kubernetes::object;
use crate::model::{self, Gateway, Image, NameRef, Resources, SecretRef, Toleration};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::schema::{self, Schema};
use crate::syntax::yaml::Node;

pub fn read(node: &Node, report: &mut Report) -> Option<Value> {
    let mut fields = node.to_json();
    let mut problem = (!fields["properties"].is_object()).then(|| "it has no `properties`".to_owned());
    // Only `properties` and `required` are grafted onto the plane's schema, where a reference would lead nowhere.
    let mut keys = node.entries().iter().map(|entry| entry.key.as_str());
    let mut stray = keys.find(|key| !["properties", "required", "type", "description"].contains(key));
    object::walk(&fields, &mut |key, _| stray = stray.or((key == "$ref").then_some("$ref")));
    problem = stray.map(|key| format!("`{key}` cannot be used here")).or(problem);
    object::walk_mut(&mut fields, &mut |_, field| {
        let Some(name) = field["x-shape"].as_str() else { return };
        match (shape(name), field.as_object()) {
            (Some(mut shape), Some(own)) => {
                own.iter().filter(|(key, _)| *key != "x-shape").for_each(|(key, value)| shape[key] = value.clone());
                *field = shape;
            }
            _ => problem = Some(format!("there is no shape `{name}`")),
        }
    });
    object::walk(&fields, &mut |_, field| problem = problem.take().or_else(|| schema::misannotated(field)));
    if let Some(why) = problem.or_else(|| Schema::new(fields.clone()).err()) {
        let help = "describe the service's own fields with `properties` and `required`";
        report.add(Code::Descriptor, node.span.clone(), format!("not a JSON Schema that forgec can use: {why}"), help);
        return None;
    }
    Some(fields)
}

/// The schemas that `x-shape` can name, so that the same thing is spelled the same way in every service.
fn shape(name: &str) -> Option<Value> {
    Some(match name {
        "Gateway" => schema::json_of::<Gateway>(),
        "Image" => schema::json_of::<Image>(),
        "NameRef" => schema::json_of::<NameRef>(),
        "SecretRef" => schema::json_of::<SecretRef>(),
        "Resources" => schema::json_of::<Resources>(),
        "Tolerations" => schema::json_of::<Vec<Toleration>>(),
        "UpdateStrategy" => schema::json_of::<UpdateStrategy>(),
        "Labels" => json!(model::labels_schema(&mut schemars::SchemaGenerator::default())),
        _ => return None,
    })
}
