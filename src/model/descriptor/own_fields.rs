//! A service's `fields.yaml`: the JSON Schema of the fields that are specific to that service.

use serde_json::{Value, json};

use super::UpdateStrategy;
use crate::kubernetes::object;
use crate::model::{self, Gateway, Image, NameRef, Resources, SecretRef, Toleration};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::schema::{self, Schema};
use crate::syntax::yaml::Node;

pub fn read(node: &Node, report: &mut Report) -> Option<Value> {
    let mut fields = node.to_json();
    let structure_problem = check_structure(node, &fields);
    let shape_problem = expand_shapes(&mut fields);
    let mut problem = shape_problem.or(structure_problem);
    object::walk(&fields, &mut |_, field| problem = problem.take().or_else(|| schema::annotation_error(field)));
    if let Some(why) = problem.or_else(|| Schema::new(fields.clone()).err()) {
        let help = "describe the service's own fields with `properties` and `required`";
        report.add(Code::Descriptor, node.span.clone(), format!("not a JSON Schema that forgec can use: {why}"), help);
        return None;
    }
    Some(fields)
}

/// Returns the reason why the schema cannot be copied into the plane's schema, if there is one. Only `properties` and
/// `required` are copied, so the target of a `$ref` would be missing there.
fn check_structure(node: &Node, fields: &Value) -> Option<String> {
    let mut keys = node.entries().iter().map(|entry| entry.key.as_str());
    let mut unsupported = keys.find(|key| !["properties", "required", "type", "description"].contains(key));
    object::walk(fields, &mut |key, _| unsupported = unsupported.or((key == "$ref").then_some("$ref")));
    if let Some(key) = unsupported {
        return Some(format!("`{key}` cannot be used here"));
    }
    (!fields["properties"].is_object()).then(|| "it has no `properties`".to_owned())
}

/// Replaces each `x-shape` with the schema that it names. The field's other keywords override those of the shape.
/// Returns a problem if a shape does not exist.
fn expand_shapes(fields: &mut Value) -> Option<String> {
    let mut problem = None;
    object::walk_mut(fields, &mut |_, field| {
        let Some(name) = field["x-shape"].as_str() else { return };
        match (shape(name), field.as_object()) {
            (Some(mut shape), Some(keywords)) => {
                for (key, value) in keywords.iter().filter(|(key, _)| *key != "x-shape") {
                    shape[key] = value.clone();
                }
                *field = shape;
            }
            _ => problem = Some(format!("there is no shape `{name}`")),
        }
    });
    problem
}

/// The shared schemas that `x-shape` can name. They ensure that the same setting has the same fields in every service.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_is_expanded_and_the_field_keeps_its_own_keywords() {
        let mut fields = json!({"properties": {"login": {"x-shape": "SecretRef", "description": "The login."}}});
        assert_eq!(expand_shapes(&mut fields), None);
        assert_eq!(fields["properties"]["login"]["description"], "The login.");
        assert_eq!(fields["properties"]["login"]["required"], json!(["name"]));
    }

    #[test]
    fn an_unknown_shape_is_a_problem() {
        let mut fields = json!({"properties": {"login": {"x-shape": "Login"}}});
        assert_eq!(expand_shapes(&mut fields).as_deref(), Some("there is no shape `Login`"));
    }
}
